"""Compare the observations that the chapters describe with the explorers' results.

Each test quotes its sentence, so that neither can change without the other.
"""

import numpy as np
import pytest

import algstat_widgets as aw
from tests.course.stored_notebooks import read_markdown


def assert_chapter_contains(chapter, quotation):
    assert quotation in read_markdown(chapter)


def compute_preset_result(explorer_class, name):
    return explorer_class(**explorer_class.presets[name]).result


def test_extra_crabs_change_or_remove_the_solution():
    assert_chapter_contains("00", "one changes it, and that three leave no answer at all")
    none, one, three = (aw.widgets.PearsonMixture(extra=k).result.admissible for k in (0, 1, 3))
    assert abs(one[0].weights[0] - none[0].weights[0]) > 0.2
    assert not three


def test_disabling_a_move_disconnects_the_fiber():
    assert_chapter_contains("04", "the fiber falls apart")
    assert [aw.widgets.FiberWalk(off=off).result.component_count > 1 for off in ([], [0], [1])] == [
        0,
        1,
        1,
    ]


def test_the_chi_squared_curve_is_too_wide():
    assert_chapter_contains("04", "a little too wide, and that for $G^2$ it is far too wide")
    for statistic, low, high in ("pearson", 0.8, 0.95), ("likelihood-ratio", 0.5, 0.7):
        test = aw.widgets.ExactTest(draws=2000, statistic=statistic).result
        assert low < test.null.std() / np.sqrt(2 * test.df) < high


def test_the_titanic_has_no_mle():
    assert_chapter_contains("05", "“Titanic: a four-cycle” too, as the crew had no children")
    assert compute_preset_result(aw.widgets.ModelBuilder, "Titanic: a four-cycle").fit.on_boundary


def test_factions_explain_triangles_but_not_reciprocity():
    assert_chapter_contains(
        "06", "the triangles look ordinary, but liking is still returned too often"
    )
    monks = aw.widgets.NetworkTest(data=aw.datasets.monks(), model="degree-corrected")
    assert 0.05 < monks.result.pvalue < 0.98
    monks.statistic = "mutual"
    assert monks.result.pvalue < 0.02


def test_a_maximum_meets_the_minimum():
    assert_chapter_contains("09", "Drag the data down, and a maximum meets the minimum")
    assert [len(aw.widgets.LikelihoodEquations(alike=a).result.maxima) for a in (0.4, 0.2)] == [
        2,
        1,
    ]


def test_collider_in_the_chain_leaves_two_members():
    assert_chapter_contains("10", "fixes its own two edges and leaves two members")
    for dag in "A --> B --> C <-- D", "A --> B <-- C --> D":
        assert aw.causal.class_size(dag) == 2


def test_six_nodes_are_mostly_unfaithful():
    assert_chapter_contains("11", "six are enough")
    five, six = (aw.widgets.UnfaithfulGrowth(nodes=nodes).result.fraction for nodes in (5, 6))
    assert five < 0.5 < six


@pytest.mark.parametrize(("a12", "pc_is_right"), [(0.5, True), (0.6, False)])
def test_large_sample_corrects_pc_except_at_exact_cancellation(a12, pc_is_right):
    assert_chapter_contains("11", "It lets go of 0.5, but never of 0.6")
    cases = aw.widgets.SparsestPermutation.presets["Plenty of data"]
    assert aw.widgets.SparsestPermutation(a12=a12, **cases).result.correctness == (
        pc_is_right,
        True,
    )


def test_pc_and_ges_differ_in_one_edge():
    assert_chapter_contains("12", "they differ in one weak edge, between plc and pip3")
    for alpha, distance in (0.01, 1), (0.05, 0):
        replay = aw.widgets.SearchReplay(mode="data", alpha=alpha).result
        assert aw.causal.shd(replay.search.graph, replay.reference) == distance
        assert ("pip3" in replay.search.graph.neighbours("plc")) == (not distance)


def test_the_drug_lowers_pip3_along_the_slope():
    assert_chapter_contains("13", "the measured fall is near the first")
    result = aw.widgets.PossibleEffects().result
    fall, no_change = sorted(result.predicted["pip3"])
    assert no_change == 0
    assert result.measured["pip3"] == pytest.approx(fall, rel=0.3)


def test_highest_degree_node_is_not_the_best_target():
    assert_chapter_contains("13", "F can cost one experiment more than D or E")
    start = aw.widgets.OrientationGame().result[0].positions[0]
    assert max(start.graph.nodes, key=lambda node: len(start.graph.neighbours(node))) == "F"
    assert start.costs["F"] - 1 == start.costs["D"] == start.costs["E"] == start.experiments


def test_hiding_a_node_changes_the_pag_and_mag():
    assert_chapter_contains(
        "14", r"hiding C leaves $B \leftrightarrow D$, and that hiding D joins its parents to F"
    )
    assert "B <-> D" in str(aw.widgets.HiddenNodes(hidden="C").result.pag)
    assert {*aw.widgets.HiddenNodes(hidden="D").result.mag.parents("F")} == {"C", "E"}


def test_fci_orients_no_edge_in_the_sachs_data():
    assert_chapter_contains("14", "The pairs are those that PC joined, but every end is a circle")
    cells = np.log(aw.datasets.sachs().query("condition == 'cd3cd28'").drop(columns="condition"))
    pag, cpdag = aw.causal.fci(cells).graph, aw.causal.pc(cells).graph
    assert all({*pag.neighbours(node)} == {*cpdag.neighbours(node)} for node in cells)
    assert pag.mark_pairs == {("o", "o")}


def test_k81_misleads_lake_and_k80_does_not():
    assert_chapter_contains("15", "Switch “model” to “K80” and it recovers")
    lake = aw.widgets.LakeInvariants(**aw.widgets.LakeInvariants.presets["K81 misleads Lake"])
    assert max(lake.result.test.pvalues) < 1e-6
    lake.model = "K80"
    assert [pvalue < 1e-3 for pvalue in lake.result.test.pvalues] == [True, False, False]


def test_method_accuracy_in_the_felsenstein_zone():
    assert_chapter_contains(
        "17", "Flattenings are indifferent to drift, but for unequal rates they need the second"
    )
    methods = "neighbour joining", "Erik+2", "Erik+2, two classes"
    for name, expected in {
        "Long sequences": [True, True, True],
        "Unequal rates": [False, False, True],
        "Drifting composition": [False, True, True],
    }.items():
        rates = compute_preset_result(aw.widgets.MethodMap, name)
        assert [rates[method][:3, :2].mean() > 0.5 for method in methods] == expected
