"""Several Metropolis walks on one fiber, each starting at the data."""

import numpy as np

from ...core.types import Array
from ...sampling.chains import CHAIN_COUNT, run_until_mixed
from ...sampling.parallel import draw_seeds
from ..loglinear.design import SparseMatrix
from .statistic_kinds import PROBABILITY
from .statistics import TableScorer

_PILOT_DRAWS = 1000
_MAX_PILOT_STEPS_PER_CELL = 10**6


class MetropolisWalk:
    """Chains on a fiber, with one row of `moves` for each move.

    The stationary distribution is hypergeometric if `is_hypergeometric`, and otherwise uniform.
    """

    def __init__(
        self,
        counts: Array,
        moves: SparseMatrix,
        scorer: TableScorer,
        generator: np.random.Generator,
        is_hypergeometric: bool = True,
    ) -> None:
        from .walk_kernel import MoveArrays

        expected = scorer.expected
        variances = np.maximum(expected if is_hypergeometric else expected**2 / 4, 1e-9)  # roughly
        precisions = moves.astype(float).power(2) @ (1 / variances)  # 1 / variance along a move
        max_multiples = np.clip(2.5 / np.sqrt(precisions), 1, 2**30).astype(np.int64)
        self._moves = MoveArrays(
            moves.indptr.astype(np.uint64),
            moves.indices.astype(np.uint64),
            moves.data.astype(np.int64),
            max_multiples,
        )
        self._target = (
            TableScorer.from_expected(expected, PROBABILITY).score_table,
            is_hypergeometric,
        )
        self._score_table = scorer.score_table
        # Padding prevents false sharing of a cache line between threads.
        self._tables = [np.pad(counts, (0, 16))[: len(counts)] for _ in range(CHAIN_COUNT)]
        self._seeds = draw_seeds(generator, CHAIN_COUNT)[:, None]

    def advance(
        self, chain: int, thin: int, statistics: Array, tables: Array | None = None
    ) -> None:
        """Fill `statistics`, and `tables` if given, with records `thin` steps apart."""
        from .walk_kernel import run_walk

        tables = np.empty((0, 0), np.int64) if tables is None else tables
        state = self._seeds[chain], self._tables[chain]
        run_walk(
            *state,
            self._moves,
            *self._target,
            self._score_table,
            thin,
            statistics.reshape(-1),
            tables,
        )

    def can_move(self) -> bool:
        """Return whether any move, or its negative, keeps the first chain's table nonnegative."""
        starts, cells, changes, _ = self._moves
        blocked = self._tables[0][cells] < np.outer([1, -1], changes)
        return not np.logical_or.reduceat(blocked, np.asarray(starts, int)[:-1], axis=1).all()

    def find_thinning(self, thin: int, generator: np.random.Generator) -> int:
        """Run the chains until a random projection mixes, and return its autocorrelation time.

        The result is at least `thin` steps. If the chains do not mix, this raises `NotMixed`.
        """
        origin = self._tables[0].copy()  # subtracted, or large counts would hide small changes
        direction = generator.normal(size=len(origin))

        def record_projection(chain: int, step_count: int, output: Array) -> None:
            tables = np.empty((len(output), len(direction)), np.int64)
            self.advance(chain, step_count, np.empty(len(output)), tables)
            output[:, 0] = (tables - origin) @ direction

        advice = "Merge sparse levels, or use a smaller model."
        max_steps = _MAX_PILOT_STEPS_PER_CELL * len(origin)
        chains = run_until_mixed(record_projection, _PILOT_DRAWS, thin, max_steps, advice)
        return max(thin, int(chains.steps / chains.effective_size))
