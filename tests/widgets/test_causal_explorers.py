import numpy as np
import pandas as pd
import pytest

import algstat_widgets as aw
from algstat_widgets.causal import Graph
from tests.widgets.frontend_stub import (
    answer_question,
    drag_target,
    send_event,
    set_option,
    upload_text,
)


def click_between(explorer, *names):
    """Click on one node of the editor, or halfway between two."""
    labels = [
        mark for mark in explorer.picture.panels[0].marks if getattr(mark, "text", "") in names
    ]
    x, y = np.mean([(label.x, label.y - 4) for label in labels], axis=0)
    send_event(explorer, type="click", name="graph", x=x, y=y)


def test_clicks_add_reverse_and_remove_an_edge_without_creating_a_cycle():
    explorer, states = aw.widgets.DagEditor(graph="A --> B; C"), []
    for _ in range(3):
        click_between(explorer, "B", "C")
        states.append((str(explorer.graph), explorer.result.class_size))
    assert states == [("A --> B; B --> C", 3), ("A --> B; C --> B", 1), ("A --> B; C", 2)]
    explorer.graph = "C --> B --> A"
    click_between(explorer, "A", "C")
    assert explorer.graph == Graph.parse("C --> B --> A; C --> A")
    drag_target(explorer, "add")
    assert explorer.graph.nodes == ("A", "B", "C", "D")


def test_clicks_condition_on_nodes_and_menus_choose_the_ends():
    explorer = aw.widgets.DagEditor()
    click_between(explorer, "E")
    assert "A and D are d-separated given E" in explorer.picture.caption
    click_between(explorer, "C")
    assert [str(path) for path in explorer.result.paths.open] == ["A --> B <-- D"]
    send_event(explorer, type="set", name="ends", value=[1, "C"])
    assert str(explorer.result.paths.statement) == "A ⊥ C | E"
    explorer.graph = "A --> B"
    assert eval(repr(explorer)).picture.render_layers() == explorer.picture.render_layers()


def test_every_member_of_a_large_class_can_be_reached_and_picked():
    explorer, picked = aw.widgets.DagEditor(), set()
    explorer.preset("A complete DAG")
    for _ in range(2):
        for name in [name for name in explorer.picture.get_targets() if name.startswith("member")]:
            drag_target(explorer, name)
            picked.add(explorer.graph)
        drag_target(explorer, "more")
    assert len(picked) == 24


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("DagEditor", {"graph": "A --> B --> A"}, "cycle"),
        ("DagEditor", {"given": "Z"}, "Unknown node 'Z'"),
        ("DagEditor", {"ends": ["A", "A"]}, "two different"),
        ("Associahedron", {"graph": "A --> B"}, "draws 4 nodes, not 2"),
        ("SearchReplay", {"data": aw.datasets.sachs().assign(raf=1)}, "column 'raf'"),
        ("CauseOrEffect", {"data": np.eye(30)[:, :3]}, "draws 2 columns, not 3"),
    ],
)
def test_bad_input(name, values, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(aw.widgets, name)(**values)


@pytest.mark.parametrize("algorithm", ["PC", "GES"])
def test_play_rewinds_and_shows_every_search_step(algorithm):
    explorer, shown = aw.widgets.SearchReplay(algorithm=algorithm), []
    explorer.play()
    while explorer.playing:
        shown.append(explorer.result.step)
        send_event(explorer, type="tick")
    assert tuple(shown) == explorer.result.search.steps
    assert shown[-1].graph == aw.causal.cpdag(explorer.truth)


def test_a_users_own_table_is_replayed_under_its_names():
    data = aw.causal.LinearModel("rain --> wet <-- hose", [1, 1]).sample(300, rng=0)
    explorer = aw.widgets.SearchReplay(data=data)
    assert explorer.result.step.graph == Graph.parse("rain --> wet <-- hose")
    assert repr(explorer) == "aw.widgets.SearchReplay(data=data)"


def test_contraction_leaves_one_point_for_each_dag():
    def count_vertices(explorer):
        solids = explorer.picture.viewport[1].solids
        return len(np.unique(solids["faces"].vertices.round(6), axis=0))

    explorer = aw.widgets.Associahedron(contraction=0)
    assert count_vertices(explorer) == 24
    explorer.contraction = 1
    assert count_vertices(explorer) == len(set(explorer.result.polytope.dags)) < 24
    for explorer.start in range(1, 25):
        assert explorer.result.search.graph == aw.causal.cpdag(explorer.graph)


def test_only_the_linear_gaussian_pair_is_undecided():
    explorer = aw.widgets.CauseOrEffect()
    for name in explorer.presets:
        explorer.preset(name)
        expected = [] if name == "Linear and Gaussian" else [explorer.result.forward.cause]
        assert [edge.source for edge in explorer.result.graph.edges if edge.is_directed] == expected


def test_unfaithful_fraction_grows_with_nodes_and_density():
    explorer = aw.widgets.UnfaithfulGrowth(nodes=4, degree=1)
    fractions = [explorer.result.fraction]
    for name in "nodes", "degree":
        drag_target(explorer, name, dx=75)
        fractions.append(explorer.result.fraction)
    assert (explorer.nodes, explorer.degree) == (6, 2)
    assert fractions[0] < fractions[1] < fractions[2]


def test_sparsest_permutation_presets_give_their_outcomes():
    explorer = aw.widgets.SparsestPermutation()
    outcomes = {"No cancellation": (True, True), "An edge too weak for both": (False, False)}
    for name in explorer.presets:
        explorer.preset(name)
        assert explorer.result.correctness == outcomes.get(name, (False, True))


@pytest.mark.parametrize(("algorithm", "criterion"), [("PC", "regression"), ("GES", "mixed BIC")])
def test_an_uploaded_category_is_kept_and_separates_its_effects(algorithm, criterion):
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=400)
    x, y = np.array([0, 3, 0])[codes] + rng.normal(size=(2, 400))
    frame = pd.DataFrame({"colour": np.array(["blue", "green", "red"])[codes], "x": x, "y": y})
    explorer = aw.widgets.SearchReplay(algorithm=algorithm)
    upload_text(explorer, frame.to_csv(index=False))
    assert explorer.result.search.graph == aw.causal.Graph.parse("x --- colour --- y")
    assert criterion in explorer.picture.readouts.values()
    assert aw.causal.pc(explorer.data).graph == explorer.result.search.graph


def test_a_slow_search_stops_at_the_timeout(monkeypatch):
    explorer = aw.widgets.SearchReplay()
    monkeypatch.setattr("algstat_widgets.widgets.causal.search_replay._TIMEOUT_SECONDS", 0.2)
    with pytest.raises(ValueError, match="Use fewer columns or rows"):
        explorer.data = aw.datasets.sachs()
    assert explorer.mode == "simulation"


def test_count_column_prompts_a_question():
    explorer = aw.widgets.SearchReplay()
    upload_text(explorer, aw.datasets.titanic().to_pandas().reset_index().to_csv(index=False))
    answer_question(explorer, "count counts the cases")
    assert (explorer.data.size, len(explorer.data.nodes)) == (2201, 4)


def test_cause_or_effect_rejects_discrete_columns_unless_types_are_overridden():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=80), "rating": rng.integers(1, 6, size=80)})
    explorer = aw.widgets.CauseOrEffect()
    upload_text(explorer, frame.to_csv(index=False))
    assert "“column types: continuous”" in explorer.error
    set_option(explorer, "types", "continuous")
    assert (explorer.error, explorer.data.nodes) == ("", ("x", "rating"))
