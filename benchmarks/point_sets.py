"""Families of points with known classes. Each draws its sizes and noise from the generator."""

import gzip
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image
from scipy.sparse import load_npz
from sklearn import datasets

from benchmarks.graphs import SHARED

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def _joined(*groups):
    return np.vstack(groups), np.repeat(np.arange(len(groups)), [len(group) for group in groups])


def _blob(rng, n, centre, spread=1.0):
    return centre + spread * rng.standard_normal((n, len(centre)))


def _arc(rng, n, radius, noise, centre=(0, 0), turns=(0, 1)):
    angle = 2 * np.pi * rng.uniform(*turns, n)
    return _blob(rng, n, centre, noise) + radius * np.column_stack([np.cos(angle), np.sin(angle)])


def _centres(rng, k, axes, apart):
    """k places that lie close together, but at least `apart` from each other."""
    places = np.zeros((1, axes))
    while len(places) < k:
        step = rng.standard_normal(axes)
        place = rng.choice(places) + apart * rng.uniform(1, 1.3) * step / np.linalg.norm(step)
        if np.linalg.norm(places - place, axis=1).min() >= apart:
            places = np.vstack([places, place])
    return places


def moons(rng, n, share=0.5, noise=(0.06, 0.13)):
    spread, upper = rng.uniform(*noise), int(share * n)
    first = _arc(rng, upper, 1, spread, turns=(0, 0.5))
    return _joined(first, _arc(rng, n - upper, 1, spread, (1, 0.5), (0.5, 1)))


def unequal_moons(rng, n):
    return moons(rng, n, rng.uniform(0.12, 0.3), (0.05, 0.1))


def rings(rng, n):
    k, noise = rng.integers(2, 4), rng.uniform(0.08, 0.17)
    return _joined(*(_arc(rng, n // k, radius + 1, noise) for radius in range(k)))


def ring_around_blobs(rng, n):
    blobs = (_blob(rng, n // 3, (side * 1.3, 0), rng.uniform(0.35, 0.55)) for side in (-1, 1))
    return _joined(_arc(rng, n // 3, rng.uniform(3.2, 4), 0.15), *blobs)


def spirals(rng, n):
    k, noise, arms = rng.integers(2, 4), rng.uniform(0.03, 0.1), []
    for arm in range(k):
        along = np.sqrt(np.linspace(0.03, 1, n // k)) * 1.4
        angle = 2 * np.pi * (along + arm / k)
        curve = k * along[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
        arms.append(curve + _blob(rng, n // k, (0, 0), noise))
    return _joined(*arms)


def touching_blobs(rng, n, ks=(2, 7)):
    places = _centres(rng, k := rng.integers(*ks), 2, rng.uniform(3.5, 5))
    return _joined(*(_blob(rng, n // k, place) for place in places))


def many_blobs(rng, n):
    return touching_blobs(rng, 2 * n, (12, 26))


def unequal_sizes(rng, n):
    shares = np.geomspace(1, rng.uniform(4, 15), k := rng.integers(2, 6))
    sizes, places = (
        (n * shares / shares.sum()).astype(int),
        _centres(rng, k, 2, rng.uniform(4.5, 6)),
    )
    return _joined(*(_blob(rng, size, place) for size, place in zip(sizes, places, strict=True)))


def unequal_spreads(rng, n):
    places = _centres(rng, k := rng.integers(3, 6), 2, 6)
    return _joined(*map(lambda *at: _blob(rng, n // k, *at), places, np.geomspace(0.4, 2, k)))


def stripes(rng, n):
    k, spread = rng.integers(2, 5), np.array([rng.uniform(3, 6), 1]) * 0.2
    points, labels = _joined(*(_blob(rng, n // k, (0, at), spread) for at in range(k)))
    return points @ np.array([[0.8, 0.6], [-0.6, 0.8]]), labels


def shapes_in_noise(rng, n):
    """A tenth or less of the points are scattered evenly, and have no class."""
    points, labels = [moons, rings, touching_blobs][rng.integers(3)](rng, n)
    margin, count = np.ptp(points, axis=0) / 5, int(n * rng.uniform(0.03, 0.1))
    noise = rng.uniform(points.min(axis=0) - margin, points.max(axis=0) + margin, (count, 2))
    return np.vstack([points, noise]), np.append(labels, np.full(count, -1))


def heavy_tails(rng, n):
    places = _centres(rng, k := rng.integers(2, 6), rng.integers(2, 7), 7)
    tails = (np.sqrt(2.5 / rng.chisquare(2.5, (n // k, 1))) for _ in places)
    return _joined(*(_blob(rng, n // k, *at) for at in zip(places, tails, strict=True)))


def core_in_shell(rng, n):
    shell = _blob(rng, n // 2, np.zeros(axes := rng.integers(2, 5)))
    shell *= rng.normal(4, 0.5, (n // 2, 1)) / np.linalg.norm(shell, axis=1, keepdims=True)
    return _joined(shell, _blob(rng, n // 2, np.zeros(axes), rng.uniform(0.4, 0.8)))


def rounded_blobs(rng, n):
    points, labels = touching_blobs(rng, 2 * n)
    return np.round(points * rng.uniform(1.5, 3)), labels


def wide_blobs(rng, n):
    places = _centres(rng, k := rng.integers(2, 9), rng.integers(8, 60), rng.uniform(4, 6))
    sizes = (n * rng.dirichlet(np.full(k, 6))).astype(int)
    return _joined(
        *(_blob(rng, *at, rng.uniform(0.8, 1.2)) for at in zip(sizes, places, strict=True))
    )


def skewed_table(rng, n):
    """Columns in all sorts of units, half of them with a long tail."""
    places = _centres(rng, k := rng.integers(2, 6), axes := rng.integers(4, 12), 5)
    points, labels = _joined(*(_blob(rng, n // k, place) for place in places))
    points[:, ::2] = np.exp(points[:, ::2] / 2)
    return points * 10 ** rng.uniform(-2, 3, axes), labels


FAMILIES = {
    family.__name__.replace("_", " "): family
    for family in (
        *(moons, unequal_moons, rings, ring_around_blobs, spirals, core_in_shell, stripes),
        *(touching_blobs, many_blobs, unequal_sizes, unequal_spreads, rounded_blobs),
        *(shapes_in_noise, heavy_tails, wide_blobs, skewed_table),
    )
}
TABLES = {
    "iris": datasets.load_iris,
    "wdbc": datasets.load_breast_cancer,
    "digits": datasets.load_digits,
}


def draw(family: str, seed: int):
    """Between 300 and 1,500 points of a family, or twice as many, and their classes."""
    rng = np.random.default_rng([seed, *family.encode()])
    return FAMILIES[family](rng, int(300 * 5 ** rng.random()))


def shared_names() -> list[str]:
    return sorted(path.name.split(".")[0] for path in SHARED.glob("points/*.csv.gz"))


def load(name: str):
    """The features and classes of a shared set, or of one that comes with scikit-learn."""
    if name in TABLES:
        return TABLES[name](return_X_y=True)
    frame = pl.read_csv(SHARED / f"points/{name}.csv.gz", infer_schema_length=None)
    return frame.drop("label"), np.unique(frame["label"].to_numpy(), return_inverse=True)[1]


def wide_names() -> list[str]:
    shared = sorted(path.stem for path in SHARED.glob("wide/*.npz"))
    return ["digits", *shared, *["fashion-10k"] * FASHION.exists()]


def load_wide(name: str):
    """The rows and classes of one of those sets, or of an .npz file like the shared ones."""
    if name == "digits":
        return load(name)
    if name.startswith("fashion-"):
        part = {"10k": "t10k", "60k": "train"}[name.removeprefix("fashion-")]
        pixels, labels = (
            np.frombuffer(gzip.decompress((FASHION / f"{part}-{kind}-ubyte.gz").read_bytes()), "u1")
            for kind in ("images-idx3", "labels-idx1")
        )
        return pixels[16:].reshape(-1, 784).astype(np.float32), labels[8:]
    path = name if name.endswith(".npz") else SHARED / f"wide/{name}.npz"
    arrays = np.load(path)
    return arrays["X"].astype(np.float32) if "X" in arrays else load_npz(path), arrays["y"]


def wide_mixture(n: int, k: int, columns: int = 128):
    """k overlapping Gaussians, each of which spreads mostly along 12 axes of its own."""
    rng = np.random.default_rng(100)
    labels = np.sort(rng.integers(k, size=n))
    points = rng.standard_normal((n, columns), np.float32)
    for start, stop in pairwise(np.searchsorted(labels, range(k + 1))):
        centre, *axes = rng.standard_normal((13, columns), np.float32)
        along = rng.standard_normal((stop - start, 12), np.float32) @ np.array(axes)
        points[start:stop] = centre + 0.35 * along + 0.6 * points[start:stop]
    return points, labels


def photo(side: int):
    """scikit-learn's sample photograph of a temple, enlarged to a square, with sensor noise."""
    image = Image.fromarray(datasets.load_sample_image("china.jpg")).resize((side, side))
    return np.asarray(image) + np.random.default_rng(0).normal(0, 3, (side, side, 3))
