"""The page's tables of estimates. Long ones are cut, and link to the file that has the rest."""

import math
from collections.abc import Iterator

from logitlab.config.labels import Labels
from logitlab.errors import counted
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.effect import Effect
from logitlab.report.choices import name_with_choice
from logitlab.report.page.scores import leading, title_of
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.store.kept import kept_terms, lassos
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, split_note
from logitlab.report.text import in_print, p_in_print, rounded, with_interval
from logitlab.report.thinning import strongest
from logitlab.report.wording import rows_of

_MOST_TERMS, _MOST_MODELS = 40, 4


def _name(variant: Variant) -> str:
    return "The final model, " * variant.first.listed.is_final + name_with_choice(variant)


def _term(study: Study, label: str, term: str) -> str:
    """With its class, where each class has a vector."""
    return f"{study.class_name(label)}: " * bool(label) + study.labels.term(term)


def _number(value: float) -> str:
    return rounded(value).replace("-", "−")


def _numbers(row: Coefficient | Effect) -> Cells:
    has_interval = row.ci_low <= row.ci_high
    return {
        "Estimate": _number(row.estimate),
        "Standard error": _number(row.std_error),
        "95% interval": f"{_number(row.ci_low)} to {_number(row.ci_high)}" * has_interval,
        "p": p_in_print(row.p_value),
    }


def _origin(fit: Result) -> str:
    errors = f", with {fit.errors} standard errors" * bool(fit.errors)
    return f"Fitted to {rows_of(fit)}{errors}."


def coefficients(study: Study) -> Iterator[Table | None]:
    """Those of the final models, then those of the first split."""
    shown, note = study.distinct_estimates()
    if len(shown) > _MOST_MODELS:
        note += f" The first {_MOST_MODELS} of {len(shown)} fits are shown."
    cut = f" Of {len(study.finals):,} final models, each model's best setting is shown."
    cut *= study.leading_finals != study.finals
    yield from (_coefficients(study, x, cut) for x in study.leading_finals if x.has_estimates)
    yield from (_coefficients(study, variant, note) for variant in shown[:_MOST_MODELS])


def _coefficients(study: Study, variant: Variant, note: str) -> Table | None:
    fit = variant.first
    rows = [row for row, *_ in fit.coefficients()]
    if fit.is_lasso:
        rows = [row for row in rows if row.estimate and math.isfinite(row.estimate)]
        note = f" Terms that the lasso sets to zero are left out.{note}"
    if len(rows) > _MOST_TERMS:
        note = f" Of {len(rows):,} terms, the {_MOST_TERMS} strongest by p-value or size.{note}"
    notes, shared = [row.note for row in rows if math.isfinite(row.estimate)], ""
    if len(notes) > len(set(notes)) == 1 and (shared := notes[0]):
        note = f" {shared[0].upper()}{shared[1:]}.{note}"
    cells = (
        {"Term": _term(study, row.label, row.term), **_numbers(row)}
        | _ratio(study.labels, fit.brief.traits.ratio, row)
        | {"Note": row.note * (row.note != shared)}
        for row in strongest(rows, _MOST_TERMS)
    )
    facts = "; ".join(filter(None, (study.labels.word(fit.verdict), study.positive)))
    title = f"{_name(variant)}: coefficients ({facts})"
    return table(title, "coefficients", cells, _origin(fit) + note, is_folded=True)


def _ratio(labels: Labels, ratio: str | None, row: Coefficient) -> dict[str, str]:
    return {title_of(labels, ratio): with_interval(*row.ratios)} if ratio else {}


def comparisons(study: Study) -> Table | None:
    found = ((v, v.first.comparison()) for v in (*study.variants, *study.finals))
    rows = (
        {"Model": _name(variant), "Against": study.labels.model(test.against)}
        | {"Rows": f"{test.n:,.0f}", "df": rounded(test.df), "Statistic": _number(test.statistic)}
        | {"p": p_in_print(test.p_value), "Method": test.method}
        | {"Verdict": study.labels.word(verdict), "Note": test.note}
        for variant, both in found
        if both
        for test, verdict in [both]
    )
    return table("Tests against nested models", "comparisons", rows, split_note(study.variants))


def effects_and_tests(study: Study) -> Iterator[Table | None]:
    for variant in study.for_handing_in()[0][:_MOST_MODELS]:
        fit, name = variant.first, _name(variant)
        rows = [
            {"Term": _term(study, x.label, x.term), **_numbers(x), "Note": x.note}
            for x in fit.effects()
        ]
        note = f"The mean change of the prediction, per unit or level. {_origin(fit)}"
        yield table(f"{name}: average marginal effects", "effects", rows, note)
        if any(test.df > 1 for test in fit.tests()):
            rows = [
                {"Term": _term(study, x.label, x.term), "df": rounded(x.df)}
                | {"Statistic": _number(x.statistic), "p": p_in_print(x.p_value), "Note": x.note}
                for x in fit.tests()
            ]
            title = f"{name}: Wald's test of each term"
            yield table(title, "tests", rows, _origin(fit), is_folded=True)


def kept(study: Study) -> Iterator[Table | None]:
    for variant in lassos(study):
        terms, splits = kept_terms(variant), len(variant.fits)
        rows = (
            {"Term": _term(study, term.label, term.term)}
            | {"Kept": f"{term.times} of {splits}" * (splits > 1)}
            | {"Mean estimate" if splits > 1 else "Estimate": _number(term.mean_estimate)}
            for term in terms
        )
        title = f"{_name(variant)}: {counted(len(terms), 'term')} kept"
        note = "The largest per standard deviation come first."
        if splits > 1:
            title += f" on at least one of {variant.repeats()}"
            note = "The most often kept come first. A mean counts zero where the term was dropped."
        yield table(title, "kept", rows if terms else [{"Term": "none"}], note, _MOST_TERMS)


def likelihoods(study: Study) -> Table | None:
    shown, note = leading(study, study.variants)
    briefs = ((variant, variant.first.brief) for variant in (*shown, *study.leading_finals))
    rows = (
        {"Model": _name(variant), "Rows": f"{x.n:,.0f}"}
        | {"Log-likelihood": in_print(x.log_likelihood, 1), "AIC": in_print(x.aic, 1)}
        | {"BIC": in_print(x.bic, 1), "Dispersion": _number(x.dispersion)}
        for variant, x in briefs
        if math.isfinite(x.log_likelihood) and variant.has_estimates
    )
    note = f"AIC and BIC compare only models of the same rows.{note}{split_note(shown)}"
    return table("Fit to the training rows", "verification", rows, note, is_folded=True)
