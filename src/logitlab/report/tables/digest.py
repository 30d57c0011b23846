"""What a run prints when it ends: scores, verdicts, and what needs attention."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from statistics import fmean

from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.tables.columns import FIT
from logitlab.report.tables.formats import Rounded
from logitlab.report.tables.rows import Row, Tables
from logitlab.report.tables.spread import verdict_counts
from logitlab.report.text import one_line

_MOST_ROWS, _MOST_NOTES = 40, 20
_SAID_BY_VERDICTS = ("separation", "wide")
_SHOWN = {
    "precision": ("positive", "accuracy", "precision", "recall", "f1", "auc", "verdict"),
    "regression": ("rmse", "mae", "r2", "verdict"),
}


def run_digest(tables: Tables, models: list[str]) -> str:
    sections = []
    tested = {row["dataset"] for row in tables["data"] if row["rows_test"]}
    for name, metrics in _SHOWN.items():
        if rows := [r for r in tables[name] if (r["part"] == "test") == (r["dataset"] in tested)]:
            columns = *FIT[:3], "part", "splits", *metrics
            sections.append(Rounded(_over_splits(rows, metrics), columns, _MOST_ROWS).plain())
    notes = _cut(_verdict_notes(tables["verification"]), "verification")
    notes += _cut(_finding_notes(tables["diagnostics"]), "diagnostics")
    if idle := [m for m in models if all(row["model"] != m for row in tables["verification"])]:
        notes.append(f"No dataset suits these models, so they were not fitted: {listing(idle)}.")
    verdicts = verdict_counts(tables["verification"])
    wrapped = [
        textwrap.fill(one_line(n), 100, initial_indent="- ", subsequent_indent="  ") for n in notes
    ]
    return "\n\n".join([*sections, "\n".join([f"Verdicts: {verdicts}.", *wrapped])]) + "\n"


def _over_splits(rows: list[Row], columns: tuple[str, ...]) -> list[Row]:
    """A row for each setting, with the mean over its seeds and folds."""
    groups: dict[tuple, list[Row]] = {}
    for row in rows:
        groups.setdefault((row["dataset"], row["model"], row["setting"]), []).append(row)
    return [
        runs[0]
        if len(runs) == 1
        else runs[0]
        | {
            "params": runs[0]["setting"],
            "splits": f"mean of {len(runs)}",
            "verdict": verdict_counts(runs),
        }
        | {c: fmean(r[c] for r in runs) for c in columns if isinstance(runs[0].get(c), float)}
        for runs in groups.values()
    ]


def by_cause(findings: list[Row]) -> list[list[Row]]:
    """Findings grouped by what they say, which every split and model may repeat.

    Counts in a message differ between splits. So findings are the same if they have one kind and
    the same terms, and come in the same place among such findings of their split and model.
    """
    causes: dict[tuple, list[Row]] = defaultdict(list)
    seen: Counter[tuple] = Counter()
    for row in findings:
        cause = row["dataset"], row["kind"], row["terms"]
        where = (*cause, *(row.get(key) for key in FIT[1:]))
        causes[(*cause, seen[where])].append(row)
        seen[where] += 1
    return list(causes.values())


def _verdict_notes(checks: list[Row]) -> list[str]:
    """For each model and verdict that needs attention, the first fit's message."""
    doubtful = (row for row in checks if row["verdict"] not in ("verified", "close"))
    groups = grouped(doubtful, lambda row: (row["dataset"], row["model"], row["verdict"]))
    return _notes((rows[0], len(rows) - 1) for rows in groups.values())


def _finding_notes(findings: list[Row]) -> list[str]:
    """Each cause once for each model. The first of every kind leads, in case the list is cut."""
    firsts = [
        of_model[0]
        for rows in by_cause([r for r in findings if r["kind"] not in _SAID_BY_VERDICTS])
        for of_model in grouped(rows, lambda row: row.get("model", "")).values()
    ]
    counts: dict[tuple, Iterator[int]] = defaultdict(count)
    firsts.sort(key=lambda row: next(counts[row["dataset"], row["kind"]]))
    return _notes((row, 0) for row in firsts)


def _notes(rows: Iterable[tuple[Row, int]]) -> list[str]:
    """A note for each message, naming whom it is about. A row may stand for so many more fits."""
    subjects: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row, more in rows:
        name = f"{row.get('model', '')} {row['params']}".strip()
        name += f" and {more:,} more of its fits" * bool(more)
        subjects[row["dataset"], row["message"]] += [name] * bool(name)
    return [
        f"{dataset}{f' ({listing(names)})' if names else ''}: {message}"
        for (dataset, message), names in subjects.items()
    ]


def _cut(notes: list[str], table: str) -> list[str]:
    more = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], f"{more:,} more are in {table}.csv."] if more > 1 else notes
