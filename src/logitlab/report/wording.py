"""Phrases that captions, the page and the digest share."""

from logitlab.inference.coefficient import Coefficient
from logitlab.report.store.result import Result
from logitlab.report.store.variant import Variant


def parts_of(variants: list[Variant]) -> str:
    names = {"train": "training", "test": "test"}
    return " or ".join(sorted({names[variant.part] for variant in variants})) + " rows"


def rows_of(fit: Result) -> str:
    """Those that its estimates come from."""
    account = fit.about.account
    if fit.part == "test":
        return f"the {account.rows_train:,} training rows of {account.rows_read:,}"
    if account.rows_dropped:
        return f"the {account.rows_train:,} usable rows of {account.rows_read:,}"
    return f"all {account.rows_train:,} rows"


def term_name(row: Coefficient) -> str:
    """With its class, where each class has a vector."""
    return f"{row.label}: {row.term}" if row.label else row.term
