"""The terms that each lasso keeps."""

from logitlab.report.store.kept import kept_terms, lassos
from logitlab.report.store.study import Study
from logitlab.report.tables.table import Table


def kept(studies: list[Study]) -> Table:
    rows = (
        {"dataset": study.dataset, "model": variant.model, "params": variant.params}
        | {"class": term.label, "term": term.term, "times_kept": term.times}
        | {"splits": len(variant.fits), "mean_estimate": term.mean_estimate}
        for study in studies
        for variant in lassos(study)
        for term in kept_terms(variant)
    )
    columns = "class", "term", "times_kept", "splits", "mean_estimate"
    return Table(("dataset", "model", "params", *columns), rows)
