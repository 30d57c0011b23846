"""The keys of one figure: its heading, size and axes."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from logitlab.config.schema import Section, Text, as_flag

Cost = Literal["iterations", "updates", "passes", "seconds"]
COSTS: tuple[Cost, ...] = get_args(Cost)

_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}  # TeX's points, as of \columnwidth


def _in_inches(value: Any) -> Any:
    found = re.fullmatch(rf"(\d+\.?\d*) *({'|'.join(_PER_INCH)})", str(value))
    return float(found[1]) / _PER_INCH[found[2]] if found else value


def in_points(value: Any) -> Any:
    """A length with a unit. A bare number is in points already."""
    inches = _in_inches(value)
    return value if inches is value else round(inches * _PER_INCH["pt"], 2)


def _as_heading(value: Any) -> Any:
    return False if str(value).lower() in ("", "none") else as_flag(value)


_LENGTH = BeforeValidator(_in_inches, json_schema_input_type=float | str)
Width = Annotated[float, Field(ge=2, le=20), _LENGTH]
Height = Annotated[float, Field(ge=1, le=40), _LENGTH]
Heading = Annotated[
    bool | Text, Field(union_mode="smart"), BeforeValidator(_as_heading, bool | str)
]


class AxisLook(Section):
    """What is not given stays as the figure has it."""

    scale: Literal["linear", "log"] | None = Field(None, description="An axis of names has none.")
    limits: list[float | None] | None = Field(
        None, min_length=2, max_length=2, description="[low, high]; null leaves that end."
    )
    label: Text | None = Field(None, description='It may hold $maths$, and "" removes it.')

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        ends = [end for end in self.limits or () if end is not None]
        if len({*ends}) < len(ends):
            raise ValueError("the two limits are equal.")
        if self.scale == "log" and min(ends, default=1) <= 0:
            raise ValueError("the limits of a log scale must be above 0.")
        return self


class Look(Section):
    """One figure's heading, size and axes."""

    heading: Heading | None = Field(None, description="A text of your own, or none.")
    width: Width | None = Field(None, description="In inches, or such as 229pt or 8.4cm.")
    height: Height | None = Field(None, description="Likewise; by default it follows the content.")
    cost: Cost | None = Field(None, description="What a solver's progress is drawn against.")
    x: AxisLook = Field(default_factory=AxisLook.model_construct)
    y: AxisLook = Field(default_factory=AxisLook.model_construct)


class FigureLook(Look):
    """One figure's heading, size and axes, for all datasets or for some."""

    datasets: dict[Text, Look] = Field({}, description="What differs for a dataset.")

    def on(self, dataset: str) -> Look:
        keys = self.model_dump(exclude={"datasets"})
        for key, own in self.datasets.get(dataset, Look()).model_dump(exclude_none=True).items():
            keys[key] = keys[key] | own if isinstance(own, dict) else own
        return Look.model_validate(keys)
