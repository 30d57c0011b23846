"""The result of `logitlab.fit`: a model, how it was reached, and what can be said of it."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
lazy from pandas import DataFrame

from logitlab.arrays import Array
from logitlab.config.settings import Settings
from logitlab.core.progress import watched
from logitlab.core.result import Estimate
from logitlab.core.threads import numerics
from logitlab.core.trace import FINISHED, Trace, summed
from logitlab.errors import Finding, InputError
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.errors import dispersion_of
from logitlab.inference.joint import TermTest, term_tests
from logitlab.inference.wald import Inference
from logitlab.kinds.training import Training
from logitlab.models.checking import check, outcome_of
from logitlab.models.companion import Companions, Comparison
from logitlab.models.margins import Margins
from logitlab.models.model import Model
from logitlab.models.saved import save_model
from logitlab.models.selection import Selection
from logitlab.models.summary import summary
from logitlab.models.witness import Witness
from logitlab.verify.outcome import Outcome
from logitlab.verify.verdict import CLOSE, Verdict


@dataclass(repr=False)
class Fit:
    model: Model
    estimates: list[Estimate]  # one-vs-rest has one for each class, and local regression none
    findings: list[Finding]
    training: Training
    witness: Witness | None  # of rows that their owner may edit
    selection: Selection | None = None
    companions: Companions = field(default_factory=Companions)

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @property
    def coef(self) -> Array:
        """Slopes in original units: shape (d,), or (K, d) with one vector per class."""
        return self._per_class(self.model.coefficients[: len(self.model.slopes), 1:])

    @property
    def intercept(self) -> Any:
        return self._per_class(self.model.coefficients[:, 0])

    @property
    def nonzero(self) -> int | None:
        """How many slopes are not zero."""
        return int(np.count_nonzero(self.model.slopes)) if self.estimates else None

    @property
    def classes(self) -> list[Any]:
        return self.model.classes

    @property
    def stop_reason(self) -> str:
        """converged, solved, max_iter, max_updates, stalled, diverged, ended, ill_conditioned."""
        reasons = [estimate.solution.stop_reason for estimate in self.estimates] or ["solved"]
        return next((reason for reason in reasons if reason not in FINISHED), reasons[0])

    @property
    def iterations(self) -> int:
        return max((estimate.solution.iterations for estimate in self.estimates), default=0)

    @property
    def updates(self) -> int:
        """Over all problems. SGD and the perceptron make many in an epoch, other solvers one."""
        return sum(estimate.solution.updates for estimate in self.estimates)

    @property
    def has_estimate(self) -> bool:
        """False if the objective has no finite minimum."""
        infinite = any(estimate.existence.exists is False for estimate in self.estimates)
        return not (infinite and self.model.kind.member.seeks_optimum)

    @cached_property
    def trace(self) -> Trace:
        traces = [estimate.solution.trace for estimate in self.estimates]
        return summed(traces, self.model.parameters.anchor)

    @cached_property
    def inferences(self) -> list[Inference]:
        self._require_rows()
        with numerics(), watched("standard errors"):
            return [self.model.kind.member.infer(x, self.training) for x in self.estimates]

    @cached_property
    def coefficients(self) -> list[list[Coefficient]]:
        """By problem. Whether their errors hold depends on the solver's having arrived."""
        inferences, training = self.inferences, self.training
        labels = iter(training.labels if len(self.model.parameters.theta) > 1 else [""])
        rows_of = self.model.kind.rows_of
        return [
            rows_of(x.problem, found, [next(labels) for _ in x.problem.moving], training)
            for x, found in zip(self.estimates, inferences, strict=True)
        ]

    @cached_property
    def valid_coefficients(self) -> list[list[Coefficient]]:
        """The same, without the errors of a problem whose solver has not."""
        return [
            some if is_there else [row.short_of_optimum() for row in some]
            for some, is_there in zip(self.coefficients, self._arrivals(), strict=True)
        ]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        pairs = zip(self.estimates, self.inferences, strict=True)
        return [outcome_of(self.model, self.training, *pair) for pair in pairs]

    @cached_property
    def remarks(self) -> list[Finding]:
        """The findings, and then those about the standard errors."""
        more = (x for found in self.inferences if found.errors for x in found.errors.findings)
        return [*self.findings, *{finding.message: finding for finding in more}.values()]

    @cached_property
    def dispersion(self) -> float:
        """Pearson's, of an unpenalised model of amounts."""
        self._require_rows()
        if len(self.estimates) != 1 or not self.model.kind.seeks_optimum:
            return math.nan
        with numerics():
            return dispersion_of(self.estimates[0], self.model.kind.observations(self.training))

    @cached_property
    def log_likelihood(self) -> float:
        """Without any penalty. Over several problems, their sum."""
        self._require_rows()
        with numerics():
            parts = [self.model.kind.member.log_likelihood(x) for x in self.estimates]
        return sum(parts) if parts else math.nan

    @cached_property
    def summary(self) -> str:
        """The coefficient table, with standard errors where they are valid."""
        rows = self._shown
        outcome = self.stop_reason if self.has_estimate else "no finite estimate; stopped"
        steps = f"{self.iterations} iterations"
        if self.settings.is_by_row:
            steps = f"{self.updates} updates in {self.iterations} epochs"
        progress = f"{outcome} after {steps}" if self.estimates else ""
        n = self.training.design(self.settings.intercept).n
        return summary(
            self.model, progress, n, self.log_likelihood, rows, self.remarks, self.selection
        )

    @cached_property
    def term_tests(self) -> list[TermTest]:
        training, is_split = self.training, len(self.inferences) > 1
        group_of = {training.terms[j]: x for x, places in training.groups.items() for j in places}
        labels = training.labels if is_split else [""]
        with numerics():
            problems = zip(self.inferences, self.coefficients, labels, strict=False)
            return [x for found, rows, k in problems for x in term_tests(found, rows, group_of, k)]

    @property
    def margins(self) -> Margins:
        self._require_rows()
        if "effects" not in self.settings.member_listing.keys:
            raise InputError(f"'kind: {self.settings.kind}' has no marginal effects.")
        return Margins(self.model, self.training, self.inferences)

    @cached_property
    def table(self) -> DataFrame:
        """The coefficients, as in coefficients.csv."""
        return _frames().frame_of(row.cells(self.model.kind.family.ratio) for row in self._shown)

    @cached_property
    def covariance(self) -> DataFrame:
        """Of the coefficients: the one that the table's errors come from."""
        return _frames().covariance_frame(self.inferences, self._shown)

    @cached_property
    def tests(self) -> DataFrame:
        """Wald's test of each term, a factor or a spline counting as one."""
        return _frames().frame_of(map(asdict, self.term_tests if all(self._arrivals()) else ()))

    @cached_property
    def effects(self) -> DataFrame:
        """The average marginal effects of the columns under `effects`, or else of all."""
        effects = self.margins.effects(self.settings.effects or True)
        is_there = all(self._arrivals())
        return _frames().frame_of(asdict(x if is_there else x.short_of_optimum()) for x in effects)

    @property
    def crude(self) -> DataFrame:
        """The coefficients of each term when it is fitted alone."""
        if not self.settings.crude:
            raise InputError("Crude estimates are fits of their own: pass crude=True to get them.")
        rows = (row for x in self.companions.crude for some in x.coefficients for row in some)
        return _frames().frame_of(row.cells(self.model.kind.family.ratio) for row in rows)

    @property
    def comparison(self) -> Comparison | None:
        """The test that `against` asks for."""
        return self.companions.comparison

    def verify(self) -> Verdict:
        """Check the fit against statsmodels, as the workflow does."""
        self._require_rows()
        rows = self.training.blocks.peek(1000)
        with watched("verifying"):
            return check(self.model, self.training, self.outcomes, rows, self.companions).overall

    def predict(self, X: Any, **offsets: Any) -> Array:
        return self.model.predict(X, **offsets)

    def predict_proba(self, X: Any, **offsets: Any) -> Array:
        return self.model.predict_proba(X, **offsets)

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, for `logitlab.load` and `logitlab predict`."""
        save_model(self.model, Path(path))

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process or for disk keeps its tables, and not the training rows."""
        with suppress(InputError):
            for name in ("summary", "tests", *["effects"] * bool(self.settings.effects)):
                getattr(self, name)  # it is cached
        estimates = [replace(x, problem=None) for x in self.estimates]  # type: ignore[arg-type]
        return vars(self) | {"estimates": estimates, "training": None, "witness": None}

    def __repr__(self) -> str:
        return f"<logitlab.Fit: {self.settings.kind}, {self.stop_reason}>"

    def __str__(self) -> str:
        return self.summary

    @property
    def _shown(self) -> list[Coefficient]:
        return [row for some in self.valid_coefficients for row in some]

    def _arrivals(self) -> list[bool]:
        """Whatever the solver was asked for, errors hold as near as a verdict of `close` needs."""
        if not self.has_estimate or (
            self.stop_reason in FINISHED and (self.settings.tol or 0) <= CLOSE
        ):
            return [True] * len(self.estimates)
        with numerics():
            return [
                bool(np.isnan(found.std_error).all()) or x.distance <= CLOSE
                for x, found in zip(self.estimates, self.inferences, strict=True)
            ]

    def _require_rows(self) -> None:
        if self.training is None or (self.witness and not self.witness.holds()):
            raise InputError(
                "That needs the training rows, and X, y or the weights were changed after the fit, "
                "or left behind by a copy. Ask for it first, or fit to a copy of the rows."
            )

    def _per_class(self, values: Array) -> Any:
        if not self.estimates:
            raise InputError("Local regression fits a line per query, so it has no coefficients.")
        return values[0] if len(values) == 1 else values


def _frames() -> Any:
    return import_module("logitlab.models.frames")  # pandas is slow to import
