ANSWERS = {
    "17.1": ([(64, 16, 4)], {(16, 64, 16): "one hidden base", (16, 16, 4): "both sides"}),
    "17.2": (["1/5"], {0.04: "square root"}),
    "17.3": ([], {4: "bound is 16"}),
    "17.4": (["(d,c,(e,(b,a)));"], {"((a,b),c,(d,e));": "ae from cd", "(a,b,(c,d));": "a to e"}),
    "17.5": (
        [
            ("Scas", "Sbay", "Skud", "Smik"),
            {"Smik", "Skud", "Sbay", "Scas"},
            "Smik, Skud, Sbay, Scas",
        ],
        {("Scer", "Spar", "Sklu", "Calb"): "gets that one right"},
    ),
}
