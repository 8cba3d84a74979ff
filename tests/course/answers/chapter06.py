import networkx as nx

RING = tuple(nx.cycle_graph(6).edges)

ANSWERS = {
    "6.1": (
        [
            nx.disjoint_union(*[nx.cycle_graph(3)] * 2),
            [{"a", "b"}, {"b", "c"}, {"a", "c"}, {"d", "e"}, {"e", "f"}, {"d", "f"}],
            "1–2–3–1; 4–5–6–4",
        ],
        {RING: "ring again", RING[:3]: "degrees are"},
    ),
    "6.2": ([0.143, "10/70", 0.14], {0.5: "many rings", "1/6": "too large", 0.141: "Almost"}),
    "6.3": (
        [
            [(1, 2), (1, 3), (1, 4), (1, 5), (2, 3), (2, 4), (2, 5)],
            [(100, 200), (100, 300), (100, 400), (100, 500), (200, 300)],
        ],
        {
            tuple(nx.cycle_graph(5).edges): "can be swapped",
            ((1, 2), (1, 3), (1, 4), (1, 5)): "5 to 8",
        },
    ),
    "6.4": (
        [[(7, 5), (5, 6), (6, 7)], "1→2, 2→3, 3→1", "a -> b -> c -> a"],
        {((1, 2), (3, 4)): "swap their heads", ((1, 2),): "No other", "1→2, 2→3, 1→3": "No other"},
    ),
    "6.5": (
        ["Triangles", ["triangles"], '"triangles"'],
        {"pearson": "only on the edge count", ("triangles", "pearson"): "one of"},
    ),
}
