import numpy as np
import pytest

from algstat_widgets import datasets, phylo
from tests.phylo.random_trees import generate_drifting_model, generate_random_tree

PRIMATES = (
    "(Tarsius_syrichta,Lemur_catta,((((((Homo_sapiens,Pan),Gorilla),Pongo),Hylobates),"
    "(((Macaca_fuscata,M_mulatta),M_fascicularis),M_sylvanus)),Saimiri_sciureus));"
)
YEASTS = "(Scer,Spar,(Smik,(Skud,(Sbay,(Scas,(Sklu,Calb))))));"


def test_names_identical_sequences_and_rna_are_kept():
    tree = phylo.Tree.parse("((a:.1,b:.1):.1,(c:.1,d:.1):.1,e:.1);")
    dna, names = phylo.simulate(tree, 5000, rng=0), ["it's (a)", "b b", "c:1", "d;", "é"]
    rna = {new: dna[old].replace("T", "U") for old, new in zip("abcde", names, strict=True)}
    result = phylo.infer_tree(rna | {"twin": rna["é"]}, draws=5, rng=0)
    assert sorted(phylo.Tree.parse(result.newick).leaves) == sorted([*names, "twin"])
    assert result.sites == 5000
    assert {len(side & {"é", "twin"}) for side in result.tree.splits()} == {0, 2}
    assert ["twin", "é"] in [sorted(edge.sides[0]) for edge in result.edges if not edge.weak]


def test_three_identical_sequences_stay_unresolved():
    dna = phylo.simulate("((a:.1,b:.1):.1,c:.1,d:.1);", 2000, rng=0)
    copies = {name: dna[name[0]] for name in ["a1", "a2", "a3", "b", "c", "d"]}
    edges = phylo.infer_tree(copies, draws=5, rng=0).edges
    assert sorted(len({"a1", "a2", "a3"} & {*edge.sides[0]}) for edge in edges if edge.weak) == [2]


@pytest.mark.parametrize(("data", "accepted"), [("primates", PRIMATES), ("yeasts", YEASTS)])
def test_accepted_trees_are_recovered(data, accepted):
    result = phylo.infer_tree(getattr(datasets, data)(), draws=20, rng=0)
    assert phylo.Tree.parse(result.newick).splits() == phylo.Tree.parse(accepted).splits()
    assert min(edge.agreement for edge in result.edges) < 0.7


@pytest.mark.parametrize(("taxa", "seed"), [(7, 0), (10, 1), (22, 2)])
def test_true_tree_is_recovered_under_compositional_drift(taxa, seed):
    rng = np.random.default_rng(seed)
    tree = generate_random_tree(taxa, rng)
    alignment = phylo.simulate(tree, 30_000, generate_drifting_model(tree, rng), rng=rng)
    result = phylo.infer_tree(alignment, draws=3, rng=0)
    assert result.tree.splits() == tree.splits()


def test_the_order_of_the_taxa_does_not_matter():
    primates = datasets.primates()
    reversed_alignment = {name: primates[name] for name in primates.names[::-1]}
    assert (
        phylo.infer_tree(reversed_alignment, draws=1).tree.splits()
        == phylo.Tree.parse(PRIMATES).splits()
    )


def test_star_edges_are_weak_and_constant_data_are_unresolved():
    star = phylo.simulate("(a:.2,b:.2,c:.2,d:.2,e:.2,f:.2);", 3000, rng=0)
    assert all(edge.weak for edge in phylo.infer_tree(star, rng=0).edges)
    result = phylo.infer_tree(dict.fromkeys("abcde", "ACGT" * 9))
    assert result.tree.without_lengths().newick == "(a,b,c,d,e);"
    assert "cannot decide 2 edges" in repr(result)
