"""What a comparison shows, in plain words."""

from collections.abc import Sequence

from graphcut._text.summary import counted, facts, length_text, readable, trimming_notes
from graphcut.evaluation.comparison.rows import MEASURES, Row, criterion, leaders, one_block
from graphcut.evaluation.validation.significance import Significance
from graphcut.labels.agreement import renamed_like
from graphcut.results.partition import Partition


def on_chance(test: Significance, rows: Sequence[Row]) -> str:
    verdict = f"The graph's communities are {test}."
    if test.significant:
        return verdict
    if any(_has_blocks(run) for row in rows for run in row.runs):
        return f"{verdict} It may have blocks of another kind: see the shortest description."
    return f"{verdict} Do not read much into any split of it."


def on_truth(rows: Sequence[Row], k: int | None) -> str:
    text = _leading(rows, name, k) if (name := criterion(rows)) in ("ami", "onmi") else ""
    return text and f"Closest to the true labels (1 is a perfect match, 0 a random one): {text}."


def on_silhouette(rows: Sequence[Row], k: int | None) -> str:
    text = _leading(rows, "silhouette", k)
    return text and f"Most compact clusters (which favours round ones): {text}."


def on_modularity(rows: Sequence[Row], k: int | None) -> str:
    text = _leading(rows, "modularity", k)
    return f"Strongest communities: {text}." if text else "No method gave a result."


def on_resolution(rows: Sequence[Row]) -> str:
    if not (best := leaders([at for at in rows if at.resolution is not None], "planted_length")):
        return ""
    if (length := best[0].means["planted_length"]) >= 0:
        return (
            "At none of these resolutions do communities describe the graph more briefly than one."
        )
    return (
        f"Best resolution: {best[0].resolution:g}, with {_parts(best[0])} by {best[0].method}. "
        f"They describe the graph in {readable(-length)} nats less than one community does."
    )


def on_length(rows: Sequence[Row]) -> str:
    if not (best := leaders(rows, "description_length")):
        return ""
    figures = one_block(rows) | {"description_length": best[0].means["description_length"]}
    return f"Shortest description: {_names(best)}, in {_parts(best[0])}: {length_text(figures)}."


def on_cuts(rows: Sequence[Row], k: int, bounds: list[float]) -> str:
    if not (best := leaders([row for row in rows if row.k == k], "ncut")):
        return ""
    text = f"Lowest Ncut in {_parts(best[0])}: {_names(best)}, with {best[0].means['ncut']:.3g}"
    if k <= len(bounds) and bounds[k - 1]:
        text += f"; no split can go below {bounds[k - 1]:.3g}"
    sizes = best[0].runs[0].sizes
    if k > 1 and not best[0].means["ncut"]:
        text += ". That only sorts the components; --largest-component splits the largest alone"
    elif trimming_notes("ncut", sizes):
        giant = sizes.max() / sizes.sum()
        text += f". It only trims small groups off a part with {giant:.0%} of the nodes"
    return f"{text}."


def on_agreement(indices: Sequence[float]) -> str:
    if not indices:
        return ""
    median = sorted(indices)[len(indices) // 2]
    degree = "largely agree" if median > 0.8 else "partly agree" if median > 0.4 else "disagree"
    return f"The methods {degree}: the median ARI between two of them is {median:z.2f}."


def on_partition(result: Partition) -> str:
    smallest, largest = result.sizes.min(), result.sizes.max()
    sizes = f"{smallest:,}" if smallest == largest else f"{smallest:,} to {largest:,}"
    text = f"The graph falls into {counted(result.k, 'part')} of {sizes} nodes"
    if result.objective == "codelength":
        text += f" (codelength {facts(result.figures())['codelength']})"
    if result.objective == "description_length":
        return f"{text}. Their description takes {length_text(result.length_figures())}."
    if not (result.cut and result.ncut):
        return f"{text}, with modularity {result.modularity:z.3f}."
    return (
        f"{text}, with modularity {result.modularity:z.3f} and Ncut {result.ncut:.3g}. "
        f"The edges between parts hold {2 * result.cut / result.volumes.sum():.1%} of the weight."
    )


def on_consensus(vote: Partition, shown: Partition, voters: int) -> str:
    same = (renamed_like(vote.labels, shown.labels) == shown.labels).mean()
    return (
        f"A vote among the {voters} results with {counted(shown.k, 'part')} puts {same:.0%} of the "
        f"nodes in the same part, and has modularity {vote.modularity:z.3f}."
    )


def _has_blocks(run: Partition) -> bool:
    """Whether the block model chose to divide the graph, and not for its weights or its kinds."""
    is_own_k = run.objective == "description_length" and "k" not in (run.settings or {})
    return is_own_k and run.k > 1 + run.graph.bipartite and not run.graph.is_weighted


def _leading(rows: Sequence[Row], name: str, k: int | None) -> str:
    """The best of all in this measure, and the best with k parts if that is another."""
    title = MEASURES[name].title
    groups = [leaders(rows, name), leaders([row for row in rows if k and row.k == k], name)]
    return "; ".join(
        f"{_names(best)}, with {title} {best[0].means[name]:z.3f} in {_parts(best[0])}"
        for best in (groups[:1] if set(groups[1]) <= set(groups[0]) else groups)
        if best
    )


def _parts(row: Row) -> str:
    return counted(row.k, "part") if row.k else f"{readable(row.means['k'])} parts on average"


def _names(tied: Sequence[Row]) -> str:
    first, *others = dict.fromkeys(row.method for row in tied)
    if len(others) > 1:
        return f"{first} and {len(others)} others"
    return " and ".join([first, *others])
