import numpy as np
import pytest

import algstat_widgets as aw
from algstat_widgets.causal import Graph
from algstat_widgets.view import format_target_id
from tests.widgets.frontend_stub import drag_target, send_event


def get_label_positions(explorer):
    marks = (mark for panel in explorer.picture.panels for mark in panel.marks)
    return {mark.text: (mark.x, mark.y - 4) for mark in marks if hasattr(mark, "text")}


def click_between(explorer, *names):
    x, y = np.mean([get_label_positions(explorer)[name] for name in names], axis=0)
    send_event(explorer, type="click", name="graph", x=x, y=y)


def test_click_toggles_a_bidirected_edge():
    explorer = aw.widgets.Identification(graph="X --> K --> Y; X <-> Y")
    probabilities = explorer.result.probabilities
    assert np.allclose(probabilities["formula"], probabilities["doing"])
    assert not np.allclose(probabilities["seeing"], probabilities["doing"])
    explorer.graph = "X --> Y; Z"
    click_between(explorer, "X", "Y")
    assert explorer.result.identified.obstruction.outer == ("X", "Y")
    assert "formula" not in explorer.result.probabilities
    click_between(explorer, "X", "Y")
    assert "P(Y | X)" in get_label_positions(explorer)


def test_arrows_nodes_and_ends_are_edited():
    explorer = aw.widgets.Identification(graph="X --> Y; X <-> Y", tool="arrow")
    click_between(explorer, "X", "Y")
    assert explorer.graph == Graph.parse("Y --> X; X <-> Y")
    drag_target(explorer, "add")
    click_between(explorer, "Z")
    assert explorer.result[:2] == ("Z", "Y")
    send_event(explorer, type="set", name="ends", value=[1, "Z"])
    assert explorer.result[:2] == ("Y", "Z")
    drag_target(explorer, format_target_id("remove", "X"))
    assert explorer.graph.nodes == ("Y", "Z")
    explorer.graph = "A --> B"
    assert explorer.result[:2] == ("A", "B")
    with pytest.raises(ValueError, match="Unknown node"):
        explorer.ends = "A", "Q"


def test_predictions_are_regression_slopes_times_the_shift_of_the_target():
    explorer, cells = aw.widgets.PossibleEffects(), aw.datasets.sachs()
    observational, treated = (
        np.log(cells[cells.condition == name][["pip2", "pip3"]])
        for name in ("cd3cd28", "cd3cd28_psitect")
    )
    shift, slope = (
        treated.mean() - observational.mean(),
        np.polyfit(observational.pip2, observational.pip3, 1)[0],
    )
    assert np.allclose(explorer.result.predicted["pip3"], [slope * shift.pip2, 0])
    assert np.isclose(explorer.result.measured["pip3"], shift.pip3)
    drag_target(explorer, format_target_id("parents", explorer.result.parent_sets[1]))
    assert explorer.parent_set == 1
