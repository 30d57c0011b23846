"""Which standard errors a fit gets, and why."""

import math
from dataclasses import dataclass, field, replace

lazy from scipy.special import chdtrc

from logitlab.core.design import EPSILON
from logitlab.core.problem import Problem
from logitlab.core.result import Estimate
from logitlab.errors import Finding
from logitlab.inference.observations import Observations
from logitlab.limits import MAX_HESSIAN_SIDE

_OVERDISPERSED_BELOW = 0.01  # the p-value of Pearson's statistic
_FEW_CLUSTERS = 30
_ROUNDING = 20 * EPSILON  # of the target: residuals below this are no noise


@dataclass(frozen=True)
class Errors:
    kind: str  # classical, robust or clustered
    freedom: float = math.inf  # of the t distribution of tests and intervals; NaN if none holds
    reason: str = ""  # what rules out classical ones
    findings: list[Finding] = field(default_factory=list)


def obstacle_of(problem: Problem) -> str:
    """Why its estimate has no valid standard errors of any kind, if that is so."""
    if problem.penalty:
        return f"the {'l1' if problem.penalty.is_sparse else 'l2'} penalty biases the estimate"
    if problem.size > MAX_HESSIAN_SIDE:
        return f"over {MAX_HESSIAN_SIDE:,} coefficients"
    if problem.family.has_dispersion and problem.design.n <= problem.size:
        return "no rows are left to estimate the noise"
    return ""


def dispersion_of(estimate: Estimate, observations: Observations) -> float:
    """Pearson's. Labels have none, and a penalty leaves its degrees of freedom unknown."""
    freedom = observations.count - estimate.problem.size
    is_defined = observations.are_amounts and freedom > 0 and not estimate.problem.penalty
    return estimate.pearson / freedom if is_defined else math.nan


def errors_for(asked: str, estimate: Estimate, observations: Observations) -> Errors:
    """`asked` is the key `errors`."""
    errors = _chosen(asked, estimate, observations)
    if not _is_exact(estimate):
        return errors
    message = (
        "The terms give the target exactly, so it may be a leak, such as their total. What is left "
        "is rounding, on which no test or interval can rest."
    )
    return replace(errors, freedom=math.nan, findings=[Finding("exact_fit", [], message)])


def _is_exact(estimate: Estimate) -> bool:
    problem = estimate.problem
    square = problem.response.moments[1] if problem.family.is_quadratic else 1.0
    return problem.family.has_dispersion and estimate.dispersion <= _ROUNDING**2 * square


def _chosen(asked: str, estimate: Estimate, observations: Observations) -> Errors:
    problem, clusters = estimate.problem, observations.clusters
    freedom = estimate.n - problem.size if problem.family.has_dispersion else math.inf
    reason = _against_classical(estimate, observations)
    if asked == "classical" or (asked == "auto" and not reason):
        message = f"The errors are classical, as asked, but do not hold: {reason}."
        return Errors("classical", freedom, reason, [Finding("errors", [], message)] * bool(reason))
    if clusters is None:
        message = f"The standard errors are robust, since {reason}."
        is_news = asked == "auto"
        return Errors("robust", freedom, reason, [Finding("errors", [], message)] * is_news)
    message = (
        f"There are only {clusters} clusters. With fewer than {_FEW_CLUSTERS}, clustered errors "
        "tend to be too small, and the p-values with them."
    )
    few = [Finding("few_clusters", [], message)] * (clusters < _FEW_CLUSTERS)
    return Errors("clustered", clusters - 1, reason, few)


def _against_classical(estimate: Estimate, observations: Observations) -> str:
    problem = estimate.problem
    if observations.clusters is not None:
        return "the rows come in clusters"
    if observations.is_survey:
        return "the rows have sampling weights"
    if problem.response.weighted is not problem.response.counted:
        return "the classes are weighted"
    if observations.are_fractions:
        return "the target holds fractions, and no weights say of how many events"
    is_fixed = problem.family.counts_events and not problem.family.fits_its_variance
    if is_fixed and (dispersion := dispersion_of(estimate, observations)) > 1:
        freedom = observations.count - problem.size
        if chdtrc(freedom, estimate.pearson) < _OVERDISPERSED_BELOW:
            return f"the target varies {dispersion:.3g} times as much as the model allows"
    return ""
