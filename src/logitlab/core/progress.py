"""A line on standard error for work that takes more than a few seconds. It goes when that ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

lazy from tqdm import tqdm

from logitlab.core.clock import clock

_PATIENCE = 3.0  # seconds


class _Line:
    def __init__(self, label: str | None) -> None:
        self.label, self.began, self.lock = label, clock(), Lock()
        self.fits = 0
        self.bar: Any = None

    def show(self, status: str) -> None:
        status = f"{self.fits:,} fits done, {status}" if self.fits > 1 else status
        with self.lock:
            if self.bar is None:
                form = "{desc}: {postfix[0]}, {postfix[1]:.0f} s"
                self.bar = tqdm(
                    desc=self.label,
                    bar_format=form,
                    postfix=[status, _PATIENCE],
                    leave=False,
                    mininterval=1,
                    miniters=1,
                )
            self.bar.postfix[:] = status, clock() - self.began
            self.bar.update()


_open: list[_Line] = []


@contextmanager
def watched(label: str | None) -> Iterator[None]:
    """Work within other watched work reports to that one's line, which needs a label."""
    _open.append(line := _Line(label))
    try:
        yield
    finally:
        _open.remove(line)
        if line.bar is not None:
            line.bar.close()


def count_fits(done: int) -> None:
    for line in _open[:1]:
        line.fits += done


def report(status: str, *values: object) -> None:
    """`status` is a format, which is filled in only if it is shown."""
    for line in _open[:1]:
        if line.label and clock() - line.began > _PATIENCE:
            line.show(status.format(*values))
