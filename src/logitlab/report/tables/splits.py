"""Each split: where its rows went, and what was found in them."""

from logitlab.catalogue.tables import SPLIT
from logitlab.data.about import About
from logitlab.report.store.diagnostics import diagnostics_of
from logitlab.report.store.study import Study
from logitlab.report.tables.table import Row, Table

COUNTS = ("rows_read", "rows_dropped", "rows_train", "rows_test", "cells_imputed")


def data(studies: list[Study]) -> Table:
    rows = (data_row(study.dataset, fits[0].about) for study in studies for fits in study.by_split)
    shown = *SPLIT, *COUNTS, "task", "target", "positive"
    return Table((*shown, "sha256"), rows, shown)


def data_row(dataset: str, about: About) -> Row:
    return (
        _identity(dataset, about)
        | ({"params": f"{about.params} formula={about.formula}".strip()} if about.formula else {})
        | {name: getattr(about.account, name) for name in (*COUNTS, "sha256")}
        | {"task": about.task, "target": about.target, "positive": about.positive}
    )


def diagnostics(studies: list[Study]) -> Table:
    rows = (
        _identity(one.dataset, one.split)
        | {"model": one.model, "kind": one.finding.kind, "message": one.finding.message}
        | {"terms": "; ".join(one.finding.terms)}
        for study in studies
        for one in diagnostics_of(study)
    )
    lead = *SPLIT, "model", "kind"
    return Table((*lead, "terms", "message"), rows, (*lead, "message"))


def _identity(dataset: str, about: About) -> Row:
    return {"dataset": dataset, "params": about.params, "seed": about.seed, "fold": about.fold}
