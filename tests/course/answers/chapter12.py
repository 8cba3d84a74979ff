import algstat_widgets as aw

ANSWERS = {
    "12.1": (
        ["D <-- B <-- A; D <- C -> B", "A → B ← C → D ← B"],
        {"A --> B <-- C --- D; B --> D": "is forced", "A --> C --> B": "should not be joined"},
    ),
    "12.2": ([0.2121], {0.045: "root", 0.215: "Almost", 0.2127: "Almost"}),
    "12.3": (
        [[("B", "C"), ("B", "A"), ("C", "A"), ("B", "D"), ("C", "D")]],
        {
            "D <-- B --> A <-- C --> D": "should be joined",
            "D <-- B --> A <-- C --> D; C --> B": "order",
        },
    ),
    "12.4": (
        [["C", "A", "B", "D"], "B, A, C, D", "c < a < b < d", "B → A → C → D"],
        {"ABCD": "start with A", "BCAD": "5 edges", "BAC": "once", frozenset("BACD"): "no order"},
    ),
    "12.5": (
        ["LiNGAM", aw.causal.lingam, "DirectLiNGAM"],
        {"PC": "same independences", "equal_variances": "units", "equal variances": "units"},
    ),
}
