"""Interpret a `Sheet` as a network: an edge list, an adjacency list, or a matrix."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from ..core.formatting import format_count, format_list
from ..core.types import Array
from . import patterns
from .columns import Column, find_duplicate_rows, list_true_flags
from .labels import match_names, merge_spellings
from .numerals import is_number, parse_number
from .provenance import DIRECTION_LABELS, Provenance, build_ambiguity_error
from .sheet import Sheet

LAYOUTS = {
    "edges": "One row for each edge",
    "matrix": "An adjacency matrix",
    "adjacency": "Each row lists a node and its neighbours",
    "bipartite": "A matrix whose rows and columns are different nodes",
}
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")
_TYPE_HEADER = re.compile("type", re.IGNORECASE)
_EDGE_TYPE = re.compile(r"(?:un)?directed|mutual|", re.IGNORECASE)


class NetworkOptions(NamedTuple):
    """The arguments of `read_network` that control how cells are interpreted."""

    layout: str | None
    directed: bool | None
    header: bool | None
    columns: Sequence[str] | None
    repeats: str
    spelling: str | None


def convert_node_labels(labels: Sequence[Hashable]) -> list[Hashable]:
    """Return integers if all labels are written as such. "007" stays text."""
    texts = list(map(str, labels))
    return [*map(int, texts)] if all(map(_INTEGER.fullmatch, texts)) else list(labels)


def attach_provenance(graph: nx.Graph, notes: Sequence[str]) -> nx.Graph:
    """Set `graph.provenance` from its size and `notes`, and return the graph."""
    sizes = f"{format_count(len(graph), 'node')}, {format_count(graph.size(), 'edge')}"
    graph.provenance = Provenance(
        f"{sizes}, {DIRECTION_LABELS[graph.is_directed()].lower()}", (*notes,)
    )
    return graph


def _find_column_by_header(sheet: Sheet, pattern: re.Pattern[str]) -> list[Column]:
    return [column for column in sheet.columns if pattern.fullmatch(str(column.header))][:1]


def _find_label_column(sheet: Sheet) -> Column | None:
    """Return the column that lists the same nodes as the headers of the numeric columns."""
    for column in (sheet.columns[0], sheet.columns[-1]):
        if len(column.factors[1]) <= 2 * len(sheet.columns) and not is_number(column.header):
            labels = [str(level) for level in column.factors[1]]
            headers = [str(c.header) for c in sheet.columns if c is not column and c.is_numeric]
            shared = set(match_names(headers, labels)) & set(labels)
            has_entries = any(c.is_numeric and not c.is_empty for c in sheet.columns)
            if has_entries and 2 * len(shared) > max(len(labels), 2 * (column.header != "")):
                return column
    return None


def _parse_matrix(columns: Sequence[Column], strict: bool = True) -> Array:
    return np.nan_to_num(np.column_stack([c.parse_numbers(strict=strict) for c in columns]))


def _list_layouts(sheet: Sheet) -> list[str]:
    """Return the layouts that the cells make plausible."""
    first, *rest = columns = sheet.columns
    if _find_label_column(sheet):
        return ["matrix"]
    has_endpoints = _find_column_by_header(sheet, patterns.SOURCE) and _find_column_by_header(
        sheet, patterns.TARGET
    )
    if not has_endpoints and [column.name.lower() for column in columns[:2]] == ["id", "label"]:
        raise ValueError("This is a table of nodes. Read the edges, and pass it as nodes=.")
    if has_endpoints or not rest or not sheet.row_count:
        return ["edges"]
    numeric = [column for column in columns if column.is_numeric and not column.is_empty]
    has_header = any(column.header != "" and not is_number(column.header) for column in numeric)
    if not has_header and len(rest) > 1 and first.header != "":
        is_ragged = rest[-1].header == "" or "" in rest[-1].factors[1]
        extra = {cell for column in rest[1:] for cell in [column.header, *column.factors[1]]}
        endpoints = {cell for column in columns[:2] for cell in [column.header, *column.factors[1]]}
        are_words = not any(column.is_numeric for column in columns if not column.is_empty)
        has_neighbours = (are_words or is_ragged) and (endpoints & extra) - {""}
        if first.is_unique and (has_neighbours or rest[-1].header == ""):
            return list_true_flags(adjacency=True, edges=len(rest) < 3 or not is_ragged)
    if not all(column.is_numeric for column in rest):
        return ["edges"]
    size, is_small = len(columns), len(columns) <= 3
    is_indexed = first.header == "" and any(column.header != "" for column in rest)
    if first.is_numeric and sheet.row_count in (size - 1, size) and not is_indexed:
        values = _parse_matrix(columns, strict=False)
        if len(values) < size and sheet.header_line and not has_header:
            values = np.vstack([[np.nan_to_num(parse_number(c.header)) for c in columns], values])
        if len(values) == size:
            has_loops = (values[:, 0] == values[:, 1]).any() or not values[:, 2:3].all()
            is_matrix = not values.diagonal().any() or (size > 2 and (values == values.T).all())
            is_matrix |= not is_small or np.isin(values, (0, 1)).all()
            if is_matrix:
                return list_true_flags(matrix=True, edges=is_small and not has_loops)
    if len(rest) > 1 and first.is_unique and (has_header or is_indexed or not first.is_numeric):
        values = _parse_matrix(rest, strict=False)
        is_square = len(values) == len(rest) and not values.diagonal().any()
        is_binary = np.isin(values, (0, 1)).all()
        if is_binary or is_square or not first.is_numeric or first.header == "" or not is_small:
            return list_true_flags(matrix=is_square, bipartite=True, edges=not is_binary)
    return ["edges"]


def _get_unique_row_names(column: Column) -> list[str]:
    if (invalid := column.match_cells(patterns.EMPTY) | find_duplicate_rows([column])).any():
        raise ValueError(f"{column.describe_cell(invalid)}, but each row needs its own name.")
    return [str(column.factors[1][code]) for code in column.factors[0]]


def _build_graph(
    nodes: list[Hashable], endpoints: Array, weights: Array | None, graph_type: type[nx.Graph]
) -> nx.Graph:
    graph = nx.empty_graph(nodes, graph_type)
    sources, targets = np.fromiter(nodes, object, len(nodes))[endpoints.T].tolist()
    if weights is None:
        graph.add_edges_from(zip(sources, targets, strict=True))
    else:
        are_integers = ((weights % 1 == 0) & (abs(weights) < 2**53)).all()
        values = (weights.astype(int) if are_integers else weights).tolist()
        graph.add_weighted_edges_from(zip(sources, targets, values, strict=True))
    return graph


def _interpret_matrix(
    sheet: Sheet, is_bipartite: bool, directed: bool | None, header: bool | None
) -> nx.Graph:
    # Step 1: find the header and the column of row labels.
    first, label = sheet.columns[0], None if is_bipartite else _find_label_column(sheet)
    is_square = sheet.row_count == len(sheet.columns) - 1
    if header is None:
        corner = first.header
        header = (
            bool(label)
            or not is_square
            or any(c.header != "" and not is_number(c.header) for c in sheet.columns)
            or (corner == "" and first.is_unique and not first.is_empty and len(sheet.columns) > 2)
        )
    sheet.set_header(header)
    if is_bipartite or (not label and header and (is_square or not first.is_numeric)):
        label = sheet.columns[0]
    # Step 2: parse the entries, without a row or a column of totals.
    columns = [column for column in sheet.columns if column is not label and column.is_numeric]
    attributes = [column for column in sheet.columns if column not in [label, *columns]]
    headers = [str(column.header) if header else str(i) for i, column in enumerate(columns)]
    names = _get_unique_row_names(label) if label else headers
    values = _parse_matrix(columns or [first])
    for axis, labels in enumerate([names, headers] if label else []):
        parts = np.moveaxis(values, axis, 0)
        if patterns.TOTAL.fullmatch(labels[-1]) and np.allclose(parts[:-1].sum(axis=0), parts[-1]):
            values = np.delete(values, -1, axis)
            sheet.notes.append(f"left out as totals: {('row', 'column')[axis]} {labels.pop()}")
    # Step 3: match the columns to the rows, and resolve the direction.
    if is_bipartite:
        if shared := set(names) & set(headers):
            raise ValueError(f"{min(shared)!r} names both a row and a column of a two-mode matrix.")
        nodes = convert_node_labels(names + headers)
        endpoints = np.argwhere(values) + np.array([0, len(names)])
    else:
        headers = match_names(headers, names)
        if (unmatched := set(names) ^ set(headers)) and set(names) & set(headers):
            name = min(unmatched, key=lambda name: (name not in names, name))
            raise ValueError(f"{name!r} must name both a row and a column of the matrix.")
        if len(values) != values.shape[1]:
            raise ValueError(f"The matrix has {len(values)} rows but {values.shape[1]} columns.")
        values = values if unmatched else values[:, pd.Index(headers).get_indexer(names)]
        is_symmetric = np.array_equal(values, values.T)
        is_triangular = not (np.tril(values, -1).any() and np.triu(values, 1).any())
        if directed is None and is_triangular and not is_symmetric:
            question = "Only half of the matrix is filled in."
            raise build_ambiguity_error(question, "directed", DIRECTION_LABELS)
        directed = not is_symmetric if directed is None else directed
        if not directed and not is_symmetric:
            values = np.where(values * values.T == 0, values + values.T, np.fmax(values, values.T))
            sheet.notes += ["merged both directions of each pair"] * (not is_triangular)
        nodes, endpoints = convert_node_labels(names), np.argwhere(values)
    # Step 4: build the graph.
    weights = None if np.isin(values, (0, 1)).all() else values[values != 0]
    graph = _build_graph(nodes, endpoints, weights, nx.DiGraph if directed else nx.Graph)
    for index, node in enumerate(nodes if is_bipartite else []):
        graph.nodes[node]["bipartite"] = int(index >= len(names))
    _set_node_attributes(graph, nodes[: len(names)], attributes)
    return graph


def _infer_edge_header(sheet: Sheet) -> bool:
    endpoints = sheet.columns[sheet.columns[0].header == "" :][:2]
    headers = [str(column.header) for column in endpoints]
    known = (patterns.SOURCE, patterns.TARGET, patterns.NODE)
    is_known = sum(any(p.fullmatch(str(c.header)) for p in known) for c in sheet.columns) > 1
    recurs = any(end.header in column.factors[1] for end in endpoints for column in endpoints)
    is_named = any(
        c.is_numeric and not c.is_empty and c.header != "" and not is_number(c.header)
        for c in sheet.columns[len(endpoints) if any(map(is_number, headers)) or recurs else 0 :]
    )
    if is_named or sheet.columns[0].header == "" or (is_known and not recurs):
        return True
    is_unlike = any(is_number(column.header) and not column.is_numeric for column in endpoints)
    has_numbers = any(is_number(column.header) for column in sheet.columns) and not is_unlike
    if not is_known and (recurs or has_numbers or not sheet.row_count or "" in headers):
        return False
    raise sheet.build_header_error("an edge")


def _select_edge_columns(sheet: Sheet, has_header: bool) -> list[Column]:
    """Return the source, the target and perhaps the weight."""
    if len(sheet.columns) > 2 and sheet.columns[0].header == "" != sheet.columns[1].header:
        sheet.drop_columns(sheet.columns[:1], "row numbers")
    endpoints = _find_column_by_header(sheet, patterns.SOURCE) + _find_column_by_header(
        sheet, patterns.TARGET
    )
    weight = _find_column_by_header(sheet, patterns.WEIGHT)
    if len(endpoints) < 2:
        endpoints = [column for column in sheet.columns if column not in weight][:2]
        third = [c for c in sheet.columns[2:3] if c.is_numeric and not (weight or c.is_empty)]
        if third and not (third[0].parse_numbers(strict=False) == 0).any():
            weight = third
            sheet.notes += [f"read as weights: {third[0].name}"] * has_header
        elif third:
            names = tuple(column.name for column in sheet.columns[:3])
            choices = {names[:2]: "Every row is an edge", names: "Weights, where 0 is no edge"}
            question = f"Column {names[2]!r} has zeros, and may or may not hold weights."
            raise build_ambiguity_error(question, "columns", choices)
    return endpoints + weight if len(endpoints) == 2 else endpoints


def _get_declared_direction(sheet: Sheet) -> bool | None:
    for column in _find_column_by_header(sheet, _TYPE_HEADER):  # as Gephi writes it
        types = {str(level).lower() for level in column.factors[1]} - {""}
        if types and all(map(_EDGE_TYPE.fullmatch, types)):
            if "directed" in types and len(types) > 1:
                question = f"Column {column.name!r} has both directed and undirected edges."
                raise build_ambiguity_error(question, "directed", DIRECTION_LABELS)
            return "directed" in types
    return None


def _index_nodes(
    sheet: Sheet, selected: list[Column], spelling: str | None
) -> tuple[list[Hashable], Array]:
    """Return the nodes in the order of first mention, and each cell's node index, −1 if empty."""
    if "" in selected[0].factors[1]:
        raise ValueError(f"{selected[0].describe_cell(selected[0].match_cells(patterns.EMPTY))}.")
    offsets = np.cumsum([0, *(len(column.factors[1]) for column in selected)])
    codes = np.column_stack([column.factors[0] for column in selected]) + offsets[:-1]
    levels = [level for column in selected for level in column.factors[1]]
    rows = selected[0].rows.repeat(len(selected))
    mentions = replace(
        selected[0], values=codes.ravel(), levels=levels, rows=rows, declared_type=None
    )
    levels = [*map(str, levels)] if sheet.header_line else levels
    mentions = mentions.replace_levels(levels).select_rows(slice(None))
    codes, labels = merge_spellings(mentions, spelling, sheet.notes).factors
    is_node = np.array([label != "" for label in labels])
    codes = np.where(is_node, is_node.cumsum() - 1, -1)[codes].reshape(-1, len(selected))
    nodes = convert_node_labels([label for label in labels if label != ""])
    return nodes, codes


def _merge_edges(
    nodes: list[Hashable],
    endpoints: Array,
    weights: Array | None,
    rows: pd.Index,
    directed: bool | None,
    repeats: str | None,
    notes: list[str],
) -> nx.Graph:
    """Resolve the direction and the repeated edges, and return the graph."""
    arcs, reverses = endpoints @ [len(nodes), 1], endpoints @ [1, len(nodes)]
    is_mutual = pd.Index(reverses).isin(arcs) & (arcs != reverses)
    if (is_repeat := pd.Index(arcs).duplicated()).any() and repeats not in ("once", "keep"):
        choices = {"once": "Count it once", "keep": "Keep each, in a multigraph"}
        question = f"{rows.name} {rows[is_repeat.argmax()]} repeats an earlier edge."
        raise build_ambiguity_error(question, "repeats", choices)
    if directed is None and is_mutual.any():
        if not is_mutual[arcs != reverses].all():
            location = f"{rows.name.lower()} {rows[is_mutual.argmax()]}"
            question = (
                f"The edge in {location} is also listed the other way round, but not all are."
            )
            raise build_ambiguity_error(question, "directed", DIRECTION_LABELS)
        directed = weights is not None and not np.array_equal(
            weights[np.lexsort((weights, arcs))], weights[np.lexsort((weights, reverses))]
        )
    if repeats != "keep":
        merges = {"repeated edges": is_repeat, "both directions": is_mutual & (not directed)}
        if merged := [name for name, flags in merges.items() if flags.any()]:
            rule = ", keeping the larger weight" * (weights is not None)
            notes.append(f"merged: {format_list(merged)}{rule}")
            if weights is not None:
                pairs = arcs if directed else np.minimum(arcs, reverses)
                weights = pd.Series(weights).groupby(pairs).transform("max").to_numpy()
    graph_types = (nx.MultiGraph, nx.MultiDiGraph) if repeats == "keep" else (nx.Graph, nx.DiGraph)
    return _build_graph(nodes, endpoints, weights, graph_types[bool(directed)])


def _interpret_edges(sheet: Sheet, is_adjacency_list: bool, options: NetworkOptions) -> nx.Graph:
    _, directed, header, columns, repeats, spelling = options
    # Step 1: find the header, the direction and the columns of nodes.
    if header is None and columns:
        header = not all(re.fullmatch(r"X\d", str(name)) for name in columns) or None
    header = not is_adjacency_list and _infer_edge_header(sheet) if header is None else header
    if not header and sheet.title_row and sheet.title_row[0].count(" ") < 2:
        offsets = {0: "A node without edges", (sheet.header_line or 1) - 1: "A title"}
        raise build_ambiguity_error(f"{sheet.title_row[0]!r} stands alone.", "skip_rows", offsets)
    sheet.set_header(header)
    directed = _get_declared_direction(sheet) if directed is None else directed
    if is_adjacency_list:
        selected = sheet.columns
    else:
        selected = sheet.find_columns(columns) if columns else _select_edge_columns(sheet, header)
        if len(selected) < 2 or selected[1].is_empty:
            raise ValueError("An edge has two ends, but there is only one column of nodes.")
        types = _find_column_by_header(sheet, _TYPE_HEADER)
        unused = [c for c in sheet.columns if c not in selected + types and not c.is_empty]
        sheet.drop_columns(unused * (not columns), "neither ends nor weights")
        sheet.columns = selected
        name, partner = selected[0].get_cell(-1), selected[1].get_cell(-1)
        is_total = patterns.TOTAL.fullmatch(str(name)) and name not in selected[1].factors[1]
        if is_total and partner == "" and selected[2:] and selected[2].get_cell(-1) != "":
            sheet.drop_total_row()
        selected = sheet.columns[:2]
    # Step 2: list the edges as pairs of node indices, with their weights.
    nodes, codes = _index_nodes(sheet, selected, spelling)
    row_indices, neighbours = np.nonzero(codes[:, 1:] >= 0)
    endpoints = np.column_stack([codes[row_indices, 0], codes[row_indices, neighbours + 1]])
    rows, weights = selected[0].rows[row_indices], None
    if not is_adjacency_list and len(sheet.columns) > 2:
        weights = sheet.columns[2].parse_numbers()
        if (absent := np.isnan(weights) & (codes[:, 1] >= 0)).any():
            raise ValueError(f"{sheet.columns[2].describe_cell(absent)}, and not a weight.")
        if (is_zero := weights[row_indices] == 0).any():
            sheet.notes.append(
                f"left out for their weight of 0: {format_count(is_zero.sum(), 'edge')}"
            )
        endpoints = endpoints[~is_zero]
        rows = rows[~is_zero]
        weights = weights[row_indices][~is_zero]
    return _merge_edges(nodes, endpoints, weights, rows, directed, repeats, sheet.notes)


def interpret_network(sheet: Sheet, options: NetworkOptions) -> nx.Graph:
    """Return the graph in `sheet`."""
    layout, columns, header = options.layout, options.columns, options.header
    layout, *others = [layout or "edges"] if layout or columns else _list_layouts(sheet)
    if others:
        choices = {name: LAYOUTS[name] for name in (layout, *others)}
        raise build_ambiguity_error("The cells fit more than one layout.", "layout", choices)
    if not sheet.header_line:
        header = True if layout != "matrix" else sheet.columns[-1].header != ""
    if layout in ("matrix", "bipartite"):
        return _interpret_matrix(sheet, layout == "bipartite", options.directed, header)
    return _interpret_edges(sheet, layout == "adjacency", options._replace(header=header))


def _set_node_attributes(graph: nx.Graph, nodes: list[Hashable], columns: list[Column]) -> None:
    graph.add_nodes_from(nodes)
    names = match_names((column.name for column in columns), ["group"])  # the models' default
    for name, column in zip(names, columns, strict=True):
        cells = np.array(column.factors[1], object)[column.factors[0]]
        values = {node: cell for node, cell in zip(nodes, cells, strict=False) if cell != ""}
        nx.set_node_attributes(graph, values, name)


def add_node_table(graph: nx.Graph, sheet: Sheet, spelling: str | None) -> None:
    """Add attributes from a table whose first column names the nodes."""
    known, first = {str(node): node for node in graph}, sheet.columns[0]
    is_group = len(sheet.columns) == 2 and sheet.columns[1].header in sheet.columns[1].factors[1]
    has_header = not sheet.header_line or not (is_group or str(first.header) in known)
    has_header |= any(c.name.lower() == "group" for c in sheet.columns)
    sheet.set_header(has_header)
    first, *columns = sheet.columns
    if len(columns) == 1 and not has_header:
        columns = [replace(columns[0], header="group")]
    names = match_names(labels := _get_unique_row_names(first), known)
    if respelled := [f"{a} into {b}" for a, b in zip(labels, names, strict=True) if a != b]:
        sheet.notes.append(f"merged: {format_list(respelled, 5)}")
    nodes = [known.get(n, new) for n, new in zip(names, convert_node_labels(names), strict=True)]
    columns = [c if c.is_unique else merge_spellings(c, spelling, sheet.notes) for c in columns]
    _set_node_attributes(graph, nodes, columns)
