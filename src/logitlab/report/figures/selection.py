"""What `select` saw when it chose."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitlab.arrays import Array
from logitlab.catalogue.metrics import METRICS
from logitlab.models.selection import Selection, Trial
from logitlab.report.figures import naming
from logitlab.report.figures.along import MOST_MARKERS, is_wide, positions, title_over_counts
from logitlab.report.figures.look import CHOSEN, GUIDE, log_scale, mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, in_order, split_note, value_text, without

_MOST_PANELS = 4
_PENALTIES = ("l1", "l2", "weka_ridge")


def selection(study: Study, sheet: Sheet) -> str | None:
    curves = [
        (variant, found, key)
        for variant in study.variants
        if (found := variant.first.listed.selection) and (key := _key(found))
    ]
    if not (shown := curves[:_MOST_PANELS]):
        return None
    has_counts = any(key == "l1" for *_, key in shown)
    aspect = 0.42 if len(shown) == 1 else 0.75
    panels = sheet.panels(
        len(shown), aspect=aspect, columns=1 if sheet.is_narrow else min(len(shown), 2)
    )
    for axes, (variant, found, key) in zip(panels, shown, strict=True):
        trials = _line(found, key)
        x = positions(study, sheet, axes, key, [trial.swept[key] for trial in trials])
        _curve(axes, x, trials, variant)
        _marks(axes, x, trials, found)
        axes.set_ylabel(naming.title(study, found.metric))
        held = without(found.trials[found.chosen].swept, key).items()
        title = ", ".join(
            [variant.name, *(study.labels.setting(k, value_text(v)) for k, v in held)]
        )
        if key == "l1":
            title_over_counts(sheet, axes, title, x, [trial.nonzero for trial in trials])
        else:
            sheet.title(axes, title)
    sheet.state(
        "cross-validation in the training rows",
        naming.first_split(x for x, *_ in shown),
        study.positive,
    )
    note = " The top axis counts the non-zero slopes, on average over the folds." * has_counts
    if any(len(_line(found, key)) < len(found.trials) for _, found, key in shown):
        note += " Other swept keys are held at the chosen point."
    note += f" Of {len(curves)} choices, the first {len(shown)} are shown." * (shown != curves)
    note += split_note([variant for variant, *_ in shown])
    return f"The mean score over the inner folds, ± one standard error.{note}"


def _key(found: Selection) -> str | None:
    """The penalty if it is swept, or else the key with the most values."""
    lengths = {key: len(_line(found, key)) for key in found.trials[found.chosen].swept}
    varied = [key for key in sorted(lengths, key=lambda key: -lengths[key]) if lengths[key] > 1]
    return next(iter([key for key in _PENALTIES if key in varied] + varied), None)


def _line(found: Selection, key: str) -> list[Trial]:
    """The trials that differ from the chosen one in nothing but `key`."""
    chosen = found.trials[found.chosen]
    trials = [trial for trial in found.trials if key in trial.swept]
    held = [t for t in trials if without(t.swept, key) == without(chosen.swept, key)]
    # A choice among solvers gives each its own keys, so that nothing can be held.
    is_all = len(held) == 1 and len({trial.swept[key] for trial in trials}) == len(trials)
    return sorted(trials if is_all else held, key=lambda trial: in_order(trial.swept[key]))


def _curve(axes: Axes, x: Array, trials: list[Trial], variant: Variant) -> None:
    mean, error = np.array([(trial.mean, trial.standard_error) for trial in trials]).T
    look: dict[str, Any] = mark(variant) | {"markersize": 3.5}
    if len(trials) > MOST_MARKERS:
        look["marker"] = ""
        axes.fill_between(x, mean - error, mean + error, color=look["color"], alpha=0.18, lw=0)
    else:
        axes.vlines(x, mean - error, mean + error, color=look["color"], linewidth=0.8)
    axes.plot(x, mean, **look)
    if is_wide(mean):
        log_scale(axes, "y")
    axes.grid()


def _marks(axes: Axes, x: Array, trials: list[Trial], found: Selection) -> None:
    best, chosen = found.trials[found.best], found.trials[found.chosen]
    if best in trials:
        axes.plot(x[trials.index(best)], best.mean, "ko", ms=7, mfc="none", mew=0.9, label="best")
    axes.axvline(x[trials.index(chosen)], label="chosen", **CHOSEN)
    if found.rule == "one_se":
        level = best.mean + METRICS[found.metric].sign * best.standard_error
        axes.axhline(level, label="one standard error from the best", **GUIDE)
