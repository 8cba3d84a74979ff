ANSWERS = {
    "13.1": (["45%", "9/20"], {0.66: "seeing", 0.451: "Almost"}),
    "13.2": (
        [["M", "A"], "{A, M}", "ma"],
        {"M": "is open", "A": "is open", "B": "not measured", "X": "Leave out"},
    ),
    "13.3": ([0.0], {0.4: "another DAG"}),
    "13.4": (
        ["B --- A; E <-- C <-- B; C --> D"],
        {"A <-- B --> C --> D; C --> E": "stays open", "A --- B --- C --> D; C --> E": "shows"},
    ),
    "13.5": (
        [["F", "D", "B"], "b, d, f", [("B",), ("D",), ("F",)]],
        {"D": "stay open", "ACEG": "3 targets", "Z": "Unknown node", "BDG": "stay open"},
    ),
    "13.6": (["4/5"], {1: "direct effect", 0.75: "too small"}),
}
