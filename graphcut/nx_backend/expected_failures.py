"""NetworkX's tests that pin the outcome of its own random sequence."""

from typing import Any

import pytest

_KARATE = "pins the karate club's communities, and their order, at one seed"
_LEVELS = "pins the number of levels at one seed"
REASONS = {
    "test_louvain::test_karate_club_partition": _KARATE,
    "test_louvain::test_undirected_selfloops": _KARATE,
    "test_louvain::test_none_weight_param": _KARATE,
    "test_louvain::test_directed_partition": "pins the order of the communities at one seed",
    "test_louvain::test_multigraph": "wants graphs of unequal weights to split alike at one seed",
    "test_louvain::test_petersen": "pins one of the many equally good splits of a symmetric graph",
    "test_leiden::test_expected_stable_across_code_changes_cpm": _KARATE,
    "test_leiden::test_expected_stable_across_code_changes_qmod": _KARATE,
    "test_leiden::test_resolution_kwarg_cpm": "pins which of two near counts is higher at one seed",
    "test_leiden::test_undirected_selfloops": "wants the seeds 1 and 2 to give different results",
    "test_leiden::test_weights_matter": _LEVELS,
    "test_leiden::test_comms_change_after_aggregation": _LEVELS,
    "test_leiden::test_cpm_node_weights_on_G": "pins a partition of lower quality than ours",
}


def mark(items: list[Any]) -> None:
    for item in items:
        if reason := REASONS.get(f"{item.path.stem}::{item.name.partition('[')[0]}"):
            item.add_marker(pytest.mark.xfail(reason=reason, raises=AssertionError))
