import pytest

import algstat_widgets as aw
from algstat_widgets.causal import Graph
from tests.widgets.test_causal_explorers import click_between as click


def test_a_click_hides_a_node_and_another_brings_it_back():
    explorer = aw.widgets.HiddenNodes(graph="A --> B <-- C --> D <-- E")
    assert not explorer.result.mistakes
    click(explorer, "C")
    assert explorer.result.pag == Graph.parse("A o-> B <-> D <-o E")
    assert "conflict" in str(explorer.result.mistakes)
    click(explorer, "C")
    assert explorer.result.mag == explorer.graph


def test_selection_and_the_last_two_nodes():
    explorer = aw.widgets.HiddenNodes(graph="A --> B <-- C", tool="selected")
    click(explorer, "B")
    click(explorer, "A")
    assert explorer.result.mag == Graph.parse("A --- C")
    explorer.graph = "X --> Y"
    assert explorer.selected == ()
    with pytest.raises(ValueError, match="Q"):
        explorer.hidden = "Q"


@pytest.mark.parametrize(
    ("preset", "reason"),
    [
        ("An edge that skips a step", "no direct"),
        ("PC invents a cause", "neither"),
        ("PC keeps a false edge", "distant"),
    ],
)
def test_presets_show_the_mistake_that_they_name(preset, reason):
    explorer = aw.widgets.HiddenNodes(**aw.widgets.HiddenNodes.presets[preset])
    assert reason in str(explorer.result.mistakes)
