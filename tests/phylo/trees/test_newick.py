import itertools
import random
import re
from dataclasses import replace
from io import StringIO

import pytest
from Bio import Phylo
from hypothesis import given
from hypothesis import strategies as st

from algstat_widgets.phylo import Tree


def generate_tree(names, generator):
    """A random tree with polytomies, and with a distinct support on each internal branch."""
    nodes = [Tree(name, generator.randrange(1, 99) / 8) for name in names]
    supports = generator.sample(range(2, 101), len(names))
    while len(nodes) > generator.choice([2, 3]):
        generator.shuffle(nodes)
        size = generator.choice([2, 2, 3]) if len(nodes) > 3 else 2
        length = generator.randrange(1, 99) / 8
        nodes[:size] = [Tree("", length, tuple(nodes[:size]), supports.pop() / 100)]
    return Tree(children=tuple(nodes))


def collect_branches(tree):
    """Map each split to its total length and its set of supports."""
    branches, leaves = {}, frozenset(tree.leaves)
    for node in list(tree.nodes())[1:]:
        split = frozenset([frozenset(node.leaves), leaves - set(node.leaves)])
        length, supports = branches.get(split, (0, set()))
        is_trivial = min(map(len, split)) == 1
        branches[split] = length + node.length, set() if is_trivial else supports | {node.support}
    return branches


@given(st.lists(st.text(min_size=1), min_size=2, max_size=9, unique=True), st.integers(0, 999))
def test_any_names_round_trip(names, seed):
    tree = generate_tree(names, random.Random(seed))
    parsed = Tree.parse(tree.newick)
    assert parsed == tree
    assert collect_branches(parsed) == collect_branches(tree)


@pytest.mark.parametrize(
    ("text", "supports"),
    [
        ("((a,b)95/100,(c,d)71.5/64,e);", [1, 0.64]),
        ("((a,b)1,(c,d)0.640,e);", [1, 0.64]),
        ("((a,b)Apes/100,(c,d)1,e);", [1, 0.01]),
        ("((a,b)950,(c,d)80,e);", [None, None]),
        ("((a,b)Apes,(c,d)'Old World',e);", [None, None]),
    ],
)
def test_labels_are_interpreted_and_preserved(text, supports):
    tree = Tree.parse(text)
    assert [child.support for child in tree.children[:2]] == supports
    assert tree.newick == text


@pytest.mark.parametrize("support", [0, 0.004, 0.01, 0.955, 1])
def test_support_round_trips_and_replaces_a_parsed_label(support):
    clade, *others = Tree.parse("((a,b)80/90,c,d);").children
    tree = Tree(children=(replace(clade, support=support), *others))
    assert Tree.parse(tree.newick).children[0].support == pytest.approx(support)


@pytest.mark.parametrize(
    "text",
    [
        "[&R] ((A_1:[&rate=1]0.1,B[&h={1,2}]:[&rate=2]1e-6):[&rate=1]0.3,C:[&rate=1]3);",
        "((A_1:0.1[&&NHX:S=a:B=9],B:1.e-06):.3,'C':3.)",
        "\ufeff(\r\n (A_1 : +0.1, B : 1E-6) : 0.3, [it's [nested]]\r\n C:3\r\n);\r\n",
    ],
)
def test_dialects_give_the_same_tree(text):
    assert Tree.parse(text).newick == "((A_1:0.1,B:1e-06):0.3,C:3);"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a,b);(a,b);", "there are 2"),
        ("", "there are 0"),
        ("(a,b c);", "'c' follows a name"),
        ("(a:1x,b);", "branch length after ':', got '1x'"),
        ("(a:nan,b);", "branch length"),
        ("(a:1e999,b);", "branch length"),
        ("(a:1:2,b);", "got ':'"),
        ("(a,b)(c,d);", r"got '\('"),
        ("(a,b));", "outside all parentheses"),
        ("(a,'b);", "quote is not closed"),
        ("(a[,b);", "comment is not closed"),
        ("((a:0,1,b:0,2),c:0,3,);", "decimal comma"),
        ("((a,b),c,);", "a leaf has no name"),
        ("((a,(b)#H1),(#H1,c));", "network"),
        ("2  1\n\n(a,b);", "PAML header"),
        ("#NEXUS\nbegin trees;", "NEXUS"),
    ],
)
def test_invalid_text_is_rejected(text, cause):
    with pytest.raises(ValueError, match=cause):
        Tree.parse(text)


def test_fuzzed_text_is_rejected_or_fully_consumed():
    generator, accepted_count = random.Random(0), 0
    for _ in range(4000):
        tokens = re.findall(r"\w+|.", "((a:1,b:2)90:3,(c,d)x,e:4);")
        for _ in range(generator.randint(1, 3)):
            index = generator.randrange(len(tokens))
            tokens[index : index + generator.randint(0, 1)] = generator.choices(
                [*"(),:;[]' ", "z", "7", "[k]"], k=generator.randint(0, 1)
            )
        text = " ".join(tokens)
        try:
            tree = Tree.parse(text)
        except ValueError:
            continue
        accepted_count += 1
        if "'" not in text and "[" not in text.replace("[k]", ""):
            assert tree.newick[:-1] == re.sub(r"\[k\]|[ ;]", "", text)
    assert accepted_count > 200


def test_biopython_reads_our_output():
    tree = generate_tree(["a b", "c,d", "e_f", "g", "h", "i"], random.Random(1))
    clades = Phylo.read(StringIO(tree.newick), "newick").find_clades(order="preorder")
    for node, clade in zip(tree.nodes(), clades, strict=True):
        assert (node.name, node.length or 0) == (clade.name or "", clade.branch_length or 0)
        assert node.support == (clade.confidence and pytest.approx(clade.confidence / 100))


@pytest.mark.parametrize("seed", range(30))
def test_rooting_preserves_every_branch(seed):
    tree = generate_tree("abcdefgh", random.Random(seed))
    expected = collect_branches(tree)
    for outgroup in itertools.chain.from_iterable(expected):
        rooted = tree.root_on(outgroup)
        assert len(rooted.children) == 2
        assert set(rooted.children[0].leaves) == outgroup
        for split, (length, supports) in collect_branches(rooted).items():
            assert length == expected[split][0]
            assert supports <= expected[split][1]


def test_rooting_moves_labels_with_branches_and_handles_deep_trees():
    rooted = Tree.parse("(a,b,((c,d)70/80,e)95/100);").root_on("c")
    assert rooted.newick == "(c,(d,(e,(a,b)95/100)70/80));"
    comb = Tree.parse("(" * 3000 + "t" + "".join(f",t{n})" for n in range(3000)))
    assert comb.root_on("t").leaves == comb.leaves


@pytest.mark.parametrize(
    ("outgroup", "cause"),
    [("z", "outgroup has z"), (["a", "c"], "No branch"), ([], "got 0"), (list("abcd"), "got 4")],
)
def test_invalid_outgroup_is_rejected(outgroup, cause):
    with pytest.raises(ValueError, match=cause):
        Tree.parse("(a,b,(c,d));").root_on(outgroup)


def test_decimal_commas_are_not_read_as_leaves():
    with pytest.raises(ValueError, match="'0,1' seems to have a decimal comma"):
        Tree.parse("((A:0,1,B:0,2):1,5E-3,C:0,4,D:0,5);")
    assert Tree.parse("((1:1,2:1):1,3:2,4);").leaves == ("1", "2", "3", "4")


def test_newick_round_trip():
    tree = Tree.parse("(('two words':0.1,b:0.25):1,c:0);")
    assert Tree.parse(tree.newick) == tree
    caterpillar = "(" * 2000 + "t" + "".join(f",t{n})" for n in range(2000)) + ";"
    assert Tree.parse(caterpillar).newick == caterpillar


def test_support_values_round_trip():
    text = "(1,2,((3,4)95:0.1,5)0.875,(6,7)x,(8,9)0);"
    assert Tree.parse(text).newick == text
