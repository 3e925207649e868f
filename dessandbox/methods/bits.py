"""Counting bits, for the compiled kernels."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Words = NDArray[np.uint64]


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of bits that are 1, by the processor's own instruction."""
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])
