"""Models as JSON. Floats are written to the last bit, so a loaded model predicts identically."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from logitlab.arrays import Array
from logitlab.config.schema import validated
from logitlab.config.settings import Settings
from logitlab.data.encoder import Encoder
from logitlab.data.offsets import offsets_from_json
from logitlab.errors import InputError, listing
from logitlab.files import read_json, write_json
from logitlab.kinds.parameters import Neighbourhood, Parameters
from logitlab.models.migrations import MIGRATIONS
from logitlab.models.model import Model

FORMAT, VERSION = "logitlab-model", 3


def model_to_json(model: Model) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "settings": model.settings.model_dump() | {"options": _as_plain(model.settings.options)},
        "terms": model.terms,
        "classes": model.classes,
        "anchor": model.parameters.anchor,
        "theta": model.parameters.theta,
        "ancillary": model.parameters.ancillary,
        "offsets": list(map(asdict, model.offsets)),
        "encoder": model.encoder and model.encoder.to_json(),
        "local": model.parameters.neighbourhood and vars(model.parameters.neighbourhood),
    }


def _as_plain(options: dict[str, Any]) -> dict[str, Any]:
    """In Python, those of a user's solver may be any objects. They are kept only as a record."""
    return json.loads(json.dumps(options, skipkeys=True, default=repr))


def model_from_json(saved: dict[str, Any]) -> Model:
    """The model, or a ValueError that says which of its parts do not fit together."""
    for version in range(saved["version"], VERSION):
        saved = MIGRATIONS[version](saved)
    settings, terms, classes = (
        validated(Settings, saved["settings"]),
        saved["terms"],
        saved["classes"],
    )
    if not (isinstance(terms, list) and all(isinstance(term, str) for term in terms)):
        raise ValueError("'terms' is not a list of names")
    encoder = None if saved["encoder"] is None else Encoder.from_json(saved["encoder"])
    if encoder and encoder.terms != terms:
        raise ValueError("its columns and levels do not give its terms")
    if not isinstance(classes, list) or len(set(classes)) < len(classes):
        raise ValueError("'classes' is not a list of distinct labels")
    kind = settings.kind_listing.load()(settings)
    width, vectors = len(terms), kind.vector_count(classes)
    if vectors is None:
        raise ValueError(f"a {settings.kind} model cannot have {len(classes)} labels")
    anchor, theta = _numbers(saved, "anchor", width), _numbers(saved, "theta", vectors, width + 1)
    local = None if vectors else _neighbourhood(saved["local"], width)
    ancillary = _numbers(saved, "ancillary", kind.ancillaries).tolist()
    parameters = Parameters(anchor, theta, local, tuple(ancillary))
    offsets = offsets_from_json(saved["offsets"])
    return Model(settings, terms, classes, parameters, encoder, offsets)


def save_model(model: Model, path: Path) -> None:
    write_json(path, model_to_json(model))


def load(path: str | Path) -> Model:
    """Open a model that `Fit.save` or the workflow wrote. For a folder, see `file_to_use`."""
    path = file_to_use(Path(path))
    try:
        saved = read_json(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        saved = None
    if not (isinstance(saved, dict) and saved.get("format") == FORMAT):
        raise InputError(f"{path} is not a saved logitlab model, or it is damaged.")
    try:
        if saved["version"] <= VERSION:
            return model_from_json(saved)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {_fault(error)}. Fit or copy it again.") from None
    raise InputError(f"{path} has format version {saved['version']}: upgrade logitlab.")


def file_to_use(path: Path) -> Path:
    """Of a folder, its refit on all rows, or else its only model."""
    if not path.is_dir():
        return path
    inside = sorted(path.glob("final*.json")) or sorted(path.rglob("*.json"))
    if len(inside) != 1:
        choices = listing(p.relative_to(path) for p in inside) or "none"
        raise InputError(f"Name one saved model in {path}. There are: {choices}.")
    return inside[0]


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        # A rule is tried as each kind; the deepest complaint is about the kind that it is.
        fault = min(error.errors(), key=lambda e: (e["type"] != "value_error", -len(e["loc"])))
        return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")


def _numbers(saved: dict[str, Any], key: str, *shape: int) -> Array:
    values = np.array(saved[key], float)
    if values.shape != shape and (values.size or 0 not in shape):
        raise ValueError(f"'{key}' has shape {values.shape}, not {shape}")
    if not np.isfinite(values).all():
        raise ValueError(f"'{key}' holds a value that is not a finite number")
    return values.reshape(shape)


def _neighbourhood(saved: dict[str, Any], width: int) -> Neighbourhood:
    rows = len(saved["y"])
    y, weights = (_numbers(saved, key, rows) for key in ("y", "weights"))
    scale, columns = _numbers(saved, "scale", width), _numbers(saved, "columns", width + 1) > 0
    tau, l2 = (float(_numbers(saved, key)) for key in ("tau", "l2"))
    if not rows or l2 < 0 or np.concatenate([weights, scale, [tau]]).min() <= 0:
        raise ValueError("its rows, weights, scales or bandwidth are not all above zero")
    return Neighbourhood(_numbers(saved, "X", rows, width), y, weights, scale, columns, tau, l2)
