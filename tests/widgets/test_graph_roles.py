"""Every graph parameter uses the kind and the roles that a graph declares, or rejects the graph."""

import pytest

import algstat_widgets as aw
from algstat_widgets.widgets.causal.inputs import GraphParameter
from tests.widgets.frontend_stub import send_event

GRAPH_PARAMETERS = [
    pytest.param(kind, name, id=kind.__name__)
    for kind in aw.widgets.catalog()
    for name, parameter in kind.parameters().items()
    if isinstance(parameter, GraphParameter)
]
EDGES = "U -> X U -> Y X -> Y Y -> Z"
SUPPORTED_ROLES = {"HiddenNodes": {"latent", "selected"}, "Identification": {"latent"}}


@pytest.mark.parametrize(("kind", "name"), GRAPH_PARAMETERS)
def test_unsupported_declarations_are_refused(kind, name):
    explorer = kind()
    texts = {role: f"dag {{ U [{role}] {EDGES} }}" for role in ("latent", "selected")}
    for cause, text in {**texts, "MAG": f"mag {{ {EDGES} }}", "PAG": f"pag {{ {EDGES} }}"}.items():
        send_event(explorer, type="set", name=name, value=text)
        if cause in SUPPORTED_ROLES.get(kind.__name__, ()):
            assert explorer.error == ""
        else:
            assert cause[:6] in explorer.error


def test_a_latent_confounder_prevents_identification():
    text = "dag { U [latent] A [exposure] B [outcome] U -> A U -> B A -> B B -> C }"
    result = aw.widgets.Identification(graph=text).result
    assert (result.cause, result.effect, result.identified.identifiable) == ("A", "B", False)
    assert aw.widgets.Identification(graph=text.replace("[latent]", "")).result[2].identifiable
    with pytest.raises(ValueError, match="U as adjusted"):
        aw.widgets.Identification(graph=text.replace("latent", "adjusted"))


def test_declared_nodes_start_hidden_and_can_be_observed_again():
    explorer = aw.widgets.HiddenNodes(graph="A <-- U --> B --> S <-- C; U [latent]; S [selected]")
    assert (explorer.hidden, explorer.selected) == (("U",), ("S",))
    assert explorer.result.mag.nodes == ("A", "B", "C")
    explorer.hidden = ()
    assert explorer.result.mag.nodes == ("A", "B", "C", "U")


def test_the_editor_takes_its_statement_from_the_roles():
    text = "dag { B [exposure] A [outcome] C [adjusted] B -> C -> A }"
    explorer = aw.widgets.DagEditor(graph=text)
    assert (explorer.pair, explorer.given, len(explorer.result.paths.open)) == (
        ("B", "A"),
        ("C",),
        0,
    )
