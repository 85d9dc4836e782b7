"""What the sampling methods share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from explain.game import blocks


def draw_coalitions(rng: np.random.Generator, sizes: np.ndarray, words: int) -> np.ndarray:
    """Draw one coalition of each given size, uniformly."""
    coalitions = np.empty((len(sizes), words), dtype=bool)
    for block in blocks(len(sizes)):
        coalitions[block] = rng.permuted(np.arange(words) < sizes[block, None], axis=1)
    return coalitions


@contextmanager
def one_thread() -> Iterator[None]:
    """Run BLAS on one thread, since its rounding would depend on the number of threads."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


# Finding the loaded libraries takes longer than a round's fit. Only numpy's BLAS is needed.
_thread_pools = cache(ThreadpoolController)
