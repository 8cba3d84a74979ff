"""Fits and exact tests of tables, beside R and scipy. Needs `Rscript`."""

import itertools
import subprocess

import numpy as np

from algstat_widgets import sampling, tables
from algstat_widgets.tables.loglinear.moves import compute_hierarchical_basis

from .job import Seconds, job

PAIRS = [[0, 1], [0, 2], [1, 2]]


def create_r_timer(counts, call):
    """R times one call on the table `m`, after it has loaded what the call needs."""
    cells, shape = (",".join(map(str, values)) for values in (counts.ravel("F"), counts.shape))
    script = f"""m <- array(scan(text="{cells}", sep=",", quiet=TRUE), c({shape}))
    invisible(chisq.test(diag(2), simulate.p.value=TRUE, B=1))
    start <- Sys.time(); invisible({call}); cat(as.numeric(Sys.time() - start, units="secs"))"""
    return lambda: Seconds(subprocess.check_output(["Rscript", "-"], input=script, text=True))


def sample_independent_table(rng, shape, total):
    """Counts with uneven margins and no empty level."""
    margins = [rng.dirichlet(np.full(size, 8)) for size in shape]
    counts = rng.poisson(total * np.prod(np.meshgrid(*margins, indexing="ij"), axis=0))
    counts[tuple(np.arange(max(shape)) % size for size in shape)] += 1
    return counts


@job(
    "Two-way exact test, 10⁵ tables",
    {
        "4×4, n = 600": ((4, 4), 600),
        "12×12, n = 80": ((12, 12), 80),
        "6×9, n = 2,000": ((6, 9), 2000),
        "20×25, n = 20,000": ((20, 25), 20_000),
        "4×4, n = 4 million": ((4, 4), 4e6),
    },
    peer="R",
    of=[tables.exact_test],
)
def prepare_two_way_test(rng, size):
    counts = sample_independent_table(rng, *size)
    peer = create_r_timer(counts, "chisq.test(m, simulate.p.value=TRUE, B=1e5)")
    return lambda: tables.exact_test(counts, rng=rng), peer


@job(
    "Fisher's test, enumerated",
    {"2×2, n = 30": ((2, 2), 30), "3×3, n = 50": ((3, 3), 50), "3×4, n = 50": ((3, 4), 50)},
    peer="R",
    of=[tables.exact_test],
)
def prepare_enumerated_test(rng, size):
    counts, options = (
        sample_independent_table(rng, *size),
        {"statistic": "probability", "method": "enumeration"},
    )
    return lambda: tables.exact_test(counts, **options), create_r_timer(counts, "fisher.test(m)")


@job(
    "No three-way test, 10⁵ tables of a walk",
    {"2×2×6": (2, 2, 6), "3×4×4": (3, 4, 4), "6×6×6": (6, 6, 6)},
    of=[tables.exact_test],
)
def prepare_mcmc_test(rng, shape):
    counts = sample_independent_table(rng, shape, 60 * np.prod(shape))
    compute_hierarchical_basis.cache_clear()
    return lambda: tables.exact_test(counts, PAIRS, rng=rng)


@job(
    "Fit all two-way margins",
    {
        "3×3×3": ((3, 3, 3), 20),
        "10×10×10, sparse": ((10,) * 3, 1),
        "10⁴ cells, sparse": ((10,) * 4, 1),
    },
    peer="R",
    of=[tables.LogLinearModel],
)
def prepare_fit(rng, size):
    shape, mean = size
    counts = sample_independent_table(rng, shape, mean * np.prod(shape))
    pairs = list(itertools.combinations(range(len(shape)), 2))
    call = "loglin(m, combn(length(dim(m)), 2, simplify=FALSE), eps=1e-9, iter=500, print=FALSE)"
    return lambda: tables.LogLinearModel(shape, pairs).fit(counts).pearson, create_r_timer(
        counts, call
    )


@job(
    "χ² test of independence",
    {"4×4": 4, "30×30": 30, "300×300": 300},
    peer="scipy",
    of=[tables.independence_test, tables.fit_independence],
)
def prepare_independence_test(rng, side):
    from scipy.stats import chi2_contingency

    counts = sample_independent_table(rng, (side, side), 20 * side**2)
    return lambda: tables.independence_test(counts), lambda: chi2_contingency(counts)


@job("All minors", {"3×3": 3, "15×15": 15, "50×50": 50}, of=[tables.minors, tables.subtables])
def prepare_minors(rng, side):
    counts = rng.poisson(20, (side, side))
    return lambda: tables.minors(counts)


@job(
    "Markov basis of a 3×3×K model, by kind",
    {"K = 3": 3, "K = 5": 5, "K = 7": 7},
    of=[tables.LogLinearModel, tables.move_kinds],
)
def prepare_structured_basis(_, slices):
    compute_hierarchical_basis.cache_clear()
    return lambda: tables.move_kinds(tables.LogLinearModel((3, 3, slices), PAIRS).markov_basis())


@job(
    "Count a fiber",
    {"3×3, n = 30": ((3, 3), 30), "4×4, n = 40": ((4, 4), 40), "4×4, n = 60": ((4, 4), 60)},
    of=[tables.fiber],
)
def prepare_fiber_count(rng, size):
    counts = sample_independent_table(rng, *size)
    return lambda: tables.fiber(counts).count()


@job(
    "Bounds on the cells, no three-way",
    {"2×2×3": (2, 2, 3), "3×3×3": (3, 3, 3), "4×5×5": (4, 5, 5)},
    of=[tables.fiber],
)
def prepare_cell_bounds(rng, shape):
    counts = sample_independent_table(rng, shape, 5 * np.prod(shape))
    return lambda: tables.fiber(counts, PAIRS).bounds()


@job(
    "Hardy–Weinberg test, two alleles",
    {"100 people": 100, "10⁵ people": 10**5, "10⁹ people": 10**9},
    of=[tables.hardy_weinberg_test, tables.fit_hardy_weinberg, tables.sample_genotypes],
)
def prepare_two_allele_test(rng, individual_count):
    return lambda: tables.hardy_weinberg_test(
        tables.sample_genotypes(0.3, individual_count, rng=rng)
    )


@job(
    "Hardy–Weinberg test, 10⁵ tables",
    {
        "4 alleles, 200 people": (4, 200),
        "12 alleles, 500 people": (12, 500),
        "40 alleles, 5,000 people": (40, 5000),
    },
    of=[tables.hardy_weinberg_test, tables.hardy_weinberg_model],
)
def prepare_many_allele_test(rng, size):
    alleles, individual_count = size
    frequencies = rng.dirichlet(np.full(alleles, 2))
    counts = rng.poisson(individual_count * np.outer(frequencies, frequencies))
    triangle = np.tril(counts) + np.triu(counts, 1).T
    return lambda: tables.hardy_weinberg_test(triangle, rng=rng)


@job(
    "Diagnostics of four chains",
    {"1,000 records": 1000, "10⁵ records": 10**5, "10⁶ records": 10**6},
    of=[sampling.effective_size, sampling.r_hat],
)
def prepare_chain_diagnostics(rng, records):
    series = rng.normal(size=(4, records // 4))
    return lambda: (sampling.effective_size(series), sampling.r_hat(series))
