"""Seconds, not counting compilation, which would be charged to whichever solver ran first."""

from time import perf_counter


class Pauses:
    """They may nest."""

    seconds, _depth, _began = 0.0, 0, 0.0

    def on_start(self, event: object) -> None:
        self._began = self._began if self._depth else perf_counter()
        self._depth += 1

    def on_end(self, event: object) -> None:
        self._depth -= 1
        Pauses.seconds += 0 if self._depth else perf_counter() - self._began


def clock() -> float:
    return perf_counter() - Pauses.seconds
