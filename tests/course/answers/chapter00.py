ANSWERS = {
    "0.1": (
        ["1/2", "50%", "½", " 0.50 ", 0.5 + 0j, [0.5]],
        {0.25: "homozygote", 0.9: "too large", 0.497: "Almost", "0,5": "one number"},
    ),
}
