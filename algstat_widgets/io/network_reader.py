"""The reader of networks, a separate module because it imports networkx."""

import re
from collections.abc import Sequence
from contextlib import nullcontext

import networkx as nx

from ..data import network_layouts as layouts
from ..data.conversion import IN_MEMORY_TYPES, convert_to_sheet
from ..data.labels import SPELLINGS
from ..data.patterns import NODE_SHEET
from ..data.provenance import get_input_notes
from .graphml import is_graphml, parse_graphml
from .readers import Input, ParserOptions, parse_content, validate_options
from .spreadsheet.workbook import SIGNATURES, load_worksheets, read_worksheet, select_worksheet
from .text import as_utf8, open_source

_OTHER_FORMAT = re.compile(
    rb"(?im)^\s*(?:(?P<Pajek>\*vertices\s)|(?P<GEXF>(?:<\?xml[^>]*>\s*)?<gexf)|(?P<GML>graph\s*\[)|(?P<GDF>nodedef>)"
    rb"|(?P<DOT>(?:strict )?(?:di)?graph\b[^\n,;]*\s*\{)|(?P<DL>dl\s+n\s*=)|(?P<XML><\?xml)"
    rb"|(?P<MatrixMarket>%%MatrixMarket)|(?P<LGL>\A# \S+\n(?:[^#\n].*\n)+# \S+\n)"
    rb"|(?P<LEDA>LEDA\.GRAPH)|(?P<JSON>\A\s*[\[{]\s*[\"{\[]))"
)
_NETWORKX_EDGE_DATA = re.compile(rb"(?m)[ \t,]\{\}$|\{'weight': ([^,}]+)\}$")


def read_network(
    source: Input,
    *,
    directed: bool | None = None,
    nodes: Input | None = None,
    layout: str | None = None,
    columns: Sequence[str] | None = None,
    repeats: str = "refuse",
    spelling: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
) -> nx.Graph:
    r"""Read a network from GraphML, or from edges or a matrix in any format of `read_table`.

    Options that default to None are inferred, and needed only where the input is ambiguous.

    Parameters
    ----------
    source : path, open file, str, DataFrame, Series, dict or ndarray
        The file, which may be gzipped, its text of several lines, or data in memory.
    directed : bool, optional
        Whether the edges are directed. It overrides what the file declares.
    nodes : path, open file, str or DataFrame, optional
        A table whose first column names the nodes, and whose others are their attributes.
        A workbook may hold it in a sheet called Nodes.
    layout : {"edges", "matrix", "adjacency", "bipartite"}, optional
        An edge list, an adjacency matrix, an adjacency list, or a biadjacency matrix.
    columns : sequence of str, optional
        The columns of an edge's source, its target and, optionally, its weight.
    repeats : {"refuse", "once", "keep"}, default "refuse"
        Whether a repeated edge is an error, counts once, or is kept in a multigraph.
    spelling : {"merge", "keep"}, optional
        Whether node names that differ only in case, width or a final period are merged.
    header : bool, optional
        Whether the first row holds names.
    delimiter : str, optional
        The ASCII character between cells.
    decimal : {".", ","}, optional
        The decimal mark.
    sheet : str, optional
        The name of the worksheet, if several hold data.
    skip_rows : int, optional
        The number of lines above the data. It turns off the detection of titles and units.

    Returns
    -------
    networkx.Graph
        The graph, digraph or multigraph. Its `provenance` says what was dropped or merged.

    Raises
    ------
    AmbiguousInputError
        If the cells have several interpretations. The error names the option to set.

    Examples
    --------
    >>> list(read_network("from,to\nAda,Bo\nBo,Cy").edges)
    [('Ada', 'Bo'), ('Bo', 'Cy')]
    """
    validate_options(
        layout=(layout, layouts.LAYOUTS),
        repeats=(repeats, ["refuse", "once", "keep"]),
        spelling=(spelling, SPELLINGS),
    )
    options = layouts.NetworkOptions(layout, directed, header, columns, repeats, spelling)
    node_tables = []
    with (
        nullcontext(b"") if isinstance(source, IN_MEMORY_TYPES) else open_source(source) as content
    ):
        if is_graphml(content):
            graph = parse_graphml(content, directed)
            notes = list(get_input_notes(graph))
            labels = layouts.convert_node_labels(list(graph))
            graph = nx.relabel_nodes(graph, dict(zip(graph, labels, strict=True)))
        else:
            if isinstance(source, IN_MEMORY_TYPES):
                cells = convert_to_sheet(source)
            elif content.startswith(SIGNATURES):
                sheets = load_worksheets(content)
                cells = read_worksheet(select_worksheet(sheets, sheet), decimal, header, skip_rows)
                names = filter(NODE_SHEET.fullmatch, sheets if len(sheets) > 1 else [])
                node_tables = [read_worksheet(sheets[name], None, None, None) for name in names]
            elif other := _OTHER_FORMAT.search(text := as_utf8(content), 0, 4096):
                raise ValueError(f"This is {other.lastgroup}. Save it as GraphML or an edge list.")
            else:
                text = _NETWORKX_EDGE_DATA.sub(rb"\1", text) if b"}" in text[:4096] else text
                cells = parse_content(
                    text, ParserOptions(None, delimiter, decimal, header, skip_rows)
                )
            graph, notes = layouts.interpret_network(cells, options), cells.notes
    if isinstance(nodes, IN_MEMORY_TYPES):
        node_tables.append(convert_to_sheet(nodes))
    elif nodes is not None:
        with open_source(nodes) as content:
            node_tables.append(parse_content(content, ParserOptions()))
    for table in node_tables:
        layouts.add_node_table(graph, table, spelling)
        notes += [f"{note} (node table)" for note in table.notes]
    return layouts.attach_provenance(graph, notes)
