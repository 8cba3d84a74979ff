ANSWERS = {
    "14.1": (
        ["C <-> B; A -> B -> C", "A → B → C, B ↔ C"],
        {"A --> B --> C": "missing", "A --> B --> C; A --> C": "No path"},
    ),
    "14.2": (
        ["C <-- A --> B --> C"],
        {"A --> B --> C": "should be joined", "A --> B <-> C; A --> C": "B is an ancestor of C"},
    ),
    "14.3": (
        ["A o-> C <-o B; C --> D --> E", "A o→ C ←o B; C → D → E"],
        {"A --> C <-- B; C --> D --> E": "differs", "A o-> C <-o B; C o-> D --> E": "new collider"},
    ),
    "14.4": (["11/10"], {0.5: "larger", 1.101: "Almost"}),
    "14.5": (
        ["M<->X", "X ↔ M"],
        {"Z --> M": "adjust", "Y <-> Z": "back door", "X --> Y": "three edges"},
    ),
}
