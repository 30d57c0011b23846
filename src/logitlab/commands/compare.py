"""`logitlab compare`: whether two result folders agree, and what changed between them."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from logitlab.errors import InputError, listing
from logitlab.files import read_json
from logitlab.pipeline.markers import has_unfinished_run
from logitlab.report.tables.columns import ANSWERS
from logitlab.report.tables.formats import read_table
from logitlab.report.text import one_line
from logitlab.urls import without_secrets

# How a solver got there may turn on the last bit, and is no part of the answer.
_ROUTE = {"reference", "distance", "stop_reason", "iterations", "updates", "message", "passes"}
_ROUTE |= {"passes_to_close", "reference_estimate", "solver", "sha256", "unconverged"}
# Without a finite estimate, these are set by where the solver happened to stop.
_UNSETTLED = {"log_loss", "log_likelihood", "deviance", "auc", "auc_low", "auc_high"}
_MOST_SHOWN = 25


def main(first: Path, second: Path, rtol: float, atol: float) -> int:
    for folder in (first, second):
        if fault := _fault(folder):
            raise InputError(f"{folder} does not hold one finished run: {fault}.")
    found = [line for name in ANSWERS for line in _differences(name, first, second, rtol, atol)]
    for line in found[:_MOST_SHOWN]:
        print(one_line(line))
    if len(found) > _MOST_SHOWN:
        print(f"... and {len(found) - _MOST_SHOWN:,} more")
    print(*_changes(first, second), sep="\n")
    outcome = f"differ in {len(found):,} places" if found else "agree"
    print(f"The results {outcome} (relative tolerance {rtol:g}, absolute {atol:g}).")
    return int(bool(found))


def _fault(folder: Path) -> str | None:
    if lacking := [name for name in ANSWERS if not (folder / f"tables/{name}.csv").exists()]:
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


def _differences(name: str, first: Path, second: Path, rtol: float, atol: float) -> Iterator[str]:
    ours, theirs = (
        {
            tuple(row[key] for key in ANSWERS[name]): row
            for row in read_table(folder / f"tables/{name}.csv")
        }
        for folder in (first, second)
    )
    for key in ours | theirs:
        place = f"{name} [{', '.join(filter(None, key))}]"
        if key not in ours or key not in theirs:
            yield f"{place}: only in {first if key in ours else second}"
            continue
        a, b = ours[key], theirs[key]
        skipped = _ROUTE | (_UNSETTLED if a.get("verdict") == "no_estimate" else set())
        for column in (c for c in a if c in b and c not in skipped):
            if not _agree(a[column], b[column], rtol, atol):
                yield f"{place} {column}: {a[column] or 'empty'} against {b[column] or 'empty'}"


def _agree(a: str, b: str, rtol: float, atol: float) -> bool:
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=rtol, abs_tol=atol)
    except ValueError:
        return False


def _changes(first: Path, second: Path) -> Iterator[str]:
    paths = [folder / "provenance.json" for folder in (first, second)]
    if not all(path.exists() for path in paths):
        yield "What changed is unknown: a folder has no provenance.json."
        return
    a, b = map(read_json, paths)
    for part in ("data", "config", "code", "libraries", "platform"):
        changed = list(_changed_keys(a[part], b[part]))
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
