"""Whether Numba has been paid for already. This module must not import it."""

import sys


def kernels_loaded() -> bool:
    return "patternmine.runtime.jit" in sys.modules
