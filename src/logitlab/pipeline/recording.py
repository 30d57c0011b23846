"""Fits on a stored split, as the records that later steps read."""

import math
from pathlib import Path

from logitlab.config.grid import GridPoint
from logitlab.config.sweep import Rival
from logitlab.files import digest
from logitlab.models.fit import Fit
from logitlab.models.fitting import fit_path, resolved
from logitlab.models.nested import with_companions
from logitlab.pipeline.prepared import prepared
from logitlab.records.fit import FitRecord, PackedFit, Traits
from logitlab.records.storage import packed
from logitlab.selection.paths import coefficient_path


def recorded_path(
    folder: Path, path: list[GridPoint], chosen: int | None, rival: Rival | None
) -> list[PackedFit]:
    """Each point of a path. Of a `chosen` one's neighbours, only their slopes are kept."""
    rows = prepared(folder, path[0].settings)
    points = [resolved(rows.training, point) for point in path]
    fits = fit_path(rows.training, [point.settings for point in points], rows.split.seed)

    def recorded(fit: Fit) -> bytes:
        return packed(record_of(with_companions(fit, rival, rows.split.seed)))

    if chosen is None:
        return [PackedFit(x.swept, recorded(fit)) for x, fit in zip(points, fits, strict=True)]
    return [PackedFit(points[chosen].swept, recorded(fits[chosen]), coefficient_path(points, fits))]


def record_of(fit: Fit) -> FitRecord:
    settings, training = fit.settings, fit.training
    n, likelihood, count = training.design(settings.intercept).n, math.nan, math.nan
    if len(fit.estimates) == 1:  # one-vs-rest has no joint likelihood
        (estimate,), likelihood = fit.estimates, fit.log_likelihood
        is_tilted = estimate.problem.penalty or settings.class_weight
        if estimate.existence.exists and not (is_tilted or training.weight_type == "sampling"):
            count = estimate.problem.size + len(fit.model.parameters.ancillary)
    return FitRecord(
        settings,
        _traits(fit),
        training.labels,
        fit.model.parameters,
        n,
        fit.stop_reason,
        fit.iterations,
        fit.trace,
        fit.remarks,
        fit.outcomes,
        fit.coefficients,
        fit.nonzero,
        likelihood,
        aic=2 * count - 2 * likelihood,
        bic=count * math.log(n) - 2 * likelihood,
        dispersion=fit.dispersion,
        events=_events(fit),
        tests=fit.term_tests,
        effects=fit.margins.effects(settings.effects) if settings.effects else [],
        responses=fit.margins.curves(settings.effects) if settings.effects else [],
        companions=fit.companions,
    )


def _events(fit: Fit) -> float:
    training, kind = fit.training, fit.model.kind
    if len(training.classes) != 2 and (training.classes or not kind.family.counts_events):
        return math.nan
    if kind.shares_slopes:  # no one of its labels is the event
        return math.nan
    if training.weight_type == "sampling":  # as n counts rows
        return training.blocks.total(lambda block: float(block.y.sum()))
    return training.blocks.total(lambda block: float(block.weights @ block.y))


def _traits(fit: Fit) -> Traits:
    kind, solver = fit.model.kind, fit.settings.solver_listing
    problems = [estimate.problem for estimate in fit.estimates]
    is_single = (
        len(fit.model.parameters.theta) == 1 and kind.seeks_optimum and not kind.shares_slopes
    )
    held = [x.label for rows in fit.coefficients for x in rows if not x.term]  # a reference class
    if kind.shares_slopes and len(fit.classes) == 2:  # the lower one, even if it is the positive
        held = fit.training.labels[:1]
    return Traits(
        objective=digest([repr(problem.key) for problem in problems]),
        solver=fit.settings.solver if solver else "",
        ratio=kind.family.ratio,
        rival=next(iter(held), kind.rival),
        counts_mistakes=bool(problems) and not kind.member.seeks_optimum,
        is_plain=is_single and problems[0].is_mean_loss and not problems[0].penalty,
        has_best_dispersion=kind.family.is_quadratic or not kind.family.has_dispersion,
        is_textbook=bool(solver and not solver.shares_starts),
        follows_tangents=bool(solver and solver.follows_tangents),
    )
