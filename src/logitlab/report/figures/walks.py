"""The solvers' paths through the coefficients, and the contours of the loss that they cross."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
lazy from scipy.interpolate import RectBivariateSpline

from logitlab.arrays import Array
from logitlab.report.figures.scatter import plane_of
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant

_MOST_ROWS = 20_000  # each point of the landscape costs a pass over them
_COMPUTED, _DRAWN = 41, 320  # points along a side


def walks(
    study: Study, size: int, is_wanted: Callable[[Variant], bool], most: int
) -> tuple[list[Variant], str]:
    """Variants that move `size` coefficients over one and the same unpenalised objective."""

    def is_drawable(variant: Variant) -> bool:
        brief = variant.first.brief
        is_walk = brief.traits.is_plain and len(brief.trace.path) > 1
        return is_walk and path_of(variant).shape[1] == size and is_wanted(variant)

    def landscape(variant: Variant) -> tuple:
        fit = variant.first
        return fit.brief.traits.objective, fit.listed.split

    found = [v for v in study.variants if len(v.first.about.terms) <= size and is_drawable(v)]
    split = found and found[0].first.split
    if not (split and len(split.train.y) == split.account.rows_train <= _MOST_ROWS):
        return [], ""
    return study.choose(lambda v: v in found and landscape(v) == landscape(found[0]), most)


def path_of(variant: Variant) -> Array:
    """A row per recorded step, with the coefficients that move."""
    path = np.array(variant.first.brief.trace.path, float)[:, 0]
    return path if variant.first.brief.settings.intercept else path[:, 1:]


def names_of(variant: Variant) -> list[str]:
    fit = variant.first
    slopes = [f"Slope of {fit.labels.term(term)}" for term in fit.about.terms]
    return ["Intercept", *slopes] if fit.brief.settings.intercept else slopes


def optimum_of(variants: list[Variant]) -> Array | None:
    """As statsmodels finds it; None if there is no finite one."""
    for fit in (variant.first for variant in variants):
        found = [theirs for row, theirs, *_ in fit.coefficients() if row.place]
        is_whole = len(found) == len(names_of(variants[0])) and np.isfinite(found).all()
        if is_whole and fit.verdict != "no_estimate":
            return np.array(found)
    return None


@dataclass(frozen=True)
class Contours:
    """Over the last two coefficients. Of three, the first is an intercept, and is at its best."""

    x: Array
    y: Array
    loss: Array
    optimum: Array | None

    @classmethod
    def under(cls, variants: list[Variant]) -> Contours:
        nearest = min(variants, key=lambda variant: variant.first.brief.trace.objective[-1])
        optimum, end = optimum_of(variants), path_of(nearest)[-1, -2:]
        optimum = None if optimum is None else optimum[-2:]
        corners = _window(variants, end if optimum is None else optimum)
        coarse, fine = (np.linspace(*corners, side).T for side in (_COMPUTED, _DRAWN))
        points = np.reshape(np.meshgrid(*coarse, indexing="ij"), (2, -1)).T
        plane = plane_of(nearest)
        if len(names_of(nearest)) == 3:
            points = np.column_stack([plane.best_intercepts(points), points])
        loss = _between(plane.mean_losses(points).reshape(_COMPUTED, -1))
        return cls(fine[0], fine[1], loss.T, optimum)

    def draw(self, axes: Axes, starts: list[Array]) -> None:
        levels = np.unique(np.quantile(self.loss, np.linspace(0.08, 0.97, 9) ** 2))
        levels = levels[levels > self.loss.min()]
        axes.contour(
            self.x, self.y, self.loss, levels, linestyles="-", colors="#BBBBBB", linewidths=0.6
        )
        axes.plot(*np.transpose(starts)[-2:], "ko", mfc="white", label="start", zorder=4)
        if self.optimum is not None:
            axes.plot(*self.optimum, "k+", markersize=9, mew=1.2, label="optimum", zorder=5)
        axes.set(xlim=self.x[[0, -1]], ylim=self.y[[0, -1]])
        axes.grid(False)


def _window(variants: list[Variant], end: Array) -> tuple[Array, Array]:
    """The corners of a view that holds each way downhill, and the others while they stay near."""
    paths = [path_of(variant)[:, -2:] for variant in variants]
    losses = [variant.first.brief.trace.objective for variant in variants]
    downhill = [path for path, loss in zip(paths, losses, strict=True) if loss[-1] < loss[0]]
    held = np.vstack([*(path[:1] for path in paths), *(end + (x - end) / 1.8 for x in downhill)])
    reach, points = np.abs(held - end).max(axis=0), np.vstack(paths)
    reach = np.where(reach > 0, reach, reach.max() or 1)
    seen = np.clip(points[np.isfinite(points).all(axis=1)], end - 1.8 * reach, end + 1.8 * reach)
    low = np.minimum(seen.min(axis=0), end - 0.3 * reach)
    high = np.maximum(seen.max(axis=0), end + 0.3 * reach)
    return low - 0.1 * reach, high + 0.1 * reach


def _between(loss: Array) -> Array:
    """On a fine grid, by cubic splines. Its largest values are squashed, lest they ripple."""
    excess = np.fmin(loss, loss[np.isfinite(loss)].max()) - np.nanmin(loss)
    squashed = np.arcsinh(excess / (20 * np.median(excess) or 1))
    coarse, fine = np.linspace(0, 1, _COMPUTED), np.linspace(0, 1, _DRAWN)
    smooth = RectBivariateSpline(coarse, coarse, squashed)(fine, fine)
    return np.maximum(smooth, -3 * smooth.min())  # on a flat floor the splines' error is all
