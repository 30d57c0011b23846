"""Each fit's verdict, and how its solver got there."""

from logitlab.catalogue.tables import FIT
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, all_but, identity

_COLUMNS = (
    *(*FIT, "verdict", "reference", "distance", "stop_reason", "iterations", "updates"),
    *("log_likelihood", "message", "passes", "passes_to_close", "aic", "bic", "kind", "solver"),
    *("n", "nonzero", "dispersion"),
)


def verification(studies: list[Study]) -> Table:
    rounded = all_but(_COLUMNS, "kind", "solver", "updates", "passes", "n")
    rounded.insert(rounded.index("aic"), "n")  # AICs compare only on the same rows
    return Table(_COLUMNS, map(verification_row, all_fits(studies)), rounded)


def verification_row(fit: Result) -> Row:
    brief, verdict = fit.brief, fit.check.overall
    return identity(fit) | {
        "verdict": verdict.verdict,
        "reference": verdict.reference,
        "distance": verdict.distance,
        "stop_reason": brief.stop_reason,
        "iterations": brief.iterations,
        "updates": sum(outcome.updates for outcome in brief.outcomes),
        "log_likelihood": brief.log_likelihood,
        "message": verdict.message,
        "passes": brief.trace.passes[-1] if brief.trace.passes else None,
        "passes_to_close": verdict.passes_to_close,
        "aic": brief.aic,
        "bic": brief.bic,
        "kind": brief.settings.kind,
        "solver": brief.traits.solver,
        "n": brief.n,
        "nonzero": brief.nonzero,
        "dispersion": brief.dispersion,
    }
