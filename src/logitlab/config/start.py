"""The values of `start`."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from logitlab.config.schema import Text, as_list, as_number

_WORDS = ("zero", "random")


def is_coefficients(value: Any) -> bool:
    """Whether a list is one start, and no sweep of several."""
    return isinstance(value, list) and not any(
        isinstance(one, list | dict) or one in _WORDS for one in value
    )


def _start(given: Any) -> Any:
    if given is None or (isinstance(given, str) and given in _WORDS):
        return given
    for value in given.values() if isinstance(given, dict) else as_list(given):
        if not math.isfinite(as_number(str(value))):
            raise ValueError(
                f"expected zero, random, or coefficients in a list or by term, not {value!r}."
            )
    return given


Start = Annotated[
    Literal["zero", "random"] | float | list[float] | dict[Text, float] | None,
    BeforeValidator(_start),
]
