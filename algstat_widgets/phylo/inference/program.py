"""The instruction set of the pruning kernel.

A program is an integer array with one instruction per row: (opcode, target, matrix, a, b, c, d, e).
The kernel runs all of it on `LANES` site patterns at a time, so its memory does not grow with the
alignment. `a` to `e` are slots. A slot holds a partial likelihood for each class of sites and each
base: slot `ONES` is all 1, and slot 1 + i is the observation at taxon i. Products of slots are
elementwise, and ⟨x⟩ is the sum of x weighted by the root distribution.

MESSAGE  slot[target] = matrices[matrix] · (a b)
LOG      register = log ⟨a b c⟩, added to totals[target]
STORE    site_values[target] = the register of the last LOG
SLOPE    slopes[target] = ⟨a b (matrices[matrix] · c)⟩ / ⟨a b c⟩. With the rate matrix, this is the
         derivative of the log-likelihood by the length of the branch that sent message c.
MOMENTS  adds the first `a` slopes, then the lower triangle of their products, to totals[target:]
ADJOINT  adds to totals[target:] the derivatives of log ⟨a b c⟩ by the entries of the matrix that
         made message c from (d e)
"""

import numpy as np

from ...core.types import Array

LANES = 8
ONES = 0
MAX_SLOPES = 5
MESSAGE, LOG, STORE, SLOPE, MOMENTS, ADJOINT = range(6)


def build_instructions(opcode: int, *operands: Array | int) -> Array:
    """Return one instruction for each element of the broadcast (target, matrix, a, ...)."""
    instructions = np.zeros((*np.broadcast(*operands).shape, 8), np.int32)
    instructions[..., 0] = opcode
    for column, operand in enumerate(operands, 1):
        instructions[..., column] = operand
    return instructions
