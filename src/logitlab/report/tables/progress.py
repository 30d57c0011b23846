"""The solvers' recorded steps, and what they cost."""

from collections.abc import Iterator

from logitlab.catalogue.tables import FIT
from logitlab.config.look import COSTS
from logitlab.report.store.costs import costs_to
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity


def convergence(studies: list[Study]) -> Table:
    """The rounded forms show each fit's last iteration."""
    fits = all_fits(studies)
    return Table(
        (*FIT, "iteration", "updates", "passes", "objective", "gap", "gradient_norm", "mistakes"),
        (row for fit in fits for row in _steps(fit, slice(None))),
        rounded_rows=(row for fit in fits for row in _steps(fit, slice(-1, None))),
    )


def _steps(fit: Result, which: slice) -> Iterator[Row]:
    lead, trace, gaps, mistakes = identity(fit), fit.brief.trace, fit.gaps, fit.mistakes
    for i in range(len(gaps))[which]:
        yield lead | {
            "iteration": trace.iteration[i],
            "updates": trace.updates[i],
            "passes": trace.passes[i],
            "objective": trace.objective[i],
            "gap": gaps[i],
            "gradient_norm": trace.gradient_norm[i],
            "mistakes": mistakes[i] if mistakes else None,
        }


def costs(studies: list[Study]) -> Table:
    """The gap is text, since it names a row and is no result."""
    rows = (
        identity(fit) | {"gap": f"{gap:g}", "verdict": fit.verdict} | costs_to(fit, gap)
        for study in studies
        for fit in study.fits
        for gap in study.gaps
        if fit.brief.traits.solver
    )
    return Table((*FIT, "gap", *(f"{cost}_to_gap" for cost in COSTS), "verdict"), rows)


def timing(studies: list[Study]) -> Table:
    rows = (
        lead | {"iteration": iteration, "updates": updates, "seconds": seconds}
        for lead, trace in ((identity(fit), fit.brief.trace) for fit in all_fits(studies))
        for iteration, updates, seconds in zip(
            trace.iteration, trace.updates, trace.seconds, strict=True
        )
    )
    return Table((*FIT, "iteration", "updates", "seconds"), rows)
