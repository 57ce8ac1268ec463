"""The one command that runs every benchmark."""

import platform
from pkgutil import resolve_name

import click

from benchmarks.harness import Settings
from graphcut._runtime.parallel import thread_count

SUITES = {
    "ncut": "cuts:ncut",
    "ratio-cut": "cuts:ratio_cut",
    "size-floor": "community:size_floor",
    "tiny": "tiny:optima",
    "growth": "cuts:growth",
    "balanced": "balanced:against_metis",
    "balanced-strong": "balanced:strong",
    "balanced-records": "balanced:records",
    "kernighan-lin": "balanced:kernighan_lin",
    "large-k": "balanced:large_k",
    "spectrum": "spectra:three_digits",
    "spectrum-loose": "spectra:loose",
    "spectrum-awkward": "spectra:awkward",
    "spectrum-growth": "spectra:growth",
    "spectral": "spectra:spectral",
    "fiedler": "spectra:fiedler",
    "estimate-k": "spectra:counts",
    "backend": "backend:backend",
    "points-quality": "points:quality",
    "points-k": "points:counts",
    "points-speed": "points:speed",
    "points-scale": "points:scale",
    "wide": "wide:without_k",
    "wide-k": "wide:with_k",
    "neighbours": "wide:neighbours",
    "image": "points:image",
    "density-peaks": "articles:density_peaks",
    "nmfsc": "articles:nmfsc",
    "bspc": "articles:bspc",
    "estimators": "estimators:spectral_clustering",
    "reading": "files:reading",
    "reading-growth": "files:growth",
    "reading-hubs": "files:hubs",
    "formats": "formats:formats",
    "writing": "files:writing",
    "report": "reports:report",
    "drawing": "reports:drawing",
    "layout": "layouts:layouts",
    "leiden": "community:leiden",
    "label-propagation": "community:label_propagation",
    "from-networkx": "community:from_networkx",
    "recovery": "community:recovery",
    "community-growth": "community:growth",
    "chance": "chance:chance",
    "chance-speed": "chance:speed",
    "dask": "sharded:sharded",
    "conversion": "overheads:conversion",
    "small-call": "overheads:small_call",
    "width-communities": "awkward:communities",
    "width-cuts": "awkward:balanced_cuts",
    "cores": "awkward:cores",
    "width-conversions": "width:conversions",
    "width-scores": "width:scores",
    "width-files": "width:files",
    "width-documents": "width:documents",
    "start-up": "overheads:start_up",
}


@click.command(epilog="Example: python -m benchmarks ncut -g 4elt -g lfr-1m -k 8")
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("-g", "--graph", "graphs", multiple=True, help="A shared or generated graph.")
@click.option("-k", "ks", type=int, multiple=True, help="A number of parts.")
@click.option("--cap", default=40.0, show_default=True, help="Seconds allowed to a peer's call.")
@click.option("--repeats", default=3, show_default=True, help="The most runs of one call.")
def main(suites: tuple[str, ...], **settings: object) -> None:
    """Print the tables of SUITES, or of all, as Markdown. -g and -k replace a suite's own lists."""
    addresses = {name: f"benchmarks.suites.{SUITES[name]}" for name in suites or SUITES}
    machine = f"{platform.system()} {platform.machine()}, {thread_count()} cores"
    click.echo(f"{machine}, Python {platform.python_version()}")
    for name, address in addresses.items():
        click.echo(f"\n### {name}\n")
        for line in resolve_name(address)(Settings(**settings)):
            click.echo(line)


if __name__ == "__main__":
    main()
