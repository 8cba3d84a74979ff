"""The explorers of seeing against doing, and of choosing experiments."""

import numpy as np
import pytest

import algstat_widgets as aw
from algstat_widgets.view import format_target_id
from algstat_widgets.widgets.causal.seeing_and_doing import create_biomarker_models
from tests.widgets.frontend_stub import drag_target, send_event


def test_intervening_on_an_effect_leaves_its_cause_unchanged():
    (story,) = aw.widgets.SeeingAndDoing().result
    assert story.conditional[1] == pytest.approx(1000 / 1099)
    assert story.interventional == pytest.approx([0.01, 0.01])


@pytest.mark.parametrize("seed", range(5))
def test_three_models_fit_one_table(seed):
    prevalence, *risks = np.random.default_rng(seed).uniform(0.02, 0.98, 3)
    for index, model in enumerate(create_biomarker_models(prevalence, risks)):
        conditional = [model.probability({"disease": 1}, {"marker": level}) for level in (0, 1)]
        interventional = [
            model.do({"marker": level}).probability({"disease": 1}) for level in (0, 1)
        ]
        assert [model.probability({"marker": 1}), *conditional] == pytest.approx(
            [prevalence, *risks]
        )
        assert interventional[1] - interventional[0] == pytest.approx(
            0 if index else risks[1] - risks[0]
        )


def test_clicking_plays_and_a_new_graph_starts_again():
    game = aw.widgets.OrientationGame(graph="A --- B --- C")
    drag_target(game, format_target_id("node", "B"))
    assert game.moves == ("B",) and "as few as" in game.picture.caption
    drag_target(game, "again")
    drag_target(game, format_target_id("node", "A"))
    assert game.moves == ("A",) and str(game.result[0].positions[-1].graph) == "B --> A; B --- C"
    send_event(game, type="step")
    assert "1 more than" in game.picture.caption and "B was safer than A" in game.picture.caption
    game.graph = "X --- Y"
    assert game.moves == ()


def test_a_second_click_on_a_stale_picture_plays_no_other_node():
    game = aw.widgets.OrientationGame()
    for name in list(game.picture.get_targets()):
        game.reset()
        for _ in range(2):
            send_event(game, type="click", name=name, x=0, y=0)
        assert len(game.moves) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_dag_is_in_the_class_and_the_same_for_both(seed):
    game = aw.widgets.OrientationGame(seed=seed, moves=list("ABCDEFGH"))
    player_graph, optimal_graph = (played.positions[-1].graph for played in game.result)
    assert player_graph == optimal_graph and aw.causal.cpdag(player_graph) == game.graph


def test_highest_degree_node_is_not_the_best_first_target():
    game = aw.widgets.OrientationGame()
    start = game.result[0].positions[0]
    highest_degree_node = max(game.graph.nodes, key=lambda node: len(game.graph.neighbours(node)))
    assert start.costs[highest_degree_node] > start.experiments


def test_unknown_target_raises():
    with pytest.raises(ValueError, match="Unknown node 'Z'"):
        aw.widgets.OrientationGame(moves=["Z"])
