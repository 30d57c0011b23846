"""`logitlab compare`: whether two result folders agree, and what changed between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from logitlab.catalogue.tables import FIT, answer_keys
from logitlab.commands.agreement import Cells, Tolerance, fit_of, same_answers
from logitlab.errors import InputError, listing
from logitlab.files import read_json
from logitlab.grouping import grouped
from logitlab.pipeline.markers import has_unfinished_run
from logitlab.pipeline.takeover import FIRST_TABLES
from logitlab.report.tables.formats import read_table
from logitlab.report.text import one_line
from logitlab.urls import without_secrets

# How a solver got there may turn on the last bit, and is no part of the answer.
_ROUTE = {"solver", "stop_reason", "iterations", "updates", "passes", "passes_to_close"}
_ROUTE |= {"unconverged"}
_CHECKING = {"reference", "distance", "message", "reference_estimate", "reference_std_error"}
_STEP = ("iteration", "updates", "passes", "objective", "mistakes")
_WORDING = {"note", "sha256"}  # what changed in the data is said apart
# Without a finite estimate, these are set by where the solver happened to stop.
_UNSETTLED = {"log_loss", "log_likelihood", "deviance", "auc", "auc_low", "auc_high"}
_UNSETTLED |= {"brier", "calibration_slope"}
_MOST_SHOWN = 25
_SIXTH_DIGIT = 1.1e-5  # `params` shows a computed value to six digits, and the last may turn


def main(first: Path, second: Path, rtol: float, atol: float, route: bool = False) -> int:
    for folder in (first, second):
        if fault := _fault(folder):
            raise InputError(f"{folder} does not hold one finished run: {fault}.")
    shared = [name for name in answer_keys() if _has(first, name) and _has(second, name)]
    folders = _Folders(first, second, Tolerance(rtol, atol), route)
    found = [*folders.departures()] if route else []
    found += [line for name in shared for line in folders.differences(name)]
    for line in found[:_MOST_SHOWN]:
        print(one_line(line))
    if len(found) > _MOST_SHOWN:
        print(f"... and {len(found) - _MOST_SHOWN:,} more")
    print(*_changes(first, second), sep="\n")
    outcome = f"differ in {len(found):,} places" if found else "agree"
    print(f"The results {outcome} (relative tolerance {rtol:g}, absolute {atol:g}).")
    return int(bool(found))


def _has(folder: Path, table: str) -> bool:
    return (folder / f"tables/{table}.csv").exists()


def _fault(folder: Path) -> str | None:
    if lacking := [x for x in answer_keys() if x in FIRST_TABLES and not _has(folder, x)]:
        return f"it has no tables/{lacking[0]}.csv"
    if has_unfinished_run(folder):
        return "its last run failed or is still going on, and its tables are from an earlier one"
    if (folder / "provenance.json").exists():
        data = read_json(folder / "provenance.json")["data"]
        used: dict[str, str] = {}
        for row in read_table(folder / "tables/data.csv"):
            used.setdefault(row["dataset"], row["sha256"])
        if used != {name: hashes["sha256"] for name, hashes in data.items()}:
            return "its tables and its provenance.json come from different data"
    return None


@dataclass
class _Folders:
    first: Path
    second: Path
    tolerance: Tolerance
    with_route: bool

    def tables(self, name: str) -> list[list[Cells]]:
        tables = [read_table(x / f"tables/{name}.csv") for x in (self.first, self.second)]
        _align_ratios(*tables)
        _align_params(
            tables[0], tables[1], Tolerance(max(self.tolerance.relative, _SIXTH_DIGIT), 0)
        )
        return tables

    @cached_property
    def same_answers(self) -> dict[tuple[str, ...], float]:
        return same_answers(
            self.tables("verification"), self.tables("coefficients"), self.tolerance
        )

    def differences(self, name: str) -> Iterator[str]:
        columns, tolerance = answer_keys()[name], self.tolerance
        ours, theirs = ({tuple(map(x.get, columns)): x for x in rows} for rows in self.tables(name))
        for key, row in (ours | theirs).items():
            place, apart = _place(name, key), self.same_answers.get(fit_of(row))
            if key not in ours or key not in theirs:
                if not tolerance.holds(
                    row.get("estimate", ""), "0"
                ):  # a large lasso lists no zeros
                    yield f"{place}: only in {self.first if key in ours else self.second}"
                continue
            a, b = ours[key], theirs[key]
            skipped = _CHECKING | _WORDING | (set() if self.with_route else _ROUTE)
            skipped |= _UNSETTLED if a.get("verdict") == "no_estimate" else set()
            for column in (c for c in a if c in b and c not in skipped):
                own = tolerance.of_one_answer(apart, a, column) if apart else tolerance
                if not own.holds(a[column], b[column]):
                    yield f"{place} {_contrast(column, a, b)}"

    def departures(self) -> Iterator[str]:
        """For each fit, the first recorded step at which the two traces part."""
        for folder in (x for x in (self.first, self.second) if not _has(x, "convergence")):
            raise InputError(f"--route needs {folder / 'tables/convergence.csv'}.")
        ours, theirs = (grouped(rows, fit_of) for rows in self.tables("convergence"))
        for fit in filter(theirs.__contains__, ours):
            parted = (
                f"{_place('convergence', fit)} at iteration {a['iteration']}, {_contrast(c, a, b)}"
                for a, b in zip(ours[fit], theirs[fit], strict=False)
                for c in _STEP
                if c in a and c in b and not self.tolerance.holds(a[c], b[c])
            )
            yield from islice(parted, 1)


def _place(table: str, key: tuple[str | None, ...]) -> str:
    return f"{table} [{', '.join(filter(None, key))}]"


def _contrast(column: str, a: Cells, b: Cells) -> str:
    return f"{column}: {a[column] or 'empty'} against {b[column] or 'empty'}"


def _align_ratios(*tables: list[Cells]) -> None:
    """Release 0.1.0 has gamma's `mean_ratio` under `rate_ratio`."""
    if any(rows and "mean_ratio" not in rows[0] for rows in tables):
        for row in (row for rows in tables for row in rows if row.get("mean_ratio")):
            row["rate_ratio"] = row["mean_ratio"]


def _align_params(ours: list[Cells], theirs: list[Cells], tolerance: Tolerance) -> None:
    """Give their rows our `params`, where the two differ only in the last digits of a number."""

    def series(row: Cells) -> tuple:
        return tuple(row.get(column) for column in FIT if column != "params")

    def is_near(*texts: str) -> bool:
        a, b = (text.replace("=", " ").split() for text in texts)
        return len(a) == len(b) and all(map(tolerance.holds, a, b, strict=True))

    our_series = grouped(ours, series)
    for key, rows in grouped(theirs, series).items():
        by_params = grouped(rows, lambda row: row.get("params", ""))
        known = dict.fromkeys(row.get("params", "") for row in our_series.get(key, ()))
        unmatched = [params for params in known if params not in by_params]
        for params in (params for params in by_params if params not in known):
            if match := next((text for text in unmatched if is_near(text, params)), None):
                unmatched.remove(match)
                for row in by_params[params]:
                    row["params"] = match


def _changes(first: Path, second: Path) -> Iterator[str]:
    paths = [folder / "provenance.json" for folder in (first, second)]
    if not all(path.exists() for path in paths):
        yield "What changed is unknown: a folder has no provenance.json."
        return
    a, b = map(read_json, paths)
    solvers = ["solvers"] * any(record.get("solvers") for record in (a, b))
    for part in ("data", "config", *solvers, "code", "libraries", "platform"):
        changed = list(_changed_keys(a.get(part, {}), b.get(part, {})))
        yield f"{part}: {f'changed: {listing(changed, 6)}' if changed else 'same'}"


def _changed_keys(a: Any, b: Any, path: str = "") -> Iterator[str]:
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from _changed_keys(a.get(key), b.get(key), f"{path}.{key}".lstrip("."))
    elif a != b:
        a, b = (without_secrets(value) if isinstance(value, str) else value for value in (a, b))
        is_short = not any(
            isinstance(value, dict | list) or len(str(value)) > 16 for value in (a, b)
        )
        yield f"{path} ({a} to {b})" if is_short and a != b else path
