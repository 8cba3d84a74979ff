import numpy as np
import pytest

from algstat_widgets import phylo
from tests.phylo.random_trees import generate_random_tree

MODELS = {
    "JC69": phylo.JC69(),
    "K80": phylo.K80(4),
    "K81": phylo.K81(4, 1.5, 0.5),
    "SSM": phylo.GTR([1, 4, 1, 1, 4, 1], [0.19, 0.31, 0.31, 0.19]),
    "GMM": phylo.GTR([1, 4, 0.7, 1.2, 5, 1], [0.33, 0.2, 0.27, 0.2]),
}


@pytest.mark.parametrize("name", MODELS)
def test_true_model_is_chosen_on_short_alignments(name):
    generator, choices = np.random.default_rng(0), []
    for taxon_count in (4, 6, 12, 14):
        for model in (MODELS[name], phylo.with_gamma(MODELS[name], 0.5)):
            tree = generate_random_tree(taxon_count, generator)
            choices.append(
                phylo.select_model(phylo.simulate(tree, 1000, model, rng=generator)).best()
            )
    assert choices.count(name) >= 6


@pytest.mark.parametrize("name", MODELS)
def test_invariants_hold_exactly_for_mixtures(name):
    tree = phylo.quartet([None] * 5)
    probabilities = phylo.pattern_probabilities(tree, phylo.random_model(tree, name, 3, rng=0))
    choice = phylo.ModelChoice.from_counts(np.rint(probabilities * 1e9))
    assert choice.best() == name
    assert choice.pvalues.get(name, 1) == 1


def test_sites_with_missing_bases_are_used():
    alignment = phylo.simulate(
        generate_random_tree(6, np.random.default_rng(0)), 1200, MODELS["K80"], rng=0
    )
    sequences = {name: list(alignment[name]) for name in alignment.names}
    for index, sequence in enumerate(sequences.values()):
        sequence[index::6] = "-" * 200
    choice = phylo.select_model(sequences)
    assert (choice.sites, choice.best(), choice.best("bic")) == (0, "K80", None)


def test_few_variable_sites_cannot_decide():
    alignment = phylo.simulate("(a:.002,b:.002,c:.002,d:.002);", 500, MODELS["K80"], rng=0)
    assert phylo.select_model(alignment).best() is None
    assert "cannot decide" in repr(phylo.select_model(alignment))
