"""Inputs that a careless reader gets wrong: each gives the right data or the right question."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import algstat_widgets as aw
from algstat_widgets import io
from algstat_widgets.data.provenance import AmbiguousInputError, get_provenance
from algstat_widgets.likelihood.counts import as_nonnegative_array
from tests.io.test_spreadsheet import build_workbook


def read_after_question(read, source, **answer):
    """Assert that `source` is ambiguous and that `answer` is offered, and read it so."""
    with pytest.raises(AmbiguousInputError) as caught:
        read(source)
    assert answer in [choice.options for choice in caught.value.interpretations]
    return read(source, **answer)


@pytest.mark.parametrize(
    ("text", "answer", "counts"),
    [
        ("Outcome;2019;2023\npass;40;62\nfail;25;14\n", {"header": True}, [[40, 62], [25, 14]]),
        ("Smoker,1,0\nill,12,5\nwell,7,21\n", {"header": True}, [[12, 5], [7, 21]]),
        ("dose,a,b\n10,3,17\n5,8,12\n1,15,5\n", {"layout": "grid"}, [[3, 17], [8, 12], [15, 5]]),
        ("dose,a,b\n10,3,17\n5,8,12\n", {"layout": "counts"}, [[10, 3, 17], [5, 8, 12]]),
        ("a,b,k\n1,1,5\n1,2,6\n2,1,7\n", {"layout": "long"}, [[5, 6], [7, 0]]),
        ("male,cases\n0,12\n1,30\n", {"layout": "long"}, [12, 30]),
        ("a,n\nMale,3\nmale,1\nx,2", {"spelling": "merge"}, [4, 2]),
        ("a,n\nMale,3\nmale,1\nx,2", {"spelling": "keep"}, [3, 1, 2]),
        ("a,n\nlow,3\ntotal,1\nhigh,7", {"totals": False}, [3, 1, 7]),
        ("a,b\nu,v\nNA,v\nu,w", {"missing": "drop"}, [[1, 1]]),
        ("a,b\nu,v\n,v\nu,w", {"missing": "keep"}, [[1, 1], [1, 0]]),
        ("a,b;c\nu,v;w\nu,v;z", {"delimiter": ";"}, [[1, 1]]),
        ("likes\ntea;rum\ntea;gin\ntea;rum", {"delimiter": "\t"}, [2, 1]),
        ("ill,old\nill,old\nill,young\nnot ill,old", {"header": True}, [[1, 1], [1, 0]]),
    ],
)
def test_ambiguous_table_asks(text, answer, counts):
    assert read_after_question(io.read_table, text, **answer).counts.tolist() == counts


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("g,yes,yes %,no,no %\na,30,60,20,40\nb,10,25,30,75\n", [[30, 20], [10, 30]]),
        ("g,count,percent\na,1,33.3\nb,2,66.7\n", [1, 2]),
        ("r,index,b\nx,3,5\ny,7,9\n", [[3, 5], [7, 9]]),
        ("sex,likes\n" + "m,tea;rum\nf,tea;gin\nf,tea;rum\n" * 2, [[2, 0], [2, 2]]),
        ("ill,well\n12,5\n7,21\n", [[12, 5], [7, 21]]),
        ("oak,elm,ash\n12,5,8\n7,21,3\n", [[12, 5, 8], [7, 21, 3]]),
        ("oak,elm\n12,5\n7,21\n3,9\n", [[12, 5], [7, 21], [3, 9]]),
        ("yes,no\n10,20\n30,25\n50,7\n", [[10, 20], [30, 25], [50, 7]]),
        ("deck,0,1\n1,80,136\n2,97,87\n", [[80, 136], [97, 87]]),
        (",1,2,3\n1,5,9,2\n2,5,4,3\n3,1,2,8\n", [[5, 9, 2], [5, 4, 3], [1, 2, 8]]),
        ("deck,sex,0\n1,f,5\n1,m,6\n2,f,7\n2,m,9\n", [[5, 6], [7, 9]]),
        ("a,b,size\n1,1,5\n1,2,6\n2,1,7\n2,2,9\n", [[5, 6], [7, 9]]),
        ("   Very ill   Not ill\nDrug A   18   1,845\nNone  5  1,933\n", [[18, 1845], [5, 1933]]),
        (
            "arm ill well\nDrug 18 1,845\nNone 5 1,933\nBoth 2 1,100",
            [[18, 1845], [5, 1933], [2, 1100]],
        ),
        ("g,a,b,Notes\nx,1,2,\ny,3,4,\n", [[1, 2], [3, 4]]),
        ("Freq,a,b,\n5,u,x,1\n6,u,y,2\n7,v,x,3\n9,v,y,4\n", [[5, 6], [7, 9]]),
        ("gamete,n\nAB,1\nCD,2\n", [1, 2]),
        ("a,b,ill\nu,v,x\nu,v,\nu,v,\nw,v,x\n", [[[1, 2]], [[1, 0]]]),
        ("a,b\nu,v\nu,w\na,b\nx,v\n", [[1, 1], [1, 0]]),
        ("id,gt\n" + "".join(f"s{i},{i % 2}|1\n" for i in range(12)), [6, 6]),
    ],
)
def test_ordinary_table_needs_no_option(text, counts):
    assert io.read_table(text).counts.tolist() == counts


PRINTED_ARRAY = """\
, , site = north

        dose
arm       0  1
  drug A 12  5
  none    7 21

, , site = south

        dose
arm       0  1
  drug A  1  2
  none    3  4
"""
FLAT_TABLE = """\
            site north south
arm    dose
drug A 0            12     1
       1             5     2
none   0             7     3
       1            21     4
"""


@pytest.mark.parametrize("text", [PRINTED_ARRAY, FLAT_TABLE], ids=["print", "ftable"])
def test_tables_printed_by_r(text):
    levels = [["drug A", "none"], ["0", "1"], ["north", "south"]]
    counts = [[[12, 1], [5, 2]], [[7, 3], [21, 4]]]
    assert io.read_table(text) == aw.tables.Table(counts, ["arm", "dose", "site"], levels)


@pytest.mark.parametrize("text", ['"x"\n"1" 73\n"2" 32\n"3" 5\n', "[1] 73 32\n[3]  5\n"])
def test_indices_of_r_vectors_are_not_observations(text):
    assert io.read_samples(text).tolist() == [73, 32, 5]


def test_binary_column_named_n_may_be_a_variable():
    text = "N,plot\n" + "".join(f"{index % 2},p{index}\n" for index in range(12))
    with pytest.raises(AmbiguousInputError, match="counts or categories"):
        io.read_table(text)


@pytest.mark.parametrize("data", [{0: [1, 2], 1: [0], 2: [0]}, {0: {1: {}}, 1: {0: {}}}])
def test_adjacency_dict_is_refused_with_a_hint(data):
    with pytest.raises(ValueError, match=r"networkx\.Graph"):
        io.read_network(data)


def test_coded_cases_are_not_a_grid():
    rows = [(1, 1)] * 45 + [(0, 0)] * 45 + [(1, 0)] * 5 + [(0, 1)] * 5
    frame = pd.DataFrame(rows, columns=["smoker", "cancer"])
    shuffled = frame.sample(frac=1, random_state=0)
    for source in (frame, frame.to_csv(), frame.to_csv(index=False), shuffled, shuffled.to_csv()):
        assert aw.tables.as_table(source).counts.tolist() == [[45, 5], [5, 45]]


def test_function_tells_how_to_settle_an_ambiguous_frame():
    frame = pd.DataFrame({"dose": [10, 5, 1], "dead": [3, 8, 15], "alive": [17, 12, 5]})
    with pytest.raises(
        AmbiguousInputError, match=r"read_table\(data(.|\n)*layout='grid'"
    ) as caught:
        aw.tables.exact_test(frame)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert io.read_table(frame, layout="grid") == aw.tables.as_table(frame.set_index("dose"))


def test_categorical_dtype_fixes_the_levels():
    frame = pd.DataFrame(
        {"a": pd.Categorical([2, 1], [1, 2, 3]), "b": pd.Categorical(["yes", "Yes"])}
    )
    table = aw.tables.as_table(frame)
    assert table.levels == ((1, 2, 3), ("Yes", "yes"))
    assert table.counts.tolist() == [[1, 0], [0, 1], [0, 0]]


def test_series_and_dicts_keep_their_labels():
    for data in ({"u": 3, "v": 1}, pd.Series(list("uuvu")), pd.Series(list("uuvu")).value_counts()):
        table = aw.tables.as_table(data)
        assert (table.levels, table.counts.tolist()) == ((("u", "v"),), [3, 1])
    assert aw.tables.as_table(pd.Series([3, 5, 2])).counts.tolist() == [3, 5, 2]
    assert aw.tables.as_table(pd.DataFrame([[5, 1, 2], [2, 2, 4], [1, 5, 2]])).shape == (3, 3)
    nested = {"yes": {"a": 1, "b": 2}, "no": {"b": 4, "a": 3}}
    assert aw.tables.as_table(nested).counts.tolist() == [[1, 3], [2, 4]]


def test_model_matches_levels_by_label():
    table = aw.tables.Table([[0, 2], [3, 4]], ["a", "b"], ["uv", "xy"])
    model = aw.tables.LogLinearModel(table, [["a"], ["b"]], structural_zeros=table.counts == 0)
    assert model.check(table.to_pandas().iloc[::-1]) == table


def test_masked_values_are_not_data():
    values = aw.mixtures.Mixture([0.4, 0.6], [0, 4], [1, 0.6]).sample(3000, rng=0)
    fit = aw.mixtures.fit_moments(masked := np.ma.masked_equal([*values, -999], -999))
    assert fit.best.means == approx(aw.mixtures.fit_moments(values).best.means)
    assert "left out as masked: 1 value" in repr(fit)
    assert len(io.read_samples(masked, missing="drop")) == 3000


@pytest.mark.parametrize(
    "call",
    [
        lambda counts: aw.tables.exact_test([counts, counts]),
        aw.tables.Table,
        aw.tables.hardy_weinberg_test,
        aw.mixtures.Sample,
        lambda counts: aw.mixtures.fit_moments([1, 2, 4], counts=counts),
        lambda counts: aw.likelihood.critical_points(aw.likelihood.models.coins(2), counts),
    ],
)
def test_masked_counts_are_refused(call):
    with pytest.raises(ValueError, match="masked"):
        call(np.ma.masked_equal([3, 999, 5], 999))


def test_likelihood_counts_follow_their_labels():
    heads = pd.Series([2] * 5 + [0] * 3 + [1] * 2)
    for counts in (heads.value_counts(), io.read_table(heads.astype(str))):
        assert as_nonnegative_array(counts, "Counts").tolist() == [3, 2, 5]
    with pytest.raises(ValueError, match="sorted by size"):
        as_nonnegative_array(pd.Series(list("bba")).value_counts(), "Counts")


def test_value_counts_are_not_observations():
    with pytest.raises(ValueError, match="look like counts"):
        aw.mixtures.fit_moments(pd.Series([1.5, 1.5, 2, 3, 3, 3]).value_counts())
    with pytest.raises(ValueError, match="look like counts"):
        aw.mixtures.fit_moments(pd.DataFrame({"x": [1.5, 1.5, 2, 3, 3, 3]}).groupby("x").size())


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("dose,obs,index\n1.5,0.3,7.2\n2.5,0.5,6.1\n", [[1.5, 0.3, 7.2], [2.5, 0.5, 6.1]]),
        ("subject_id,x\n7,1.5\n3,2.5\n7,4\n", [1.5, 2.5, 4]),
        ("x,rating\n1,Good\n3,Average\n2,Average\n", [1, 3, 2]),
        ("rate,price\n12%,$12.50\n7.5%,$3.00\n", [[12, 12.5], [7.5, 3]]),
        ("age,score\n18-24,3\n25-34,5\n18-24,4\n", [3, 5, 4]),
        ("name,x\nAl,3\nBo,9\nMax,5\n", [3, 9, 5]),
        ("name,x\nAl,3\nBo,9\nCy,4\nMean,5.33\n", [3, 9, 4]),
    ],
)
def test_samples_are_dropped_only_for_their_values(text, rows):
    assert io.read_samples(text).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("text", "answer", "values"),
    [
        ("x,rating\n1,Good\n3,Poor\n9,Good\n2,Average\n", {"totals": False}, [1, 3, 9, 2]),
        ("age,score\n18-24,3\n25-34,1\n", {"counts": False}, [3, 1]),
        ("age,people\n18-24,2\n26-34,1\n", {"counts": "people"}, [21, 21, 30]),
        ("2019,2023\n1.5,2.5\n3.5,4.5\n", {"header": True}, [[1.5, 2.5], [3.5, 4.5]]),
        ("index,x\n7,1.5\n3,2.5\n", {"columns": ("x",)}, [1.5, 2.5]),
    ],
)
def test_ambiguous_samples_ask(text, answer, values):
    assert np.asarray(read_after_question(io.read_samples, text, **answer)).tolist() == values


def test_values_below_the_detection_limit_are_not_units():
    with pytest.raises(ValueError, match="Line 2 has 'BDL'"):
        io.read_samples("a,b\nBDL,ND\n1.5,2\n3,4\n")


def test_column_is_judged_on_all_its_rows():
    text = "a,b\n" + "".join(f"{i}.5,{'NA' if i < 250 else i * 0.7}\n" for i in range(300))
    assert io.read_samples(text, missing="drop").shape == (50, 2)


def test_workbook_cells_keep_their_type():
    book = build_workbook(a=[["mass", "dose"], [1.234, "0,5"], [2.345, "1,5"]])
    assert io.read_samples(book).to_numpy().tolist() == [[1.234, 0.5], [2.345, 1.5]]
    book = build_workbook(a=[["x"], [1.5], ["#DIV/0!"], [2.5]])
    with pytest.raises(AmbiguousInputError, match="Line 3 has '#DIV/0!'"):
        io.read_samples(book)


def test_text_columns_can_be_categories():
    text = "name,x,site\nAl,1.5,u\nBo,2,v\nCy,3,u\n"
    frame = io.read_samples(text, categories=True)
    assert frame.dtypes.astype(str).to_dict() == {"x": "float64", "site": "category"}
    assert io.read_samples("a,b\nu,v\nu,w\nx,v\n", categories=True).shape == (3, 2)


CALLS = ["0|0"] * 30 + ["0|1"] * 20 + ["1|0"] * 30 + ["1|1"] * 20
ALLELES = pd.DataFrame([call.split("|") for call in CALLS], columns=["first", "second"])


@pytest.mark.parametrize(
    "data",
    [
        "genotype,count\nAG,50\nAA,30\nGG,20\n",
        "genotype,count\n0|1,50\n0|0,30\n1|1,20\n",
        "genotype\n" + "\n".join(CALLS),
        "AG,AA,GG,Total\n50,30,20,100\n",
        pd.Series([0] * 30 + [1] * 50 + [2] * 20).value_counts(),
        pd.Series([0] * 30 + [1] * 50 + [2] * 20 + [None]),
        pd.Series(CALLS),
        pd.Series([30, 50, 20]),
        CALLS,
        ALLELES,
        ALLELES.value_counts(),
        {"het": 50, "hom_alt": 20, "hom_ref": 30},
        {"0/0": 30, "0/1": 50, "1/1": 20, "./.": 5},
        {"AG": 50, "AA": 30, "GG": 20, "NN": 4, "--": 1},
        {"+/-": 50, "-/-": 20, "+/+": 30, "./.": 2},
        {"+-": 50, "--": 20, "++": 30},
        {"MN": 50, "M": 30, "N": 20},
        {"MN": 50, "MM": 30, "NN": 20},
        pd.DataFrame({"AG": [50], "AA": [30], "GG": [20]}),
        pd.DataFrame({"dosage": [1, 0, 2], "count": [50, 30, 20]}),
    ],
    ids=lambda data: type(data).__name__,
)
def test_genotype_labels_decide(data):
    assert aw.tables.as_genotypes(data).counts == (30, 50, 20)
    assert aw.tables.hardy_weinberg_test(data).pvalue == approx(1)


def test_unknown_genotype_labels_are_refused():
    with pytest.raises(ValueError, match="not the genotypes"):
        aw.tables.hardy_weinberg_test({"pink": 50, "red": 30, "white": 20})


@pytest.mark.parametrize(
    ("source", "description"),
    [
        ("who,e1,e2,e3\nann,1,0,1\nbo,1,1,0\ncy,0,1,1\ndi,1,0,0\n", "7 nodes, 7 edges, undirected"),
        ("a b c d\nb c\nc d\nd e\n", "5 nodes, 6 edges, undirected"),
        ("source,target,weight\na,b,1\nb,a,4\nb,c,2\nc,b,3\n", "3 nodes, 4 edges, directed"),
        ("Source,Target,Type\na,b,Directed\nb,c,Directed\n", "3 nodes, 2 edges, directed"),
        (
            "Source,Target,Type\na,b,Undirected\nb,a,Undirected\nb,c,Undirected",
            "3 nodes, 2 edges, undirected",
        ),
        ("0 1 {}\n1 2 {}\n", "3 nodes, 2 edges, undirected"),
        ("0 1 {'weight': 4}\n1 2 {'weight': 2}\n", "3 nodes, 2 edges, undirected"),
        (pd.DataFrame({"from": [1, 2], "to": [2, 3]}), "3 nodes, 2 edges, undirected"),
        (np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]), "3 nodes, 3 edges, directed"),
    ],
)
def test_network_keeps_its_edges(source, description):
    assert io.read_network(source).provenance.description == description


@pytest.mark.parametrize(
    ("text", "answer", "edge_count"),
    [
        ("i,j,time\n1,2,0\n2,3,0\n3,4,20\n1,3,40\n", {"columns": ("i", "j")}, 4),
        ("from,to\nAda,Bo\nBO,Ada\nAda,Cy", {"spelling": "keep"}, 3),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected", {"directed": False}, 2),
        ("1,2,3\n2,4,5\n3,5,6", {"layout": "edges"}, 3),
    ],
)
def test_ambiguous_network_asks(text, answer, edge_count):
    assert read_after_question(io.read_network, text, **answer).number_of_edges() == edge_count


@pytest.mark.parametrize(
    ("text", "cause"),
    [("*Vertices 2\n*Edges\n1 2\n", "Pajek"), ("Id,Label\n1,a\n2,b\n", "table of nodes")],
)
def test_other_network_files_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        io.read_network(text)


def test_dropped_data_show_in_displays_and_results():
    table = io.read_table("r,a,b,Total\nu,12,5,17\nv,7,21,28\n")
    assert str(table.provenance) == "2 × 2, 45 cases; left out as totals: column Total"
    for result in (table, aw.tables.exact_test(table), aw.tables.independence_test(table)):
        assert "left out as totals: column Total" in repr(result)
    genotypes = {"AA": 3, "AG": 5, "GG": 2, "./.": 4}
    for compute in (aw.tables.hardy_weinberg_test, aw.tables.fit_hardy_weinberg):
        assert "missing calls: './.' (4)" in repr(compute(genotypes))
    values = io.read_samples("x\n1\nNA\n2\n4\n9\n11\n12.5\n", missing="drop")
    assert get_provenance(values).notes == ("left out as incomplete: line 3",)
    assert "incomplete: line 3" in repr(aw.mixtures.fit_moments(values))
    graph = io.read_network("from,to\na,b\na,b\nb,c\nc,d\nd,e", repeats="once")
    assert "merged: repeated edges" in repr(aw.networks.exact_test(graph, rng=0))
