"""Which of a source's columns the config names, and for what."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from logitlab.config.dataset import Dataset
from logitlab.data.raw import Raw
from logitlab.errors import InputError

_ROLES = ("target", "weight", "cluster", "offset", "exposure")  # keys that each name one column


def with_roles(raw: Raw, spec: Dataset) -> Dataset:
    """The config with its target filled in, and each name checked and spelt as in the source."""
    spec = spelt_as_in(raw, spec)
    if len(raw.names) == 1:
        raise InputError(
            f"{raw.name}: only one column was found ('{raw.names[0][:60]}'). "
            "A target and a feature are needed; if they are there, set 'delimiter'."
        )
    for name in _named(spec):
        raw.require(name)
    return spec.model_copy(update={"target": target_among(raw.names, spec)})


def target_among(names: Sequence[str], spec: Dataset) -> str:
    """By default the last column that has no other role."""
    taken = {*spec.drop, *(getattr(spec, key) for key in _ROLES), spec.split and spec.split.column}
    return spec.target or next((name for name in names[::-1] if name not in taken), names[-1])


def feature_names(raw: Raw, spec: Dataset) -> list[str]:
    """The columns that the config asks for, or else all that have no other role."""
    reserved = {getattr(spec, key) for key in _ROLES}
    if clash := [name for name in spec.features or () if name in reserved]:
        raise InputError(
            f"{raw.name}: '{clash[0]}' is the target, the weight, the cluster or an offset. "
            "Take it out of 'features'."
        )
    unwanted = reserved | set(spec.drop)
    if spec.features is None and spec.split and spec.split.method in ("group", "hash"):
        unwanted.add(spec.split.column)
    return [name for name in dict.fromkeys(spec.features or raw.names) if name not in unwanted]


def spellings(raw: Raw, names: Iterable[str]) -> dict[str, str]:
    """For each name that one column of the source has but for letter case, that column's."""
    alike = defaultdict(list)
    for name in raw.columns:
        alike[name.casefold()].append(name)
    return {name: found[0] for name in names if len(found := alike[name.casefold()]) == 1}


def spelt_as_in(raw: Raw, spec: Dataset) -> Dataset:
    """The config with its column names in the source's letter case."""
    known = spellings(raw, _named(spec))

    def spelt(names: Any) -> Any:
        if isinstance(names, dict):
            return {spelt(name): value for name, value in names.items()}
        return [*map(spelt, names)] if isinstance(names, list) else known.get(names, names)

    keys = *_ROLES, "features", "drop", "categorical", "numeric", "reference_levels"
    split = spec.split and spec.split.model_copy(update={"column": spelt(spec.split.column)})
    return spec.model_copy(
        update={key: spelt(getattr(spec, key)) for key in keys} | {"split": split}
    )


def _named(spec: Dataset) -> list[str]:
    single = [*(getattr(spec, key) for key in _ROLES), spec.split.column if spec.split else None]
    listed = [*(spec.features or ()), *spec.drop, *spec.categorical, *spec.reference_levels]
    return [*filter(None, single), *listed, *spec.numeric]
