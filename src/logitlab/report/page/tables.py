"""The tables of the page. Long ones are cut, and say which file has the rest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from logitlab.catalogue.metrics import METRICS, TARGETS, Target, headline_metric, metrics_in
from logitlab.report.store.differences import differences_of
from logitlab.report.store.kept import kept_terms, lassos
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, mean_and_sd
from logitlab.report.tables.coefficients import READABLE
from logitlab.report.tables.descriptive import described
from logitlab.report.tables.formats import Rounded
from logitlab.report.tables.inference import (
    COMPARISONS,
    EFFECTS,
    TESTS,
    comparison_rows,
    effect_rows,
    term_test_rows,
)
from logitlab.report.tables.scores import class_rows
from logitlab.report.tables.side_by_side import side_by_side
from logitlab.report.tables.splits import COUNTS, data_row
from logitlab.report.tables.spread import difference_row
from logitlab.report.tables.table import Row, all_but
from logitlab.report.tables.verification import verification_row
from logitlab.report.text import rounded
from logitlab.report.thinning import strongest
from logitlab.report.wording import counted, parts_of, rows_of

_MOST_ROWS, _MOST_TERMS, _MOST_MODELS, _MOST_LINES = 30, 40, 4, 80


@dataclass(frozen=True)
class Table:
    title: str
    source: str  # the name of its CSV file
    body: Rounded
    note: str = ""
    folded: bool = False


def accounting(studies: list[Study]) -> Table:
    rows = list(map(_account, studies))
    body = Rounded(rows, ("dataset", "task", "target", "positive", "splits", *COUNTS))
    body.is_text = [column not in ("splits", *COUNTS) for column in body.cells]
    return Table("Rows read, dropped, trained on and tested on", "data", body)


def _account(study: Study) -> Row:
    splits = [fit.about for fit, *_ in study.by_split if not fit.listed.is_final]
    rows = [data_row(study.dataset, about) for about in splits]
    return (
        rows[0]
        | {"splits": len({(x.params, x.seed, x.fold) for x in splits})}
        | {key: _range(rows, key) for key in COUNTS}
    )


def _range(rows: list[Row], key: str) -> str:
    ends = sorted({pick(row[key] for row in rows) for pick in (min, max)})
    return "–".join(f"{end:,.0f}" for end in ends)


def scores(study: Study) -> list[Table]:
    tables = []
    for target in TARGETS:
        shown, note = study.choose(lambda v: v.target == target, _MOST_ROWS, True)  # noqa: B023
        if shown:
            tables += [_scores(study, shown, target, note), *_differences(study, shown, target)]
    shown, note = study.choose(lambda variant: True, _MOST_ROWS)
    rows = [row for variant in shown for row in class_rows(variant.first, variant.part)]
    if rows and len(study.about.classes) > 2:
        columns = "model", "params", "class", "support", "precision", "recall", "f1", "verdict"
        tables.append(Table("By class", "per_class", Rounded(rows, columns, 100), note, True))
    checks = ("verdict", "reference", "distance", "stop_reason", "iterations", "passes_to_close")
    rows = [verification_row(variant.first) for variant in (*shown, *study.leading_finals)]
    body = Rounded(
        rows, ("model", "params", *checks, "n", "log_likelihood", "aic", "bic", "dispersion")
    )
    return [*tables, Table("Verification", "verification", body, note, True)]


def _scores(study: Study, shown: list[Variant], target: Target, note: str) -> Table:
    metrics, headline = metrics_in("page", target), headline_metric(target)
    baseline = f"baseline_{headline}"
    rows = [
        {"model": v.model, "params": _params(v), "verdict": v.verdict}
        | {metric: _mean_and_sd(v.values(metric), metric) for metric in metrics}
        | {baseline: _mean_and_sd((score.baseline for score in v.scores(headline)), headline)}
        for v in shown
    ]
    body = Rounded(rows, ("model", "params", "verdict", *metrics, baseline))
    body.is_text = [column not in (*metrics, baseline) for column in body.cells]
    if (splits := len(shown[0].fits)) > 1:
        note = f"Mean ± standard deviation over {splits} splits.{note}"
    title = f"Scores on the {parts_of(shown)}"
    if target == "amounts":
        return Table(title, "regression", body, note)
    return Table(f"{title} ({study.positive or 'means over the classes'})", "precision", body, note)


def _params(variant: Variant) -> str:
    """On a single split, with what `select` chose."""
    listed = variant.first.listed
    return listed.params if listed.selection and len(variant.fits) == 1 else variant.params


def _mean_and_sd(values: Iterable[float], metric: str) -> str:
    decimals = METRICS[metric].decimals
    return " ± ".join(filter(None, (rounded(x, decimals) for x in mean_and_sd(values))))


def _differences(study: Study, shown: list[Variant], target: Target) -> list[Table]:
    metric = headline_metric(target)
    found = differences_of(study, target, [metric])
    rows = [difference_row(difference) for difference in found if difference.variant in shown]
    if decimals := METRICS[metric].decimals:
        for row in rows:
            row |= {
                key: round(row[key], decimals + 1) + 0.0 for key in ("mean", "ci_low", "ci_high")
            }
    pair = "model", "params", "against", "against_params"
    body = Rounded(rows, (*pair, "mean", "ci_low", "ci_high", "wins", "losses"), _MOST_ROWS)
    note = "Model minus its rival on the same splits. A 95% interval that spans 0 shows no winner."
    return [Table(f"Paired differences in {metric}", "differences", body, note)] if rows else []


def coefficients(study: Study) -> list[Table]:
    """Those of the final models, then those of the first split."""
    shown, note = study.distinct_estimates()
    if len(shown) > _MOST_MODELS:
        note += f" The first {_MOST_MODELS} of {len(shown)} fits are shown."
    cut = f" Of {len(study.finals):,} final models, each model's best setting is shown."
    cut *= study.leading_finals != study.finals
    finals = [(variant, cut) for variant in study.leading_finals if variant.has_estimates]
    return [
        _coefficients(study, variant, remark, folded=place >= max(len(finals), 1))
        for place, (variant, remark) in enumerate(
            finals + [(v, note) for v in shown[:_MOST_MODELS]]
        )
    ]


def _coefficients(study: Study, variant: Variant, note: str, folded: bool) -> Table:
    fit = variant.first
    rows = [row for row, *_ in fit.coefficients()]
    if fit.is_lasso:
        rows = [row for row in rows if row.estimate and math.isfinite(row.estimate)]
        note = f" Terms that the lasso sets to zero are left out.{note}"
    if len(rows) > _MOST_TERMS:
        note = f" Of {len(rows):,} terms, the {_MOST_TERMS} strongest by p-value or size.{note}"
    cells = [row.cells(fit.brief.traits.ratio) for row in strongest(rows, _MOST_TERMS)]
    notes = [row.note for row in rows if math.isfinite(row.estimate)]
    if len(notes) > len(set(notes)) == 1 and (shared := notes[0]):
        note = f" {shared[0].upper()}{shared[1:]}.{note}"
        cells = [cell | {"note": None} if cell["note"] == shared else cell for cell in cells]
    title = f"{_name(variant)} ({'; '.join(filter(None, (fit.verdict, study.positive)))})"
    body = Rounded(cells, all_but(READABLE, "errors"))
    return Table(title, "coefficients", body, _origin(fit) + note, folded)


def _origin(fit: Result) -> str:
    errors = f", with {fit.errors} standard errors" * bool(fit.errors)
    return f"Fitted to {rows_of(fit)}{errors}."


def handed_in(study: Study) -> list[Table]:
    sections = {"models": side_by_side(study), "descriptive": described(study)}
    return [
        Table(x.title, name, Rounded(x.rows, x.columns, _MOST_LINES), x.note, name != "models")
        for name, x in sections.items()
        if x
    ]


def inference(study: Study) -> list[Table]:
    """Tests of nested models, and of each model its marginal effects and its joint tests."""
    rows = [row for x in (*study.variants, *study.finals) for row in comparison_rows(x.first)]
    body = Rounded(rows, ("model", "params", *COMPARISONS, "errors", "verdict", "note"), _MOST_ROWS)
    tables = [Table("Tests against nested models", "comparisons", body)] * bool(rows)
    for variant in study.for_handing_in()[0][:_MOST_MODELS]:
        fit, name = variant.first, _name(variant)
        if rows := list(effect_rows(fit)):
            body = Rounded(rows, (*EFFECTS, "note"), _MOST_TERMS)
            note = f"The mean change of the prediction, per unit or level. {_origin(fit)}"
            tables.append(Table(f"{name}: average marginal effects", "effects", body, note))
        rows = list(term_test_rows(fit))
        if any(row["df"] > 1 for row in rows):
            body = Rounded(rows, (*TESTS, "note"), _MOST_TERMS)
            tables.append(
                Table(f"{name}: Wald's test of each term", "tests", body, _origin(fit), True)
            )
    return tables


def kept(study: Study) -> list[Table]:
    return list(map(_kept, lassos(study)))


def _kept(variant: Variant) -> Table:
    terms, splits = kept_terms(variant), len(variant.fits)
    estimate = "mean_estimate" if splits > 1 else "estimate"
    rows = [
        {"class": term.label, "term": term.term, estimate: term.mean_estimate}
        | {"kept": f"{term.times} of {splits}" if splits > 1 else None}
        for term in terms
    ]
    title = f"{_name(variant)}: {counted(len(terms), 'term')} kept"
    note = "The largest per standard deviation come first."
    if splits > 1:
        title += f" on at least one of {splits} splits"
        note = "The most often kept come first. A mean counts zero where the term was dropped."
    columns = ("class", "term", "kept", estimate) if rows else ("term", estimate)
    return Table(title, "kept", Rounded(rows, columns, _MOST_TERMS), note)


def _name(variant: Variant) -> str:
    if not variant.first.listed.is_final:
        return variant.label
    return f"The final model, {variant.model} {variant.first.listed.params}"
