"""`logitlab schema`: the config's JSON schema, from which editors complete and check keys."""

import json
from typing import Any

from logitlab.config.experiment import Config
from logitlab.config.settings import Settings
from logitlab.config.sweep import Scope


def main() -> None:
    print(schema_text(), end="")


def schema_text() -> str:
    schema = Config.model_json_schema()
    keys = {key: _or_list(one) for key, one in Settings.model_json_schema()["properties"].items()}
    keys |= Scope.model_json_schema()["properties"]
    entry = {"type": ["object", "null"], "properties": keys, "additionalProperties": False}
    schema["properties"]["models"]["additionalProperties"] = entry
    schema["properties"]["name"].pop("default")  # it is the file's name
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema, indent=1)
        + "\n"
    )


def _or_list(one: dict[str, Any]) -> dict[str, Any]:
    about = {key: one.pop(key) for key in ("title", "description", "default")}
    return about | {"anyOf": [one, {"type": "array", "items": one, "minItems": 1}]}
