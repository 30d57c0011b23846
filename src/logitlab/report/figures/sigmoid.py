"""From a score to a label: gradually, or in one step."""

import numpy as np

from logitlab.core.units import in_original_units
from logitlab.errors import counted
from logitlab.report.figures import naming, scatter
from logitlab.report.figures.look import mark
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, split_note
from logitlab.report.thinning import spaced

_MOST_POINTS, _MOST_TERMS = 300, 2


def sigmoid(study: Study, sheet: Sheet) -> str | None:
    has_step = any(variant.first.brief.traits.counts_mistakes for variant in study.variants)

    def applies(variant: Variant) -> bool:
        traits, terms = variant.first.brief.traits, variant.first.about.terms
        is_logistic = traits.ratio == "odds_ratio" and not traits.rival and variant.is_sound
        return is_logistic and (has_step or len(terms) <= _MOST_TERMS)

    if not study.positive or not (shown := [*filter(applies, study.variants)]):
        return None
    fit = (variant := study.best(shown)).first
    learnt, train = fit.listed.open().parameters, fit.split.train
    (coefficients,) = in_original_units(learnt.theta, learnt.anchor)
    rows = np.array(spaced(range(len(train.y)), _MOST_POINTS))
    z = coefficients[0] + train.X[rows] @ coefficients[1:]
    z += 0 if train.offset is None else train.offset[rows]
    is_short = len(fit.about.terms) <= _MOST_TERMS and train.offset is None
    axes = sheet.panel(
        f"z = {naming.equation(variant, coefficients)}" if is_short else "Score z", "g(z)"
    )
    edge = 1.05 * max(6, min(np.abs(z).max(), 2 * np.quantile(np.abs(z), 0.9)))
    along = np.linspace(-edge, edge, 401)
    look = {"color": mark(variant)["color"], "label": "sigmoid: 1 / (1 + e⁻ᶻ)"}
    axes.plot(along, (1 + np.tanh(along / 2)) / 2, linewidth=1.8, **look)
    axes.plot([-edge, 0, 0, edge], [0, 0, 1, 1], "k--", linewidth=1.1, label="step: 1 if z > 0")
    scatter.points(study, axes, z, 1.14 * train.y[rows] - 0.07, train.y[rows])
    axes.set(xlim=(-edge, edge), ylim=(-0.13, 1.13), yticks=[0, 0.5, 1])
    sheet.state(variant.name, naming.first_split([variant]), study.positive)
    count, beyond = fit.about.account.rows_train, int((np.abs(z) > edge).sum())
    which = f"{len(rows):,} of the {count:,}" if len(rows) < count else "the"
    off = f" The axis leaves out {counted(beyond, 'far point')}." * bool(beyond)
    return (
        "Logistic regression turns the score z into a probability, where a perceptron steps from 0 "
        f"to 1. Points are {which} training rows at their fitted z, with the positive ones on top."
        f"{off}{split_note([variant])}"
    )
