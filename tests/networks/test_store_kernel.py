"""The prefetch intrinsic is built on numba's private `cgutils`."""

import numba
import numpy as np

from algstat_widgets.networks.store_kernel import prefetch


def test_prefetch_emits_the_llvm_intrinsic():
    @numba.njit
    def read_after_prefetch(array, index):
        prefetch(array, index)
        return array[index]

    assert read_after_prefetch(np.arange(10), 7) == 7
    assert "llvm.prefetch" in read_after_prefetch.inspect_llvm(read_after_prefetch.signatures[0])
