"""The values of `seed`, where 1..2000 is a range with both its ends."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from logitlab.config.schema import Sweep, as_list
from logitlab.limits import MAX_FITS

_RANGE = r"^(\d+) *\.\. *(\d+)$"
_MOST_LISTED = 20

_Seed = Annotated[int, Field(ge=0, lt=2**63)]
_Range = Annotated[str, Field(pattern=_RANGE)]


def _spelt_out(given: Any) -> Any:
    seeds = [seed for one in as_list(given) for seed in _seeds_in(one)]
    return seeds if isinstance(given, list) or len(seeds) > 1 else seeds[0]


def _seeds_in(given: Any) -> Any:
    if not isinstance(given, str) or not re.search(r"\d\s*[-:]|\.\.", given):
        return [given]
    ends = re.match(_RANGE, given.strip())
    if not ends or (count := int(ends[2]) - int(ends[1]) + 1) < 1:
        raise ValueError(f"expected a range from low to high, such as 1..2000, not '{given}'.")
    if count > MAX_FITS:
        raise ValueError(f"that is {count:,} seeds; the limit is {MAX_FITS:,} fits.")
    return range(int(ends[1]), int(ends[2]) + 1)


Seeds = Annotated[
    Sweep[_Seed],
    BeforeValidator(_spelt_out, json_schema_input_type=_Seed | _Range | list[_Seed | _Range]),
]


def as_written(seeds: list[int]) -> int | str | list[int]:
    if len(seeds) > _MOST_LISTED and seeds == list(range(seeds[0], seeds[0] + len(seeds))):
        return f"{seeds[0]}..{seeds[-1]}"
    return seeds if len(seeds) > 1 else seeds[0]
