"""Joint tests, marginal effects and tests of nested models."""

from collections.abc import Iterator
from dataclasses import asdict

from logitlab.catalogue.tables import FIT
from logitlab.inference.coefficient import NUMBERS
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity, source

_END = ("errors", "rows", "verdict", "note")
TESTS = ("class", "term", "df", "statistic", "p_value")
EFFECTS = ("class", "term", *NUMBERS)
COMPARISONS = ("against", "n", "df", "statistic", "p_value", "method")


def tests(studies: list[Study]) -> Table:
    rows = (row for fit in all_fits(studies) for row in term_test_rows(fit))
    return Table((*FIT, *TESTS, "n", *_END), rows)


def effects(studies: list[Study]) -> Table:
    rows = (row for fit in all_fits(studies) for row in effect_rows(fit))
    return Table((*FIT, *EFFECTS, "n", *_END), rows)


def comparisons(studies: list[Study]) -> Table:
    rows = (row for fit in all_fits(studies) for row in comparison_rows(fit))
    return Table((*FIT, *COMPARISONS, *_END), rows)


def term_test_rows(fit: Result) -> Iterator[Row]:
    return (_lead(fit) | {"class": x.label} | asdict(x) for x in fit.tests())


def effect_rows(fit: Result) -> Iterator[Row]:
    return (_lead(fit) | {"class": x.label} | asdict(x) for x in fit.effects())


def comparison_rows(fit: Result) -> Iterator[Row]:
    if found := fit.comparison():
        comparison, verdict = found
        yield _lead(fit) | asdict(comparison) | {"verdict": verdict}


def _lead(fit: Result) -> Row:
    return identity(fit) | source(fit) | {"errors": fit.errors, "verdict": fit.verdict}
