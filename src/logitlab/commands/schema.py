"""`logitlab schema`: the config's JSON schema, from which editors complete and check keys."""

import json
from typing import Any

from logitlab.config.experiment import Config
from logitlab.config.grid import AUTOMATIC, LISTS
from logitlab.config.settings import Settings
from logitlab.config.sweep import Scope


def main() -> None:
    print(schema_text(), end="")


def schema_text() -> str:
    schema = Config.model_json_schema()
    properties = Settings.model_json_schema()["properties"]
    keys = {key: one if key in LISTS else _or_list(key, one) for key, one in properties.items()}
    keys |= Scope.model_json_schema()["properties"]
    entry = {"type": ["object", "null"], "properties": keys, "additionalProperties": False}
    schema["properties"]["models"]["additionalProperties"] = entry
    schema["properties"]["name"].pop("default")  # it is the file's name
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema, indent=1)
        + "\n"
    )


def _or_list(key: str, one: dict[str, Any]) -> dict[str, Any]:
    about = {part: one.pop(part) for part in ("title", "description", "default")}
    one = {"anyOf": [one, {"const": "auto"}]} if key in AUTOMATIC else one
    return about | {"anyOf": [one, {"type": "array", "items": one, "minItems": 1}]}
