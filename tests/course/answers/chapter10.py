ANSWERS = {
    "10.1": (
        [{"D", "A"}, "A, D", "{a, d}", "A and D", ["AD"]],
        {"B": "without it", "A": "E --> D --> B --> C is still open", "D": "still open"},
    ),
    "10.2": (
        [
            "E -> D <- C -> B -> A",
            "A ← B → C → D ← E",
            "a <- b -> c -> d <- e",
            ["B --> A", "B --> C --> D", "E --> D"],
        ],
        {
            "A --> B --> C --> D <-- E": "same DAG",
            "A --> B <-- C --> D <-- E": "A → B ← C is a new",
            "A --> B --> C --> D --> E": "must stay",
            "B --> A; C --> D <-- E": "B and C should be joined",
        },
    ),
    "10.3": (
        ["E <-- B --- A --- C --> D --> E; D <-- B", "A – B → D → E, A - C → D, B → E"],
        {
            "A --> B --> D --> E; A --- C --> D; B --> E": "both ways",
            "A --- B --- D --> E; A --- C --> D; B --> E": "unshielded collider",
            "A --- B --> D --> E; A --- C --> D; B --- E": "is forced",
        },
    ),
    "10.4": (["10"], {18: "acyclic", 24: "too large"}),
    "10.5": (
        ["A --> C <-- B; C --> D; A --> D", "A→C←B; A→D←B"],
        {"A --> B --> C --> D; A --> D": "has 3 members", "A --> B <-- C": "not four"},
    ),
}
