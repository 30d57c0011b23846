"""Our own threads, and BLAS held to one."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import current_thread
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController


def thread_count() -> int:
    """OMP_NUM_THREADS, which Snakemake and joblib set for their jobs, or else every core."""
    if (allowed := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(allowed), 1)
    return os.process_cpu_count() or 1


def in_threads[T](function: Callable[[Any], T], items: Any) -> Any:
    """`map`, with the work spread over threads."""
    is_nested = current_thread().name.startswith(__name__)  # waiting here could block the pool
    if len(items) == 1 or is_nested or (threads := thread_count()) == 1:
        return map(function, items)
    quiet = np.errstate(all="ignore")(function)  # callers test results for overflow
    return _pool(threads, os.getpid()).map(quiet, items)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool per process, since threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix=__name__)


@contextmanager
def numerics() -> Iterator[None]:
    """Hold BLAS to one thread: its own would compete with ours, and reorder its sums.

    Overflow gives no warning, since it is seen in results, and reported.
    """
    # Set directly: threadpoolctl's own `limit` gathers more, which a small fit would feel.
    threaded = [(x, count) for x in _blas().lib_controllers if (count := x.get_num_threads()) != 1]
    for library, _ in threaded:
        library.set_num_threads(1)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        for library, count in threaded:
            library.set_num_threads(count)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own)

    return ThreadpoolController().select(user_api="blas")
