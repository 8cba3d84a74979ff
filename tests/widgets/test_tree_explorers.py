import numpy as np
import pytest

import algstat_widgets as aw
from algstat_widgets.view import format_target_id
from tests.phylo.random_trees import generate_random_tree
from tests.widgets.frontend_stub import drag_target


def test_the_monomial_shown_has_the_value_of_its_coordinate():
    explorer = aw.widgets.FourierCoordinates()
    result = explorer.result
    product = result.eigenvalues[range(5), [1, 0, 2, 3, 1]].prod()
    assert result.coordinates[1, 0, 2, 3] == pytest.approx(product)
    assert "q(CAGT) = x₁ y₃ z₄ x₅" in str(explorer.picture.render_layers())


@pytest.mark.parametrize("classes", [1, 2, 3])
def test_the_true_flattening_has_rank_four_for_each_class(classes):
    values = aw.widgets.Flattenings(exact=True, classes=classes).result.singular_values
    assert (values > 1e-12).sum(axis=1).tolist() == [4 * classes, 16, 16]


def test_drift_biases_distances_but_not_flattenings():
    rates = aw.widgets.MethodMap(sites=100_000, process="drift to G and C", draws=1).result
    assert rates["neighbour joining"].mean() < 0.5 < 0.95 < rates["Erik+2, two classes"].mean()


def test_play_assembles_the_tree_and_a_click_shows_an_edge():
    explorer = aw.widgets.QuartetTree()
    explorer.step()
    assert explorer.assembled < 0.2
    for _ in range(9):
        explorer.step()
    assert explorer.assembled == 1
    assert explorer.picture.readouts["support"] != "100%"
    drag_target(explorer, format_target_id("edge", sorted(set(explorer.data.names[7:11]))))
    assert explorer.picture.readouts["support"] == "100%"


def test_drift_misleads_gtr_but_not_the_default():
    explorer, drifting_pair = aw.widgets.QuartetTree(), {"a_GC", "b_GC"}
    explorer.preset("Drift, with GTR")
    assert drifting_pair in explorer.result.tree.splits()
    explorer.preset("Drift, automatic")
    assert {"b", "b_GC"} in explorer.result.tree.splits()


def test_large_alignment_shows_whole_names_and_the_default_tree():
    simulated = aw.phylo.simulate(generate_random_tree(52, np.random.default_rng(0)), 200, rng=0)
    sequences = {f"Drosophila_melanogaster_strain_{n}": simulated[n] for n in simulated.names}
    explorer = aw.widgets.QuartetTree(data=sequences)
    assert explorer.result.newick == aw.phylo.infer_tree(sequences, rng=0).newick
    assert all(name in str(explorer.picture.render_layers()) for name in sequences)


def test_the_embeddability_presets():
    explorer, outcomes = aw.widgets.Embeddability(), []
    for name in explorer.presets:
        explorer.preset(name)
        outcomes.append((explorer.result.stochastic, explorer.result.embeddable))
    assert outcomes == [(True, True), (True, False), (True, False)]
