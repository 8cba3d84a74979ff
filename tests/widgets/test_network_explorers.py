import pytest

import algstat_widgets as aw
from algstat_widgets.view import format_target_id
from tests.widgets.frontend_stub import (
    drag_target,
    get_controls,
    get_frame,
    send_event,
    upload_text,
)


def test_two_clicks_make_a_swap():
    explorer = aw.widgets.Swaps()
    graph = explorer.result.after
    swap = next(aw.networks.swaps(graph))
    for edge in (swap[:2], swap[2:]):
        drag_target(explorer, format_target_id("edge", sorted(map(repr, edge))))
    assert explorer.result.before is graph
    assert not explorer.result.after.has_edge(*swap[:2])
    assert dict(explorer.result.after.degree) == dict(graph.degree)


def test_the_live_test_agrees_with_the_function():
    assert aw.widgets.NetworkTest(draws=3000).result.pvalue == pytest.approx(0.121, abs=0.025)


def test_only_models_that_suit_the_graph_are_offered():
    def count_offered_models(**values):
        return len(get_controls(aw.widgets.NetworkTest(**values))[1]["options"])

    assert (
        count_offered_models(),
        count_offered_models(data=aw.datasets.monks()),
        count_offered_models(data=[(1, 2), (3, 4)]),
    ) == (
        4,
        6,
        2,
    )
    with pytest.raises(ValueError, match="model for this graph"):
        aw.widgets.NetworkTest(model="dyad")


def test_dragging_past_the_boundary_sends_the_parameters_off():
    explorer = aw.widgets.BetaModel()
    drag_target(explorer, "degrees", dx=300, dy=100)
    assert explorer.beta1 == 4
    assert explorer.result.fit.on_boundary


def test_names_with_a_common_prefix_are_all_drawn():
    names = ["Anna", "Anne", "Carl", "Carla"]
    explorer = aw.widgets.Swaps(data=[names[:2], names[2:]])
    texts = [getattr(mark, "text", None) for mark in explorer.picture.panels[0].marks]
    assert set(names) <= set(texts)


def test_an_upload_replaces_a_model_and_a_statistic_that_do_not_apply():
    explorer = aw.widgets.NetworkTest(data=aw.datasets.monks(), statistic="mutual")
    send_event(explorer, type="set", name="model", value="degree-corrected")
    upload_text(explorer, "source,target\na,b\nb,c\nc,d\nd,e\ne,a\na,c")
    assert (explorer.error, explorer.model, explorer.statistic) == ("", "degrees", "triangles")
    assert (get_frame(explorer)["source"]["name"], len(explorer.data)) == ("mine.csv", 5)


def test_every_offered_model_and_statistic_can_be_chosen():
    explorer = aw.widgets.NetworkTest(data=aw.datasets.monks(), statistic="mutual")
    send_event(explorer, type="resume", dark=False)
    for model, _ in get_controls(explorer)[1]["options"]:
        send_event(explorer, type="set", name="model", value=model)
        for statistic, _ in get_controls(explorer)[2]["options"]:
            send_event(explorer, type="set", name="statistic", value=statistic)
            assert (explorer.error, explorer.model) == ("", model)
