import csv
import gzip
from io import BytesIO, StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import algstat_widgets as aw
from algstat_widgets import io
from algstat_widgets.core.errors import TooLarge

COUNTS = [[1200, 5], [7, 21]]
GRID = "Région,oui,non\nÉté,1200,5\nhiver,7,21\n"
TABLES = {
    "grid": GRID,
    "no corner": ",oui,non\nÉté,1200,5\nhiver,7,21",
    "typed with spaces": "      oui  non\nÉté   1200   5\nhiver    7  21\n",
    "semicolons": "Région;oui;non\nÉté;1.200;5\nhiver;7;21\n",
    "decimal commas": "Région;oui;non\nÉté;1200,0;5,0\nhiver;7,0;21,0\n",
    "thousands": 'Région,oui,non\nÉté,"1,200",5\nhiver,7,21\n',
    "title, gaps, note": "Survey, 2020\n\n" + GRID.replace("\nh", "\n,,\nh") + "\nSource: us\n",
    "margin": ";;;\n;Title;;\n;;oui;non\n;Été;1 200;5\n;hiver;7;21\n",
    "totals": "R\toui\tnon\tTotal\nÉté\t1200\t5\t1205\nhiver\t7\t21\t28\nTOTAL\t1207\t26\t1233",
    "fenced, with a remark": "```\nr,oui,non,note\nÉté,1200,5,ok\nhiver,7,21,ok\nSum,1207,26,\n```",
    "labels last": "oui,non,r\n1200,5,Été\n7,21,hiver",
    "unlabelled total": GRID + ",1207,26\n",
    "long": "a,b,Freq\nÉté,oui,1200\nÉté,non,5\nhiver,oui,7\nhiver,non,21\nTotal,,1233\n",
    "long, from R": '"","a","b","n"\n"1","Été","oui",1200\n"2","Été","non",5\n'
    '"3","hiver","oui",7\n"4","hiver","non",21\n',
    "units": "r,oui,non\n,(n),(n)\nÉté,1200,5\nhiver,7,21",
    "with percentages": "r\toui\tnon\nÉté\t1200 (99.6%)\t5 (0.4%)\nhiver\t7 (25%)\t21 (75%)",
    "three titles": "Survey\nSecond wave\nAll regions\n" + GRID,
    "SPSS": ",,Vote,,\n,,oui,non,Total\nR,Été,1200,5,1205\n,hiver,7,21,28\nTotal,,1207,26,1233",
    "markdown": "| r | oui | non |\n|---|--:|--:|\n| Été | 1200 | 5 |\n| hiver | 7 | 21 |\n",
    "a sentence below": "r oui non\nÉté 1200 5\nhiver 7 21\n\nCounted by us, in May 2020\n",
    "cases": "a,b\n"
    + "Été,oui\n" * 1200
    + "Été ,non\n" * 5
    + "hiver,oui\n" * 6
    + "Hiver,OUI.\n"
    + "hiver,non\n" * 21,
}
SAMPLES = {
    "column": "x\n1.5\n1.5\n-2.25\n",
    "one line": "1.5, 1.5, -2.25\n",
    "no header": "1.5\n1.5\n−2.25\n",
    "decimal commas": "body length\n1,5\n1,5\n-2,25\n",
    "title and mean": "Crabs\n\nid;x;site\n1;1,5;a\n2;1,5;b\n\n3;-2,25;a\nMean;0,25;\n",
    "units": "x,site\nmm,\n1.5,a\n1.5,a\n-2.25,b\n",
    "months": "when,x\n2020-01,1.5\n2020-02,1.5\n2020-03,-2.25\n",
    "brackets": "x\n1.5\n1.5\n(2.25)\n",
    "trailing minus": "x;site\n1,5;a\n1,5;a\n2,25-;b\n",
    "spaces and decimal commas": "id x\n1 1,5\n2 1,5\n3 -2,25\n",
}
BINS = {
    "two header rows": "Crabs,Seen\nx,count\n1.5,2\n-2.25,1\n",
    "decimal commas": "length;n\n1 to 2;2\n-2,5 to -2;1\n",
    "midpoints": "x,count\n1.5,2\n0,0\n-2.25,1\nTotal,3\n",
    "bounds": "lower,upper,n\n1,2,2\n-2.5,-2,1\n",
    "intervals": 'bin,freq\n1–2,2\n"(-2.5,-2]",1\n',
}
NETWORKS = {
    "edges": "source,target\nAda,Bo\nBo,Zoë\n",
    "no header": "# friends of mine\nAda Bo\nBo Zoë\n",
    "both ways": "Target;Source;Type\nAda;Bo;x\nBo;Ada;x\nBo;Zoë;x\nZoë;Bo;x\n",
    "matrix": ",Ada,Bo,Zoë\nAda,0,1,0\nBo,1,0,1\nZoë,0,1,0\n",
    "matrix, shuffled": "who;Zoë;Ada;Bo\nAda;;;1\nBo;1;1;\nZoë;;;1\n",
    "matrix, no row names": "Ada,Bo,Zoë\n0,1,0\n1,0,1\n0,1,0\n",
    "matrix, other spellings": "who,ADA,bo,Zoe.\nAda,0,1,0\nBo,1,0,1\nZoë,0,1,0\n",
    "matrix, labels last": "Ada,Bo,Zoë,who\n0,1,0,Ada\n1,0,1,Bo\n0,1,0,Zoë\n",
    "graphml": "\n".join(nx.generate_graphml(nx.path_graph(["Ada", "Bo", "Zoë"]))),
}


@pytest.mark.parametrize("spelling", TABLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_spelling_gives_the_same_table(spelling, encoding):
    table = io.read_table(BytesIO(TABLES[spelling].replace("\n", "\r\n").encode(encoding)))
    assert table.counts.tolist() == COUNTS
    assert table.levels == (("Été", "hiver"), ("oui", "non"))


@pytest.mark.parametrize("spelling", SAMPLES)
def test_every_spelling_gives_the_same_sample(spelling):
    assert io.read_samples(SAMPLES[spelling]).tolist() == [1.5, 1.5, -2.25]


@pytest.mark.parametrize("spelling", BINS)
def test_every_spelling_gives_the_same_bins(spelling):
    assert np.asarray(io.read_samples(BINS[spelling])).tolist() == [1.5, 1.5, -2.25]


@pytest.mark.parametrize("rows", ["1 200,5\n2 300,5", "1,200.5\n2,300.5", "1 200.5\n2 300.5"])
def test_thousands_in_one_column_are_not_two_columns(rows):
    assert io.read_samples(f"mass\n{rows}").tolist() == [1200.5, 2300.5]


def test_bins_stay_bins():
    bins = io.read_samples('bin,n\n"(0,10)",3e12\n"(10,20)",1e12')
    assert (bins.values.tolist(), bins.counts.sum(), bins.mean()) == ([5, 15], 4e12, 7.5)
    with pytest.raises(TooLarge):
        np.asarray(bins)


@pytest.mark.parametrize("delimiter", ["\t", ";", ",", ", ", "|"])
@pytest.mark.parametrize("title", ["", "Survey, 2020\n\n", "Table 1: friends; by name\n"])
def test_the_delimiter_is_found_among_other_punctuation(delimiter, title):
    def text(*rows):
        file = StringIO()
        csv.writer(file, delimiter=delimiter[0]).writerows(rows)
        return title + file.getvalue().replace(f'"{delimiter[0]}', f'"{delimiter}')

    names = ["Doe, K", "Cy O'Neil", "a;b", "Bo", "Al", "Di"]
    assert io.read_table(text(["who", "n"], *zip(names, range(6), strict=True))).levels == (
        tuple(names),
    )
    numbers = text(["x", "y"], ["1,5", "2,25"], ["3,5", "-4"])
    assert io.read_samples(numbers).values.tolist() == [[1.5, 2.25], [3.5, -4]]


@pytest.mark.parametrize(
    "header",
    [
        "Eye\\Hair,a,b",
        "Eye / Hair,a,b",
        ",Hair,\nEye,a,b",
        "Hair,a,b\nEye,,",
        "Ours\n,Hair\nEye,a,b",
    ],
)
def test_a_grid_may_name_both_axes(header):
    assert io.read_table(f"{header}\nu,1,2\nv,3,5").names == ("Eye", "Hair")


def test_rows_late_in_a_long_file_are_validated():
    def late(start, row, end):
        return BytesIO((start + row * 300_000 + end).encode("cp1252"))

    assert io.read_table(late("a\n", "u\n", "€é\n")).levels == (("u", "€é"),)
    assert io.read_samples(late("x;y\n", "1,5;2\n", "1 000,5;3")).x.sum() == 451_000.5
    with pytest.raises(ValueError, match="Line 300002 has no value"):
        io.read_samples(late("x\n", "1.5\n", "NA\n2\n"))


def build_workbook(**sheets):
    file = BytesIO()
    with pd.ExcelWriter(file) as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    file.seek(0)
    return file


def test_worksheets_of_notes_are_skipped():
    grid = [["", "a", "b"], ["u", "1.200", 5], ["v", 7, 21]]
    book = build_workbook(Sheet1=[["Counted by us in May"]], Data=grid, Codebook=[["u", "up"]])
    assert io.read_table(book).counts.tolist() == COUNTS


def test_groups_come_from_a_sheet_a_list_or_a_column():
    edges, nodes = [["from", "to"], ["Ada", "Bo"]], [["name", "Group"], ["ada", "x"], ["Bo", "y"]]
    for graph in [
        io.read_network(build_workbook(Nodes=nodes, Edges=edges)),
        io.read_network("from,to\nAda,Bo", nodes="Ada x\nBo y"),
        io.read_network(",Ada,Bo,group\nAda,0,1,x\nBo,1,0,y"),
    ]:
        assert dict(graph.nodes(data="group")) == {"Ada": "x", "Bo": "y"}


@pytest.mark.parametrize("spelling", NETWORKS)
def test_every_spelling_gives_the_same_network(spelling):
    graph = io.read_network(NETWORKS[spelling])
    assert not graph.is_directed()
    assert nx.utils.edges_equal(graph.edges, [("Ada", "Bo"), ("Bo", "Zoë")])


def test_paths_gzip_and_workbooks(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(GRID.encode()))
    table = aw.tables.as_table(tmp_path / "t.gz")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        table.to_pandas().to_excel(book, sheet_name="counts", startrow=2, startcol=1)
        pd.DataFrame({"x": [1.234, 2.345]}).to_excel(book, sheet_name="lengths")
    assert io.read_table(tmp_path / "t.xlsx", sheet="counts") == table
    assert io.read_samples(tmp_path / "t.xlsx", sheet="lengths").tolist() == [1.234, 2.345]
    with pytest.raises(ValueError, match=r"t\.xlsx: .* sheets counts, lengths"):
        io.read_table(tmp_path / "t.xlsx")


def test_labels_are_kept_as_typed():
    table = io.read_table("x,<b>,$x$\n=1+1,1,2\nNA,3,4\n007,5,1")
    assert table.levels == (("=1+1", "NA", "007"), ("<b>", "$x$"))
    assert io.read_table("g\nAA\naa\nAa\naa").levels == (("AA", "aa", "Aa"),)
    assert io.read_table("x,y,n\nALL,1,2\nAML,3,4").shape == (2, 2)


def test_tables_of_other_shapes():
    assert io.read_table("3 1\n2 5").counts.tolist() == [[3, 1], [2, 5]]
    for genotypes in ["MM,MN,NN\n298,489,213", "MM,298\nMN,489\nNN,213"]:
        assert io.read_table(genotypes).counts.tolist() == [298, 489, 213]
    assert io.read_table("m,yes\nf,no\nm,no\nm,yes").counts.tolist() == [[2, 1], [0, 1]]
    flat = io.read_table("a,b,yes,no\nx,u,1,2\n,v,3,4\ny,u,5,6\n,v,7,8\nTotal,,16,20")
    assert flat.counts.ravel().tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    titanic = aw.datasets.titanic()
    long = titanic.to_pandas().to_csv()
    assert io.read_table(long) == titanic
    assert io.read_table(long, columns=["Sex", "Class"]) == titanic.margin("Sex", "Class")


def test_weights_directions_and_attributes():
    graph = io.read_network("1,2,0.5\n2,3,2\n", directed=True, nodes="id,group\n1,a\n4,b")
    assert list(graph.edges(data="weight")) == [(1, 2, 0.5), (2, 3, 2)]
    assert dict(graph.nodes(data="group")) == {1: "a", 2: None, 3: None, 4: "b"}
    assert list(io.read_network("0 1 0\n0 0 1\n1 0 0").edges) == [(0, 1), (1, 2), (2, 0)]


@pytest.mark.parametrize(
    ("reader", "content", "cause", "remedy"),
    [
        ("table", GRID + "Total,1207,27", "Line 4 is called a total", {"totals": True}),
        ("table", GRID + "Yhteensä,1207,26", "Line 4 is the sum", {"totals": True}),
        ("table", "dose,1,2,3\na,5,6,7\nb,1,1,1", "Line 1 may hold counts", {"header": True}),
        ("table", "dose,a,b\n1,5,6\n2,7,1", "counts or categories", {"layout": "grid"}),
        ("table", GRID + "Été,1,1", "Line 4 has 'Été' in column 'Région' again", None),
        ("table", GRID + "x,1O,1", "Line 4 has '1O' in column 'oui'", None),
        ("table", GRID + "x,,1", "Line 4 has no value in column 'oui'", None),
        ("table", GRID + "x,-1,1", "Line 4 has '-1'", None),
        ("table", GRID + "x,1,1,1", "Line 4 .* more cells", None),
        ("table", "x,a,a\nu,1,2\nv,3,4", "header has two columns 'a'", None),
        ("table", "a,n\nMale,3\nmale,1", "Line 3 has 'male' .* 'Male'", None),
        ("table", "```\nx,5,7\ny,14,9\nz,2,6\n```", "Line 2 may hold counts", {"header": True}),
        ("samples", "x\n1,234\n2,345\n987", "decimals or thousands", {"decimal": "."}),
        ("samples", "x,y\n<LOD,<LOD\n1,2.5\n3,4", "Line 2 has '<LOD'", None),
        ("samples", "T\n\nx;y\n" + "1;2\n" * 250 + "1;2;3", "2 fields in line 254", None),
        ("samples", 'T\n\nx;y\n1;2\n1;2\n3;"4\n5;6', "never closed, starting at line 6", None),
        ("samples", "x\ninf\n2\n3", "Line 2 has inf", None),
        ("samples", "length, mm\n4,2\n5,1", "one number or two", {"decimal": ","}),
        ("samples", "age,n\n0-,3\n10-,4", "Line 2 .* needs two ends", None),
        ("network", "source,weight\na,1\nb,2", "two ends", None),
        ("table", "a,b\nu,x\nNA,y\nv,y", "Line 3 has 'NA'", {"missing": "drop"}),
        ("table", "\n\n", "empty", None),
        ("samples", "x\n1O\n2\n3", "Line 2 has '1O'", None),
        ("samples", "x\nNA\n2\n3", "Line 2 has no value", {"missing": "drop"}),
        ("samples", "1,5\n2,5\n", "one number or two", {"decimal": ","}),
        ("samples", "x;y\n1.234;1\n987;2\n", "Line 2 has '1.234'", {"decimal": ","}),
        ("samples", "x;y\n1,5;1\n2.5;2\n", "Line 3 .* another decimal mark", None),
        ("samples", "x,y\n1,2\n\n3,NA\n4,5", "Line 4 has no value", {"missing": "drop"}),
        ("samples", "x\n10\n20\n5\n7\n42", "Line 6 is the sum", {"totals": True}),
        ("network", "from,to\na,b\nb,a\nb,c", "line 2 is also listed", {"directed": True}),
        ("network", "from,to\na,b\na,b", "Line 3 repeats", {"repeats": "once"}),
        ("network", "x,y\na,b\nb,c", "Line 1 may hold an edge", {"header": True}),
        ("network", ",a,b,c\na,0,1,1\nb,1,0,1\nd,1,1,0", "'d' must name both", None),
    ],
)
def test_errors_name_the_line_and_the_cause(reader, content, cause, remedy):
    read = getattr(io, f"read_{reader}")
    with pytest.raises(ValueError, match=cause):
        read(content)
    if remedy:
        assert read(content, **remedy) is not None
