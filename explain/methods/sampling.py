"""What the sampling methods share."""

from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import threadpool_limits

from explain.game import blocks


def draw_coalitions(rng: np.random.Generator, sizes: np.ndarray, words: int) -> np.ndarray:
    """Draw one coalition of each given size, uniformly."""
    coalitions = np.empty((len(sizes), words), dtype=bool)
    for block in blocks(len(sizes)):
        coalitions[block] = rng.permuted(np.arange(words) < sizes[block, None], axis=1)
    return coalitions


def one_thread() -> AbstractContextManager[object]:
    """BLAS rounds differently on different numbers of threads, and results must not."""
    # scipy brings a BLAS of its own, and only a library that is already loaded can be limited.
    import scipy.linalg  # noqa: F401

    return threadpool_limits(1, user_api="blas")
