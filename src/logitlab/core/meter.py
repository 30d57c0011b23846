"""What a solver has spent, in passes over the rows and in seconds.

It stands still while a point is judged. The judge may find what the solver needs next, such as the
Hessian. That work is done once, and charged when the solver takes it over.
"""

from collections.abc import Callable
from typing import Any, Self

from logitlab.core.clock import clock
from logitlab.core.problem import Problem


class Meter:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._origin = problem, clock()
        self._pauses, self._held = 0, (0.0, 0.0)
        self._unpaid: dict[str, tuple[float, float]] = {}

    def restart_clock(self) -> None:
        self._origin = clock()

    @property
    def reading(self) -> tuple[float, float]:
        """Passes and seconds."""
        return self._held if self._pauses else (self._problem.passes, clock() - self._origin)

    def paused(self) -> Self:
        """For a `with` block whose work is free."""
        return self

    def __enter__(self) -> None:
        self._held = self.reading
        self._pauses += 1

    def __exit__(self, *_: object) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._problem.passes, self._origin = self._held[0], clock() - self._held[1]

    def on_account[T](self, item: str, work: Callable[..., T], *arguments: Any) -> T:
        """Do the work. During a pause, note what it would cost a solver that uses this item."""
        passes, began = self._problem.passes, clock()
        result = work(*arguments)
        cost = self._problem.passes - passes, clock() - began
        self._unpaid[item] = cost if self._pauses else (0.0, 0.0)
        return result

    def charge(self, item: str) -> None:
        """The item is being used. Only a solver pays for it, and only once."""
        if not self._pauses and (cost := self._unpaid.pop(item, None)):
            self._problem.passes += cost[0]
            self._origin -= cost[1]
