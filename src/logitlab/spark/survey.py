"""What the training rows of all shards show, gathered before any of them is encoded."""

from dataclasses import dataclass, replace

import numpy as np

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType
from logitlab.data.columns import Column, Features
from logitlab.data.contract import Contract, LevelRule, NumberRule, Rule, rule_of
from logitlab.data.split_findings import column_findings
from logitlab.data.weights import check_total, weight_type_of
from logitlab.errors import Finding, InputError
from logitlab.spark.session import on_executors
from logitlab.spark.shard import Shard

Condensed = tuple[Array, Array]  # a few values and their weights, which give the rows' own rule


@dataclass(frozen=True)
class Survey:
    contract: Contract
    rows: dict[str, int]  # by part
    weight_type: WeightType | None
    weight_unit: dict[str, float]  # by part, what its weights are divided by
    imputed_share: float
    findings: list[Finding]


@dataclass(frozen=True)
class _Reply:
    columns: dict[str, Condensed]
    totals: dict[str, Array]  # by part: rows and their weight
    imputed: float  # the weight of the incomplete training rows
    weight_type: WeightType | None


def survey(shards: list[Shard], share: float, seed: int) -> Survey:
    spec, about = shards[0].spec, shards[0].about
    replies = on_executors(spec.master, lambda shard: _reply(shard, share, seed), shards)
    totals = {part: np.sum([r.totals[part] for r in replies], 0) for part in ("train", "test")}
    rows = {part: int(count) for part, (count, _) in totals.items()}
    if not rows["train"] or (share and not rows["test"]):
        raise InputError(f"A split with test={share:g} leaves a part without rows.")
    is_sampling = any(reply.weight_type == "sampling" for reply in replies)
    weight_type = "sampling" if is_sampling else replies[0].weight_type
    check_total(totals["train"][1], weight_type)
    units = {x: w / n if is_sampling and n else 1.0 for x, (n, w) in totals.items()}
    columns, rules = {}, []
    for rule in about.contract.rules:
        values, weights = map(
            np.concatenate, zip(*(r.columns[rule.name] for r in replies), strict=True)
        )
        column = columns[rule.name] = _column(rule, values)
        if not column.missing.all():
            first = rule.reference if isinstance(rule, LevelRule) else None
            rules.append(rule_of(column, weights, about.reference_levels.get(rule.name, first)))
    contract = replace(about.contract, rules=tuple(rules))
    findings = column_findings(contract, Features(0, columns), about.reference_levels)
    imputed = sum(reply.imputed for reply in replies) / totals["train"][1]
    return Survey(contract, rows, weight_type, units, imputed, findings)


def _reply(shard: Shard, share: float, seed: int) -> _Reply:
    parts = shard.parts(share, seed)
    features, weights = shard.usable.features.take(parts["train"]), shard.weights(parts["train"])
    rules = shard.about.contract.rules
    present = tuple(rule for rule in rules if not features.columns[rule.name].missing.all())
    return _Reply(
        {rule.name: _condensed(rule, features.columns[rule.name], weights) for rule in rules},
        {part: np.array([len(rows), shard.weights(rows).sum()]) for part, rows in parts.items()},
        weights.sum() * Contract(present).imputed_share(features, weights) if len(weights) else 0.0,
        weight_type_of(shard.usable.weights, shard.spec.weight_type),
    )


def _condensed(rule: Rule, column: Column, weights: Array) -> Condensed:
    if isinstance(rule, LevelRule):
        totals = np.bincount(column.codes_among(rule.levels) + 1, weights)
        return np.flatnonzero(totals) - 1, totals[totals > 0]
    if column.missing.all():
        return np.empty(0), np.empty(0)
    own = NumberRule.of(column, weights)
    return np.array([own.fill, *(own.bounds or ())]), np.array([weights @ ~column.missing, 0, 0])


def _column(rule: Rule, values: Array) -> Column:
    if isinstance(rule, LevelRule):
        return Column(rule.name, "level", values, rule.levels)
    return Column(rule.name, rule.kind, values, notation=rule.notation)
