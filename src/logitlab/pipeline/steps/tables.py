"""Gather every split, fit, score and verdict into the tables."""

from collections import defaultdict
from pathlib import Path

from logitlab.files import read_json, write_text
from logitlab.pipeline.entries import Entry, by_dataset
from logitlab.pipeline.manifest import Manifest
from logitlab.report.tables.digest import run_digest
from logitlab.report.tables.formats import write_table
from logitlab.report.tables.rows import Row, Tables, add_findings, add_fit, add_split
from logitlab.report.tables.spread import add_spread


def run(
    fits: list[Path],
    scores: list[Path],
    checks: list[Path],
    tables: list[Path],
    summary: Path,
    models: list[str],
) -> None:
    rows = Tables(list)
    for entries, scored, checked in zip(by_dataset(fits).values(), scores, checks, strict=True):
        _gather(rows, entries, read_json(scored), read_json(checked))
    add_spread(rows)
    for path in tables:
        if path.suffix == ".csv":
            write_table(path, rows[path.stem])
    write_text(summary, run_digest(rows, models))
    Manifest(summary.parent).add({path: path for path in (*tables, summary)})


def _gather(
    tables: Tables, entries: list[Entry], scores: dict[str, list[Row]], checks: dict[str, list[Row]]
) -> None:
    dataset = entries[0].dataset
    splits, findings = {}, defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
    for entry in entries:
        model = entry.model
        tables["selection"] += [{"dataset": dataset, "model": model} | r for r in entry.selection]
        for fit, score, check in zip(entry.fits, scores[model], checks[model], strict=True):
            if fit["split"] not in splits:
                splits[fit["split"]] = read_json(Path(fit["split"], "split.json"))
                add_split(tables, dataset, splits[fit["split"]])
            about, record = splits[fit["split"]], read_json(Path(fit["record"]))
            ratio = about["account"]["rows_test"] / about["account"]["rows_train"]
            identity = {"dataset": dataset, "model": model, "split_params": about["params"]}
            identity |= {key: fit[key] for key in ("params", "seed", "fold", "setting")}
            identity |= {"test_over_train": ratio}
            add_fit(tables, identity, record, score, check)
            findings[fit["split"]][model] += record["findings"] + fit["findings"]
    for place, about in splits.items():
        split = {"dataset": dataset} | {key: about[key] for key in ("params", "seed", "fold")}
        add_findings(tables, split, findings[place])
