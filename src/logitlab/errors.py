"""What we say to users when their config or data is at fault."""

import sys
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from traceback import walk_stack

from logitlab.spelling import slips_for

REPORTED = 3  # the exit status of a step that has printed why it failed


class InputError(ValueError):
    """A mistake in the config or the data. The message is complete without a traceback."""


class NoEstimateWarning(UserWarning):
    """The objective has no finite minimum, so the coefficients are only where a solver stopped."""


class ConvergenceWarning(UserWarning):
    """The solver stopped before it reached the minimum."""


class SelectionWarning(UserWarning):
    """Cross-validation chose at the edge of its grid, or passed over fits that did not converge."""


class DataWarning(UserWarning):
    """Cells were filled in, dropped or converted, or hold what the model has never seen."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the caller's own line, however deep in this package the cause was found."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    depth = sum(1 for _ in takewhile(lambda name: name.startswith("logitlab."), modules))
    warnings.warn(message, category, stacklevel=depth + 1)


@dataclass(frozen=True)
class Finding:
    """Something about the data that a reader of the results must know: a row of diagnostics.csv."""

    kind: str
    terms: list[str]
    message: str


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a sentence, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rows_that_have(number: int, part: str) -> str:
    return f"{counted(number, f'{part} row')} {'has' if number == 1 else 'have'}"


def correction(name: object, choices: Iterable[object]) -> str:
    """The sentence that follows an unknown name: what it is a misspelling of, or else the choices.

    For keys, models and their like, where a name that is merely similar means something else.
    """
    texts = list(map(str, choices))
    if meant := slips_for(str(name), texts):
        return f"Did you mean {' or '.join(map(repr, meant[:3]))}?"
    return f"The choices are: {listing(texts, 60)}."


def require_known(where: str, noun: str, names: Iterable[str], known: Collection[str]) -> None:
    """For the config's own datasets and models."""
    for name in (name for name in names if name not in known):
        raise InputError(f"{where}: there is no {noun} '{name}'. {correction(name, known)}")


def suggestion(name: object, choices: Iterable[object]) -> str:
    """The same for the user's columns, labels and files, where a likeness is worth naming."""
    by_folded = {str(choice).casefold(): str(choice) for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=10, cutoff=0.5)
    alike = [by_folded[text] for text in nearest]
    if meant := slips_for(str(name), alike) or alike:
        return f"Did you mean '{meant[0]}'?"
    return f"The choices are: {listing(by_folded.values(), 30)}."
