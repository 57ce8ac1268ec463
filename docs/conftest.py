import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import pytest

collect_ignore = []
# NetworkX finds a backend through the entry points of the installed package.
if "graphcut" not in nx.config.backends:
    collect_ignore.append("networkx.md")


@pytest.fixture(autouse=True)
def _beside_the_samples(tmp_path, monkeypatch):
    """Let the pages read `data/`, and write and draw where nobody sees it."""
    shutil.copytree(Path(__file__).parents[1] / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")
