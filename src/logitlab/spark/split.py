"""Split and encode the shards. Each becomes a split of its own, and the driver keeps a sample."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from logitlab.config.dataset import Dataset, SplitRule
from logitlab.config.schema import as_list
from logitlab.data.about import Account
from logitlab.data.contract import SAME_FILE, Contract, LevelRule
from logitlab.data.encoder import Encoder
from logitlab.data.store import Part, Split, open_split, replace_hashes, save_split
from logitlab.errors import Finding, counted, rows_that_have
from logitlab.files import digest, write_json, write_text
from logitlab.spark.session import on_executors
from logitlab.spark.shard import Shard
from logitlab.spark.sharded import Sharded
from logitlab.spark.survey import Survey, survey

_SAMPLE_ROWS = 2_000
_REMARKS = {
    "imputed": "'{name}' is missing in {rows}, and is filled from the training rows.",
    "unseen_level": "{have} a level of '{name}' that no training row has.",
    "out_of_range": "{have} a value of '{name}' far outside the training range.",
}


@dataclass(frozen=True)
class _Encoded:
    rows: dict[str, int]  # by part, as are the hashes
    hashes: dict[str, str | None]
    remarks: Counter[tuple[str, str]]  # cells, by the kind of finding and the column


def write_splits(
    table: Path, spec: Dataset, seeds: list[int], folder: Path, index_csv: Path
) -> None:
    about, rule = Sharded.open(table), spec.split or SplitRule.model_validate({})
    shards = [Shard(table.resolve() / "shards", k, spec, about) for k in range(about.shards)]
    grid = product(as_list(spec.polynomial), as_list(rule.test), seeds)
    for number, (degree, share, seed) in enumerate(grid):
        found = survey(shards, share, seed)
        rows = found.rows
        split = Split(
            params=spec.params(degree, share),
            swept=spec.swept(degree, share),
            seed=seed,
            fold=None,
            task=about.task,
            target=about.target,
            classes=about.classes,
            classes_declared=bool(spec.classes),
            ordered=False,
            encoder=Encoder.under(found.contract, degree, rows["train"]),
            offsets=about.offsets,
            weight_type=found.weight_type,
            imputed_share=found.imputed_share,
            account=Account(  # its cells and its hash are known once the shards are encoded
                about.rows_read, sum(rows.values()), rows["train"], rows["test"], 0, ""
            ),
            findings=[],
            train=Part(np.empty((0, 0)), np.empty(0), np.empty(0)),
            test=None,
            cluster=spec.cluster,
        )
        _write_split(shards, split, found, share, folder.resolve() / str(number))
    write_text(index_csv, "params,seed,fold,row,part\n")  # rows in Spark have no positions


def _write_split(
    shards: list[Shard], split: Split, found: Survey, share: float, folder: Path
) -> None:
    spec, about, rows = shards[0].spec, shards[0].about, found.rows
    names = [f"shards/{number}" for number in range(len(shards))]
    reports = on_executors(
        spec.master,
        lambda task: _encode(task[0], split, found, share, folder / task[1]),
        list(zip(shards, names, strict=True)),
    )
    hashes = {part: rows[part] and digest([r.hashes[part] for r in reports]) for part in rows}
    remarks = sum((report.remarks for report in reports), Counter())
    imputed = sum(count for (kind, _), count in remarks.items() if kind == "imputed")
    account = replace(split.account, cells_imputed=imputed, sha256=digest(hashes))
    dropped = account.rows_dropped
    lacking = (
        f"{dropped:,} rows are dropped because their weight is 0 or a needed value is missing."
    )
    findings = about.findings + [Finding("dropped", [], lacking)] * bool(dropped) + found.findings
    findings += [_remark(*about, count) for about, count in sorted(remarks.items())]
    by_shard = {name: report.rows for name, report in zip(names, reports, strict=True)}
    largest = {part: max(names, key=lambda x: by_shard[x][part]) for part in rows if rows[part]}
    samples = {part: _sample(open_split(folder / x).parts[part]) for part, x in largest.items()}
    save_split(replace(split, account=account, findings=findings, **samples), folder)  # type: ignore[arg-type]
    replace_hashes(folder, hashes["train"] or None, hashes["test"] or None)
    write_json(folder / "shards.json", {"master": spec.master, "rows": by_shard})


def _encode(shard: Shard, split: Split, found: Survey, share: float, folder: Path) -> _Encoded:
    usable, divided = shard.usable, shard.parts(share, split.seed)
    parts = {
        name: Part(
            split.encoder.transform(usable.features.take(rows)),
            usable.target.values[rows].astype(float),
            rows,
            None if usable.weights is None else usable.weights[rows] / found.weight_unit[name],
            None if usable.offset is None else usable.offset[rows],
            None if usable.cluster is None else usable.cluster[rows],
        )
        for name, rows in divided.items()
        if len(rows)
    }
    hashes = save_split(replace(split, **parts), folder)  # type: ignore[arg-type]
    return _Encoded(
        {name: len(rows) for name, rows in divided.items()},
        {name: hashes.get(name) for name in divided},
        _remarks(shard, found.contract),
    )


def _remarks(shard: Shard, contract: Contract) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for rule in contract.rules:
        column = shard.usable.features.columns[rule.name]
        counts["imputed", rule.name] = int(column.missing.sum())
        if isinstance(rule, LevelRule):
            counts["unseen_level", rule.name] = int(rule.is_unseen(column).sum())
        else:
            counts["out_of_range", rule.name] = int(rule.is_far(column.values, SAME_FILE).sum())
    return counts


def _sample(part: Part) -> Part:
    """A shard is in hash order, so its first rows are a random sample."""
    return Part(**{key: v[:_SAMPLE_ROWS] for key, v in vars(part).items() if v is not None})


def _remark(kind: str, name: str, count: int) -> Finding:
    words = {"rows": counted(count, "row"), "have": rows_that_have(count, "test")}
    return Finding(kind, [name], _REMARKS[kind].format(name=name, **words))
