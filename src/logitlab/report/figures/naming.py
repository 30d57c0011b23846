"""What a study's things are called in a figure."""

from collections.abc import Iterable

from logitlab.arrays import Array
from logitlab.errors import counted
from logitlab.report.figures.lettering import capital, signed
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, over_repeats


def target(study: Study) -> str:
    return study.labels.column(study.about.target)


def title(study: Study, identifier: str) -> str:
    """Of a metric or a swept key, to stand on an axis."""
    word = study.labels.word(identifier)
    return word if identifier in study.labels.names else capital(word)


def verdict(variant: Variant) -> str:
    """Over several splits, a line for each."""
    word, counts = variant.first.labels.word, variant.verdicts.most_common()
    return "\n".join(f"{n} " * (len(counts) > 1) + word(name) for name, n in counts)


def together(variants: list[Variant], most: int = 4) -> str:
    """Those that share a panel."""
    names = [variant.name for variant in variants]
    sign = "; " if any("," in name for name in names) else ", "
    return sign.join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def first_split(variants: Iterable[Variant]) -> str:
    """For the heading of a figure that shows one fit of several."""
    return over_repeats("first of {}", variants)


def step_of(variant: Variant) -> str:
    """What lies between two points of its trace."""
    brief = variant.first.brief
    return "update" if brief.trace.is_by_update else "epoch" if brief.settings.is_by_row else "step"


def steps_of(variant: Variant) -> str:
    return counted(variant.first.brief.trace.steps[-1], step_of(variant))


def equation(variant: Variant, coefficients: Array) -> str:
    """Such as "−1.5 + 2 × dose", from the intercept and the slopes."""
    fit = variant.first
    slopes = (
        f"{'−' if slope < 0 else '+'}\u00a0{signed(abs(slope))}\u00a0×\u00a0{fit.labels.term(term)}"
        for slope, term in zip(coefficients[1:], fit.about.terms, strict=True)
    )
    words = [signed(coefficients[0])] * fit.brief.settings.intercept + [*slopes]
    return " ".join(words).removeprefix("+\u00a0")
