"""`logitlab.fit` and `logitlab.path`."""

from collections.abc import Iterator, Sequence
from typing import Any

from logitlab.config.dataset import Dataset
from logitlab.config.grid import PENALTIES, GridPoint, grid_of, is_swept
from logitlab.config.idle import idle_keys, meant_keys
from logitlab.config.own import named
from logitlab.config.schema import as_list, unknown_key, validated
from logitlab.config.settings import Settings
from logitlab.config.sweep import MODEL_KEYS, ModelEntry, Rival, Scope, model_entry, rival_of
from logitlab.core.trace import CAPPED, FINISHED
from logitlab.errors import (
    ConvergenceWarning,
    InputError,
    NoEstimateWarning,
    SelectionWarning,
    warn,
)
from logitlab.models.fit import Fit
from logitlab.models.fitting import fit_grid, fit_path
from logitlab.models.given import DATA_KEYS, Given, Taken, training_from
from logitlab.models.left_side import with_target
from logitlab.models.nested import with_companions
from logitlab.verify.stopping_short import cause_of
from logitlab.verify.verdict import STOP_ADVICE
lazy from logitlab.selection.folds import cross_validated

_PLAIN = Dataset.model_construct(source="X")
_ROW_KEYS = ("weights", "offset", "exposure", "cluster", "positive", "classes", "terms")


def fit(X: Any, y: Any = None, *, seed: int = 0, **keys: Any) -> Fit:
    """Fit a model. `keys` are the model keys of config.yaml, such as `kind`, `solver` and `l1`.

    X is an array, a sparse matrix or a table with named columns. With `select`, a key may be a
    list, or `l1` and `l2` "auto", and cross-validation chooses. These keys say what the rows mean:

    - `formula`: the terms, in R's syntax. Without y, its left side names the target in X.
      `against` is the formula of a nested model to test against.
    - `weights`, `offset`, `exposure`, `cluster`: a value for each row, or a column of X by name.
    - `positive`: the label whose probability is modelled. `classes`: all labels, in their order.
    - `terms`: names for the columns of an array.
    - Dataset keys such as `weight_type`, `missing` and `categorical`.

    `solver` may be a generator function of your own, with its keyword arguments in `options`.

    Warns if no finite estimate exists, or if the solver stops short of it.
    """
    given, spec = _rows(X, y, keys)
    if keys.keys() & Scope.model_fields or any(map(is_swept, keys, keys.values(), strict=True)):
        entry = _entry(keys)
        rival, taken = _rival(entry), _taken(given, spec, entry.points)
        if entry.scope.select:
            return _finished([_selected(taken, entry, seed)], seed, rival)[0]
        return _finished(fit_grid(taken, entry.points, seed), seed, rival)[0]
    settings = validated(Settings, keys)
    for key, where in idle_keys(settings, meant_keys(settings)).items():
        raise InputError(f"{key}: this key has no effect here; it is for {where}.")
    given = with_target(given, [settings.formula])
    training = training_from(given, spec, settings).training
    return _finished(fit_path(training, [settings], seed), seed)[0]


def path(X: Any, y: Any = None, *, seed: int = 0, **keys: Any) -> list[Fit]:
    """A fit for each value of `l1` or `l2`, in the order given; "auto" starts at the strongest.

    It takes what `fit` takes, but for `select`. Several lists make a grid, the last varying first.
    """
    given, spec = _rows(X, y, keys)
    for key in keys.keys() & Scope.model_fields:
        raise InputError(f"{key}: this key is for logitlab.fit, which returns one model.")
    if not keys.keys() & {*PENALTIES}:
        raise InputError("A path needs values of 'l1' or 'l2': a list, or \"auto\".")
    points = grid_of(keys)
    return _finished(fit_grid(_taken(given, spec, points), points, seed), seed)


def _rows(X: Any, y: Any, keys: dict[str, Any]) -> tuple[Given, Dataset]:
    """Take the keys about the rows out of `keys`, and leave the rest in plain types."""
    if fault := unknown_key(keys, (*MODEL_KEYS, *_ROW_KEYS, *DATA_KEYS, "seed")):
        raise InputError(fault)
    given = Given(X, y, *(keys.pop(key, None) for key in _ROW_KEYS))
    meaning = {key: keys.pop(key) for key in DATA_KEYS if key in keys}
    for key, value in list(keys.items()):
        if value is None:
            del keys[key]
        elif hasattr(value, "tolist") or isinstance(value, tuple | range):
            keys[key] = value.tolist() if hasattr(value, "tolist") else list(value)
    if "solver" in keys:
        keys["solver"] = named(keys["solver"])
    if isinstance(rows := keys.get("start"), list) and "select" not in keys:  # one for each class
        keys["start"] = [value for row in rows for value in as_list(row)]
    return given, validated(Dataset, meaning | {"source": "X"}) if meaning else _PLAIN


def _entry(keys: dict[str, Any]) -> ModelEntry:
    if "datasets" in keys:
        raise InputError("datasets: this key is for the config.")
    entry = model_entry(keys)
    if len(entry.points) > 1 and not entry.scope.select:
        key = next(key for key, value in keys.items() if is_swept(key, value))
        raise InputError(
            f'{key}: several values need \'select\', such as select="log_loss" or "mse", to '
            "choose one. For a fit at each, use logitlab.path."
        )
    return entry


def _taken(given: Given, spec: Dataset, points: Sequence[GridPoint]) -> dict[str | None, Taken]:
    """The training rows under each formula."""
    if len({point.settings.task == "regression" for point in points}) > 1:
        raise InputError("These models take y in different ways, as labels and as amounts.")
    settings = {point.settings.design_formula: point.settings for point in points}
    given = with_target(given, list(settings))
    return {formula: training_from(given, spec, x) for formula, x in settings.items()}


def _selected(taken: dict[str | None, Taken], entry: ModelEntry, seed: int) -> Fit:
    """In the folds that the workflow would make of these rows, with this seed."""
    return cross_validated(taken, entry, seed)


def _rival(entry: ModelEntry) -> Rival | None:
    """Here `against` is the formula of the nested model, which is otherwise like this one."""
    if (formula := entry.scope.against) is None:
        return None
    keys = entry.points[0].settings.changed()
    alike = {key: x for key, x in keys.items() if key not in ("crude", "start")}
    return rival_of(entry, formula, model_entry(alike | {"formula": formula, "effects": False}))


def _finished(fits: list[Fit], seed: int, rival: Rival | None = None) -> list[Fit]:
    """With their companions, and after each distinct warning."""
    for message, category in dict.fromkeys(x for fit in fits for x in _warnings(fit)):
        warn(message, category)
    return [with_companions(fit, rival, seed) for fit in fits]


def _warnings(fit: Fit) -> Iterator[tuple[str, type[Warning]]]:
    for finding in fit.findings:
        is_wide = finding.kind == "wide" and not (
            fit.has_estimate or fit.estimates[0].problem.penalty
        )
        if finding.kind in ("separation", "undecided") or is_wide:
            yield finding.message, NoEstimateWarning
        elif finding.kind == "selection":
            yield finding.message, SelectionWarning
    is_short = fit.stop_reason not in FINISHED and fit.has_estimate
    if is_short and not (fit.stop_reason in CAPPED and fit.settings.tol == 0):
        mistakes = "The perceptron still makes mistakes on the training rows."
        seeks_optimum = fit.model.kind.member.seeks_optimum
        short = next(x.solution for x in fit.estimates if x.solution.stop_reason == fit.stop_reason)
        cause = cause_of(short.stop_reason, short.trace, fit.settings)
        yield STOP_ADVICE[cause] if seeks_optimum else mistakes, ConvergenceWarning
