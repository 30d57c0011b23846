"""The columns of each table, and those that its rounded form shows."""

FIT = ("dataset", "model", "params", "seed", "fold")
SPLIT = ("dataset", "params", "seed", "fold")


def _intervals(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}_{end}" for name in names for end in ("low", "high"))


COLUMNS = {
    "precision": (
        *(*FIT, "part", "n", "positive", "accuracy", "precision", "recall", "f1", "auc"),
        *("log_loss", "verdict", "baseline_accuracy", "baseline_log_loss"),
        *_intervals("accuracy", "precision", "recall", "auc"),
    ),
    "per_class": (*FIT, "part", "class", "support", "precision", "recall", "f1", "verdict"),
    "regression": (
        *(*FIT, "part", "n", "mse", "rmse", "mae", "r2", "deviance", "verdict", "baseline_rmse"),
        *_intervals("rmse"),
    ),
    "coefficients": (
        *(*FIT, "class", "term", "estimate", "std_error", "p_value", "ci_low", "ci_high"),
        *("odds_ratio", "note", "rate_ratio", "reference_estimate", "verdict"),
    ),
    "verification": (
        *(*FIT, "verdict", "reference", "distance", "stop_reason", "iterations", "updates"),
        *("log_likelihood", "message", "passes", "passes_to_close", "aic", "bic", "kind", "solver"),
    ),
    "convergence": (*FIT, "iteration", "passes", "objective", "gap", "gradient_norm", "mistakes"),
    "data": (
        *(*SPLIT, "rows_read", "rows_dropped", "rows_train", "rows_test", "cells_imputed"),
        *("task", "target", "positive", "sha256"),
    ),
    "diagnostics": (*SPLIT, "model", "kind", "terms", "message"),
    "summary": (
        *("dataset", "model", "params", "part", "metric", "splits", "mean", "sd", "min", "max"),
        "verdicts",
    ),
    "differences": (
        *("dataset", "model", "params", "against", "against_params", "part", "metric", "splits"),
        *("mean", "sd", "ci_low", "ci_high", "wins", "losses", "verdicts"),
    ),
    "selection": (*FIT, "metric", "inner_folds", "mean", "sd", "unconverged", "chosen"),
    "confusion": (*FIT, "part", "actual", "predicted", "count"),
    "curves": (*FIT, "part", "false_positive_rate", "recall", "precision"),
    "calibration": (*FIT, "part", "n", "predicted", "observed", *_intervals("observed")),
    "timing": (*FIT, "iteration", "seconds"),
}

# Tables that also come rounded, each with the columns that it leaves out then.
FOR_PEOPLE: dict[str, tuple[str, ...]] = {
    "precision": ("baseline_log_loss", *_intervals("precision", "recall", "auc")),
    "per_class": (),
    "regression": ("mse",),
    "coefficients": ("reference_estimate",),
    "verification": ("kind", "solver", "updates", "passes"),
    "convergence": (),  # each fit's last iteration
    "data": ("sha256",),
    "diagnostics": ("terms",),
    "summary": (),
    "differences": (),
    "selection": (),
    "confusion": (),
}

SHARES = {
    *("accuracy", "precision", "recall", "f1", "auc", "log_loss", "r2", "baseline_accuracy"),
    *_intervals("accuracy"),
}


def files_of(table: str) -> list[str]:
    return [
        f"{table}.{form}" for form in (("csv", "md", "tex") if table in FOR_PEOPLE else ("csv",))
    ]


TABLE_FILES = [file for table in COLUMNS for file in files_of(table)]

# The tables that hold answers, each with the columns that identify a row.
ANSWERS = {
    "data": SPLIT,
    "verification": FIT,
    "precision": (*FIT, "part"),
    "per_class": (*FIT, "part", "class"),
    "regression": (*FIT, "part"),
    "coefficients": (*FIT, "class", "term"),
    "selection": FIT,
}
