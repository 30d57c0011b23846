"""Columns that are added to the score: an offset as it is, and an exposure as its logarithm."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from logitlab.arrays import Array
from logitlab.data.columns import Column
from logitlab.data.contract import NumberRule
from logitlab.errors import InputError

OffsetKey = Literal["offset", "exposure"]
OFFSET_KEYS: tuple[OffsetKey, ...] = ("offset", "exposure")


@dataclass(frozen=True)
class Offset:
    key: OffsetKey
    rule: NumberRule  # how its column is read. An array's is named after the key.

    @staticmethod
    def of(key: OffsetKey, column: Column) -> Offset:
        return Offset(
            key, NumberRule(column.name) if column.missing.all() else NumberRule.of(column)
        )

    def added(self, values: Array, fault: Callable[[int, str], InputError]) -> Array:
        """What each row's score gains. An exposure of 0 gives minus infinity."""
        is_valid = np.isfinite(values) & ((values >= 0) | (self.key == "offset"))
        if not is_valid.all():
            row = int(is_valid.argmin())
            what = (
                f"negative, {values[row]:g}" if np.isfinite(values[row]) else "missing or infinite"
            )
            raise fault(row, f"the {self.key} is {what}.")
        with np.errstate(divide="ignore"):
            return values if self.key == "offset" else np.log(values)


def offsets_from_json(saved: Any) -> tuple[Offset, ...]:
    return () if saved == [] else TypeAdapter(tuple[Offset, ...]).validate_python(saved)
