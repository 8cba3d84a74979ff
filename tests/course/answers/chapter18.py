ANSWERS = {
    "18.1": ([], {4: "three different"}),
    "18.2": (["ggca"], {"CCAT": "K81 gives", "AAGC": "No symmetry"}),
    "18.3": ([], {84: "root", 86: "too small"}),
    "18.4": ([(0.92, 0.0001, 0.04, 0.0399)], {(0.91, 0.03, 0.03, 0.03): "is embeddable"}),
    "18.5": (["gmm", "general Markov"], {"JC69": "above the best"}),
}
