"""Rewrite the records of ridge fits as those of lassos, whose zeros and choices are then known.

Each split gets values of its own, as under `l1: auto`. The j-th slope is zero once the penalty
exceeds 1/(j + 1)², and is then not listed for odd j, as in a large model.
"""

import json
from dataclasses import replace

from logitlab.errors import Finding
from logitlab.models.selection import CoefficientPath
from logitlab.records.entry import Entry
from logitlab.records.storage import read_record, write_record
from logitlab.scoring.scores import ScoresByPart
from logitlab.verify.verdict import Check

CHOSEN, BEST = 13, 16  # positions in the grid; later folds choose later ones
EDGE = Finding("selection", [], "The choice lies at the grid's edge.")


def kept_at(l1):
    return sum(l1 <= 1 / (j + 1) ** 2 for j in range(30))


def as_lassos(steps, dataset):
    """Of the entries `path` and `picked`. The latter gets a final model too."""
    files = steps.records(dataset)
    folders, (scores,), (checks,) = files["fits"], files["scores"], files["checks"]
    path, picked = map(Entry.open, folders)
    by_fold = [[fit for fit in path.fits if fit.fold == fold] for fold in range(3)]
    by_fold = [[_lasso(fit, rank) for rank, fit in enumerate(fits)] for fits in by_fold]
    replace(path, fits=[fit for fits in by_fold for fit in fits]).save(folders[0])
    chosen = list(map(_chosen, picked.fits, by_fold))
    replace(picked, fits=[*chosen, _final(chosen[0])]).save(folders[1])
    for file, kind, last in (
        (scores, ScoresByPart, lambda first: {"train": first["train"]}),
        (checks, Check, lambda first: first),
    ):
        records = read_record(file, dict[str, list[kind]])
        records["picked"].append(last(records["picked"][0]))
        write_record(file, records)
    models = {"models": list(steps.plan.experiment.models), "metric": None}
    made = {"tables": steps.tables, "summary": steps.root / "summary.txt"}
    steps.call("tables", [], models, **steps.records(), **made)


def _lasso(fit, rank):
    l1, record = fit.swept["l2"] * 1.1 ** (fit.fold - 1), fit.open()
    (intercept, *slopes), kept = record.coefficients[0], kept_at(l1)
    zeros = [replace(row, estimate=0.0) for row in slopes[kept:] if row.place[1] % 2]
    record = replace(
        record,
        settings=record.settings.model_copy(update={"l1": l1, "l2": 0.0}),
        coefficients=[[intercept, *slopes[:kept], *zeros]],
        nonzero=kept,
    )
    write_record(fit.record, record)
    return replace(
        fit,
        params=f"l1={l1:.6g}",
        swept={"l1": l1},
        setting=f"l1=auto-{rank:03}",
        rungs={"l1": rank},
    )


def _chosen(fit, line):
    trials = [
        replace(trial, params=x.params, swept=x.swept, nonzero=kept_at(x.swept["l1"]))
        for trial, x in zip(fit.selection.trials, line, strict=True)
    ]
    records = [point.open() for point in line]
    slopes = [
        {row.term: row.estimate * row.scale for row in r.coefficients[0][1:]} for r in records
    ]
    path = CoefficientPath(
        "l1",
        [point.swept["l1"] for point in line],
        [record.nonzero for record in records],
        {term: [found.get(term, 0.0) for found in slopes] for term in slopes[-1]},
    )
    place = CHOSEN + 2 * fit.fold
    selection = replace(fit.selection, rule="one_se", trials=trials, best=BEST, chosen=place)
    selection = replace(selection, path=path, findings=[EDGE] * (fit.fold == 2))
    point = line[place]
    return replace(
        fit, params=point.params, swept=point.swept, record=point.record, selection=selection
    )


def _final(fit):
    about = json.loads((fit.split / "split.json").read_text())
    about |= {"params": "rows=all", "fold": None, "test": None}
    about["account"] |= {"rows_train": about["account"]["rows_read"], "rows_test": 0}
    (split := fit.split.with_name("all")).mkdir()
    (split / "split.json").write_text(json.dumps(about))
    named = {"params": f"rows=all {fit.params}", "setting": "rows=all", "fold": None}
    return replace(fit, split=split, is_final=True, **named)
