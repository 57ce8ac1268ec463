from pathlib import Path

import pytest
from hypothesis import settings

from graphcut import read_graph
from graphcut._runtime import parallel

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets beside the checkout. A test that needs them skips without them."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Put text or bytes in a scratch file of this name, and return its path."""
    folder = tmp_path_factory.mktemp("saved")

    def write(content, name="graph.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


@pytest.fixture(scope="session")
def read(save):
    """Read text or bytes as a graph file."""
    return lambda content, name="graph.txt", **options: read_graph(save(content, name), **options)


@pytest.fixture(scope="module")
def many_cores():
    """Seven threads, however few cores there are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parallel, "_cores", lambda: 7)
        parallel._pool.cache_clear()
        yield
    parallel._pool.cache_clear()
