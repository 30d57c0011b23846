"""From the points of a grid to their fits. The workflow and Python both come this way."""

from collections.abc import Mapping, Sequence

import numpy as np

from logitlab.config.grid import AUTO_POINTS, GridPoint, paths_in
from logitlab.config.settings import Settings
from logitlab.core.path import ridge_range
from logitlab.core.penalty import Strength
from logitlab.core.progress import watched
from logitlab.core.threads import numerics
from logitlab.errors import InputError
from logitlab.kinds.base import Fitted, kind_of
from logitlab.kinds.training import Training
from logitlab.models.fit import Fit
from logitlab.models.given import Taken
from logitlab.models.model import Model
from logitlab.models.witness import Witness

_LASSO_SPAN, _WIDE_LASSO_SPAN = 1e-3, 1e-2
_ABOVE_ROUNDING = 1 + 1e-9  # so that every slope is exactly zero at the first value


def fit_grid(
    taken: Mapping[str | None, Taken], points: Sequence[GridPoint], seed: int
) -> list[Fit]:
    """In the grid's order, each on the rows of its formula."""
    fits: dict[int, Fit] = {}
    for path in paths_in(points):
        training = taken[points[path[0]].settings.design_formula].training
        grid = [resolved(training, points[k]).settings for k in path]
        fits.update(zip(path, fit_path(training, grid, seed), strict=True))
    return [fits[k] for k in range(len(points))]


def fit_path(training: Training, grid: list[Settings], seed: int) -> list[Fit]:
    """Settings that differ only in the strength of their penalty."""
    first = grid[0]
    if training.offsets and not first.kind_listing.takes_offset:
        raise InputError(
            f"'kind: {first.kind}' takes no {training.offsets[0].key}, since it has no single "
            "score to add one to."
        )
    with numerics(), watched("fitting"):
        training = (kind := kind_of(first)).arranged(training)
        n = training.design(first.intercept).n
        path = kind.fit_path(training, [Strength(*x.strength(n)) for x in grid], seed)
        last = path[-1].estimates if training.is_borrowed else []
        witness = Witness.of(last[0], len(path) == 1) if last else None
        return [_fit(training, *pair, witness) for pair in zip(grid, path, strict=True)]


def resolved(training: Training, point: GridPoint) -> GridPoint:
    """With the values that `auto` stands for on these rows."""
    values = {key: _automatic(training, point.settings, key)[k] for key, k in point.rungs.items()}
    return point.at(values)


def _automatic(training: Training, settings: Settings, key: str) -> list[float]:
    design = training.design(settings.intercept)

    def values() -> list[float]:
        rows = (kind := kind_of(settings)).arranged(training)
        problems = [kind.member.path_origin(rows, x) for x, _ in kind.responses(rows)]
        if key == "l1":
            first = max(map(kind.member.strongest_lasso, problems)) * _ABOVE_ROUNDING
            is_wide = len(training.terms) > max(design.blocks.count, design.n)
            last = first * (_WIDE_LASSO_SPAN if is_wide else _LASSO_SPAN)
        else:
            firsts, lasts = zip(*map(ridge_range, problems), strict=True)
            first, last = max(firsts), min(lasts)
        if not 0 < last < np.inf:
            raise InputError(
                f"{key}: auto finds nothing to penalise, as every slope is zero or unpenalised."
            )
        return np.geomspace(first, last, AUTO_POINTS).tolist()

    rest = settings.model_dump_json(exclude={"l1", "l1_ratio", "l2", "weka_ridge", "options"})
    with numerics():
        return design.shared(("auto", key, rest), values)


def _fit(training: Training, settings: Settings, fitted: Fitted, witness: Witness | None) -> Fit:
    names = training.terms, training.classes
    model = Model(settings, *names, fitted.parameters, training.encoder, training.offsets)
    return Fit(model, fitted.estimates, fitted.findings, training, witness)
