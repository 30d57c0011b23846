"""How each point of a grid did when `select` cross-validated it."""

from collections.abc import Iterator

from logitlab.catalogue.tables import FIT
from logitlab.report.store.study import Study, all_fits
from logitlab.report.tables.table import Row, Table, identity


def selection(studies: list[Study]) -> Table:
    columns = "metric", "inner_folds", "mean", "sd", "unconverged", "chosen", "best"
    return Table((*FIT, *columns, "std_error", "nonzero"), _rows(studies), is_about_fits=False)


def _rows(studies: list[Study]) -> Iterator[Row]:
    for fit in all_fits(studies):
        if not (found := fit.listed.selection):
            continue
        for place, trial in enumerate(found.trials):
            yield identity(fit) | {
                "params": f"{fit.about.params} {trial.params}".strip(),
                "metric": found.metric,
                "inner_folds": len(trial.values),
                "mean": trial.mean,
                "sd": trial.sd,
                "unconverged": trial.unconverged,
                "chosen": place == found.chosen,
                "best": place == found.best,
                "std_error": trial.standard_error,
                "nonzero": trial.nonzero,
            }
