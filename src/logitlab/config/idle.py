"""Keys that a model would ignore. Giving one is an error, which says where it has an effect."""

from collections.abc import Collection

from logitlab.catalogue.kinds import KINDS
from logitlab.catalogue.solvers import OWN, SOLVERS
from logitlab.config.settings import Settings
from logitlab.errors import listing

_FOR_ALL = ("kind", "formula", "standardize", "intercept")
_NEEDS = {
    "threshold": "models that give the probability of one of two labels",
    "class_weight": "models of labels",
    "l1_ratio": "a model with 'l1' above 0",
    "errors": "a model without 'l1' and 'l2', as a penalty leaves no standard errors",
    "crude": "a model without 'l1' and 'l2'",
    "unpenalised": "a model with 'l1' or 'l2' above 0",
}

# These describe a method, so even at its default each would say something untrue of another.
_OF_A_METHOD = ("step", "line_search", "batch_size", "schedule", "average", "pocket")
_COUNTERPARTS = {
    "step": ". For Newton's full steps, set 'line_search: false'",
    "line_search": ". For gd, set 'step: line_search'",
}


def meant_keys(settings: Settings) -> set[str]:
    """Those from which the user expects an effect, as is not so of `l2: 0`."""
    # The default family describes a linear model too, but no model of labels.
    descriptive = (*_OF_A_METHOD, *["family"] * (settings.task != "regression"))
    return {*settings.changed(), *settings.model_fields_set.intersection(descriptive)}


def idle_keys(settings: Settings, among: Collection[str]) -> dict[str, str]:
    """The keys `among` those given that have no effect there, each with where it has one."""
    if not among:
        return {}
    solver = settings.solver_listing
    used = {*_FOR_ALL, *settings.kind_listing.keys, *settings.member_listing.keys}
    used |= {*(solver.keys if solver else ())}
    unmet = {
        "threshold": not (settings.task == "binary" and settings.has_probabilities),
        "class_weight": settings.task == "regression",
        "l1_ratio": not settings.l1,
        "unpenalised": not any(settings.strength(1)),
        "errors": any(settings.strength(1)),
        "crude": any(settings.strength(1)),
    }
    given = (key for key in Settings.model_fields if key in among)
    idle = (key for key in given if unmet.get(key) or key not in (*used, "threshold"))
    return {key: _NEEDS[key] if unmet.get(key) else _takers(key) for key in idle}


def _takers(key: str) -> str:
    def takes(plain: Settings) -> bool:
        keys = (*plain.kind_listing.keys, *plain.member_listing.keys)
        is_unmet = key == "class_weight" and plain.task == "regression" and "family" not in keys
        return key in keys and not is_unmet

    solvers = SOLVERS | {"FILE.py:NAME": OWN}
    kinds = [f"kind: {name}" for name in KINDS if takes(Settings(kind=name))]
    able = [f"solver: {name}" for name, solver in solvers.items() if key in solver.keys]
    return listing([*able, *kinds]) + _COUNTERPARTS.get(key, "")
