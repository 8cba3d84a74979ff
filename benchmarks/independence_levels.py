"""Rejection rates of the default independence test, for each kind of column.

    python -m benchmarks.independence_levels [dataset_count]

The given variables are correlated, and x and y each depend on all of them. Under the alternative,
x and y also share a hidden cause. Each data set has ten columns to serve as x and y, so it gives 45
tests. The table has the percentage of p ≤ 0.05, with 0, 1, 2 and 3 given variables.
"""

import itertools
import sys

import numpy as np
import pandas as pd

from algstat_widgets.causal.learning.independence import as_test

ALPHA = 0.05
CASE_COUNTS = 100, 2000
GIVEN_COUNTS = range(4)
RESPONSE_COUNT = 10


def draw_continuous(rng, predictor):
    values = predictor + rng.normal(size=len(predictor))
    return values, values / 1.4


def draw_binary(rng, predictor, offset=0):
    values = 1.5 * predictor + rng.logistic(size=len(predictor)) > offset
    values[rng.choice(len(values), 3, replace=False)] = False, True, True  # never constant
    return values, 2.0 * values - 2 * values.mean()


def draw_nominal(rng, predictor):
    utilities = np.outer(predictor, [0, 1, -1, 0.5]) + rng.gumbel(size=(len(predictor), 4))
    codes = utilities.argmax(axis=1)
    return pd.Categorical(codes), np.array([-1, 1.2, -0.6, 0.4])[codes]


def draw_likert(rng, predictor):
    values = np.digitize(predictor + rng.normal(size=len(predictor)), [-1.5, -0.5, 0.4, 1.4]) + 1
    return values, (values - 3) / 1.3


def draw_count(rng, predictor):
    values = rng.poisson(np.exp(1 + 0.8 * predictor))
    return values, (np.log1p(values) - 1.3) / 0.8


def draw_overdispersed(rng, predictor):
    values = rng.poisson(np.exp(3 + predictor) * rng.gamma(3, 1 / 3, len(predictor)))
    return values, (np.log1p(values) - 3) / 1.2


def draw_censored(rng, predictor):
    """Other variables depend on the value before censoring."""
    values, influence = draw_continuous(rng, predictor)
    return values.clip(-0.5), influence


KINDS = {
    "continuous": draw_continuous,
    "binary": draw_binary,
    "rare binary": lambda rng, predictor: draw_binary(rng, predictor, 3.5),
    "nominal": draw_nominal,
    "Likert": draw_likert,
    "Poisson": draw_count,
    "overdispersed": draw_overdispersed,
    "censored": draw_censored,
}
DESIGNS = [
    *((kind, kind) for kind in KINDS),
    *((kind, "continuous") for kind in KINDS if kind != "continuous"),
    ("continuous", "nominal"),
    ("any", "any"),
]


def draw_column(rng, kind, predictor):
    """Return a column, and its influence on other variables, with variance near 1."""
    return KINDS[rng.choice(list(KINDS)) if kind == "any" else kind](rng, predictor)


def simulate_data(rng, design, case_count, given_count, dependence=0.0):
    """Return the given columns, then the responses; `design` holds (response kind, given kind)."""
    columns, predictor = {}, np.zeros(case_count)
    factor = 0.7 * rng.normal(size=case_count)
    for index in range(given_count):
        columns[index], influence = draw_column(rng, design[1], factor)
        predictor += influence / given_count**0.7
    predictor += dependence * rng.normal(size=case_count)
    for index in range(given_count, given_count + RESPONSE_COUNT):
        columns[index] = draw_column(rng, design[0], predictor)[0]
    return columns


def compute_rejection_rate(
    rng, dataset_count, design, case_count, given_count, dependence=0.0, test="auto"
):
    pairs = itertools.combinations(range(given_count, given_count + RESPONSE_COUNT), 2)
    queries = np.array([[*pair, *range(given_count)] for pair in pairs])
    pvalues = []
    while len(pvalues) < dataset_count:
        data = simulate_data(rng, design, case_count, given_count, dependence)
        try:
            pvalues.append(as_test(data, test, weights=False).pvalues(queries))
        except ValueError as error:
            if "duplicates" not in str(error):  # two rare binary columns can coincide
                raise
    return np.mean(np.array(pvalues) <= ALPHA)


def main(dataset_count):
    rng = np.random.default_rng(0)
    levels = [f"Level, n = {case_count:,}" for case_count in CASE_COUNTS]
    print(f"| x and y | Given | {' | '.join(levels)} | Power |\n{'|---' * 5}|")
    for design in DESIGNS:
        rates = [
            [
                compute_rejection_rate(rng, dataset_count, design, case_count, given_count)
                for given_count in GIVEN_COUNTS
            ]
            for case_count in CASE_COUNTS
        ]
        rates.append([compute_rejection_rate(rng, dataset_count // 2, design, 1000, 2, 0.8)])
        cells = [", ".join(f"{100 * rate:.0f}" for rate in row) for row in rates]
        print(f"| {' | '.join([*design, *cells])} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
