"""The type of a key that names a metric. The catalogue is consulted when a config is read."""

from typing import Annotated, Any

from pydantic import BeforeValidator, GetPydanticSchema

from logitlab.catalogue.metrics import METRICS
from logitlab.errors import suggestion


def _registered(name: Any) -> str:
    if not (isinstance(name, str) and name in METRICS):
        raise ValueError(f"unknown value '{name}'. {suggestion(name, METRICS)}")
    return name


MetricName = Annotated[
    str,
    BeforeValidator(_registered),
    GetPydanticSchema(get_pydantic_json_schema=lambda *_: {"enum": [*METRICS], "type": "string"}),
]
