"""Several solvers at once on the same rows, with one pass over those rows for all of them.

A pass is bound by memory, so it takes little longer for eight points than for one. Each solver runs
in a thread, and waits when it asks for a pass. Once all wait, it is made. Which points share a
pass thus follows from the solvers alone, and not from any timing.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from threading import Lock, Semaphore

import numpy as np

from logitlab.arrays import Array
from logitlab.core.problem import Pass, Problem
from logitlab.core.threads import thread_count


class Lockstep:
    def __init__(self, problem: Problem) -> None:
        """All passes are of this problem's loss."""
        self._problem, self._lock, self._cores = problem, Lock(), Semaphore(thread_count())
        self._asked: dict[int, tuple[Array, Future]] = {}
        self._running, self._is_called_off = 0, False

    def run[T](self, lanes: Sequence[Callable[[Pass], T]]) -> list[T]:
        """Each lane is given the function by which it asks for a pass."""
        self._running = len(lanes)
        with ThreadPoolExecutor(len(lanes)) as pool:
            try:
                return list(pool.map(self._lane, range(len(lanes)), lanes))
            finally:
                self._is_called_off = True

    def _lane[T](self, number: int, lane: Callable[[Pass], T]) -> T:
        try:
            with self._cores, np.errstate(all="ignore"):
                return lane(partial(self._ask, number))
        finally:
            with self._lock:
                self._running -= 1
                self._serve()

    def _ask(self, number: int, theta: Array) -> tuple[float, Array]:
        if self._is_called_off:
            raise CancelledError
        self._cores.release()
        try:
            with self._lock:
                self._asked[number] = theta, (answer := Future[tuple[float, Array]]())
                self._serve()
            return answer.result()
        finally:
            self._cores.acquire()

    def _serve(self) -> None:
        if not 0 < self._running == len(self._asked):
            return
        thetas, answers = zip(*map(self._asked.pop, sorted(self._asked)), strict=True)
        try:
            losses, gradients = self._problem.mean_losses(np.vstack(thetas))
            for answer, loss, gradient in zip(answers, losses.tolist(), gradients, strict=True):
                answer.set_result((loss, gradient[None]))
        except Exception as error:  # or the lanes would wait for ever
            for answer in answers:
                answer.set_exception(error)
