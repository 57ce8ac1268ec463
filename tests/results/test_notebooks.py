import time

import networkx as nx
import pytest
from IPython.core.interactiveshell import InteractiveShell

import graphcut
from graphcut._runtime import progress

HOSTILE = nx.relabel_nodes(nx.barbell_graph(3, 0), {0: "<script>", 1: "x" * 999, 2: (1, "&")})


@pytest.mark.parametrize("make", [graphcut.as_graph, graphcut.communities])
def test_names_stay_text_and_are_cut_short(make):
    html = make(HOSTILE)._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html
    assert "mathjax_ignore" in html and "x" * 50 not in html


def test_a_partition_shows_its_scores_and_only_its_first_parts():
    html = graphcut.score(nx.path_graph(5000), [node // 2 for node in range(5000)])._repr_html_()
    assert "cut: 2,499" in html and "and 2,490 more" in html and len(html) < 2000


def test_an_empty_graph_shows():
    assert "nodes: 0" in graphcut.as_graph(nx.Graph())._repr_html_()


def test_a_notebook_shows_one_bar_for_long_work_and_then_clears_it(monkeypatch, request):
    shell, shown = InteractiveShell.instance(), []
    request.addfinalizer(InteractiveShell.clear_instance)
    monkeypatch.setattr(shell, "kernel", object(), raising=False)
    monkeypatch.setattr(shell.display_pub, "publish", lambda **message: shown.append(message))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)

    def slow_rounding(points, k):
        progress.announce("<rounding>")
        deadline = time.monotonic() + 30
        while "<rounding>" not in str(shown) and time.monotonic() < deadline:
            time.sleep(0.01)
        return points[:, 1] > 0

    graphcut.partition(HOSTILE, 2, method="spectral", rounding=slow_rounding)
    pages = [message["data"]["text/html"] for message in shown]
    assert any(page.startswith("<progress></progress> &lt;rounding&gt;") for page in pages)
    assert [bool(message.get("update")) for message in shown].count(False) == 1
    assert pages[-1] == ""
