"""Failures that are no bug of ours, each as one plain message."""

from concurrent.futures import BrokenExecutor

from logitlab.errors import InputError
from logitlab.urls import without_secrets

EXPECTED = (InputError, OSError, MemoryError, BrokenExecutor)

_ADVICE = "Free some memory, run with fewer --cores, or use fewer rows or terms."


def explained(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return died("a worker process died")
    if isinstance(error, MemoryError):  # its own text is often empty
        return f"out of memory{f' ({error})' * bool(str(error))}. {_ADVICE}"
    return without_secrets(str(error) or type(error).__name__)


def died(how: str, was_killed: bool = True) -> str:
    odds = "most likely" if was_killed else "perhaps"
    return f"{how}, {odds} because it ran out of memory. {_ADVICE}"
