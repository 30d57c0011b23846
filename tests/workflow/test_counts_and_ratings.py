"""How a few whole numbers are read, and what the tables say of both models."""

import re

import numpy as np
import pandas as pd
import pytest
from counts_and_ratings import COUNTS, RATINGS, table
from support import ROOT, run_steps, run_table, write_table

from logitlab.config.experiment import experiment_from
from logitlab.errors import InputError

TABLE = table()
X, POISSON = TABLE[["x", "z", "time"]], COUNTS | {"family": "poisson"}
NAMED = {"datasets": ["d"]}


@pytest.mark.parametrize(
    ("most", "models", "keys", "task", "fitted"),
    [
        (9, {"a": POISSON}, {}, "regression", "a"),
        (9, {"a": COUNTS | NAMED}, {}, "regression", "a"),
        (1, {"a": POISSON}, {}, "regression", "a"),
        (1, {"a": POISSON | NAMED}, {}, "binary", "a"),
        (1, {"a": POISSON, "b": {}}, {}, "binary", "b"),
        (3, {"a": POISSON, "b": {"kind": "linear"}}, {}, "regression", "ab"),
        (
            3,
            {"a": COUNTS, "b": {"kind": "softmax"}, "c": {"kind": "linear"}},
            {},
            "multiclass",
            "ab",
        ),
        (3, {"a": COUNTS | {"formula": "x"}, "b": RATINGS}, {}, "multiclass", "ab"),
        (3, {"a": POISSON, "b": RATINGS}, {"exposure": "time"}, "multiclass", "ab"),
        (3, {"a": POISSON, "b": RATINGS}, {"task": "multiclass"}, "multiclass", "b"),
    ],
)
def test_the_models_decide_whether_whole_numbers_are_counts(
    tmp_path, most, models, keys, task, fitted
):
    write_table(tmp_path / "d.csv", X, TABLE.counts.clip(0, most))
    results = run_steps(tmp_path, {"datasets": {"d": {"source": "d.csv"} | keys}, "models": models})
    assert results.rows("data")[0]["task"] == task and not results.rows(
        "diagnostics", kind="rare_class"
    )
    assert results.verdicts() == {(name, ""): "verified" for name in fitted}


@pytest.mark.parametrize(
    ("target", "model", "criteria"),
    [("counts", COUNTS, [952.2908, 966.2133]), ("ratings", RATINGS, [582.2312, 599.6344])],
)
def test_the_tables_hold_rs_criteria_and_the_references_numbers(tmp_path, target, model, criteria):
    results = run_table(tmp_path, X, TABLE[target], {"m": model}, exposure="time")
    row = results.one("verification")
    assert [float(row["aic"]), float(row["bic"])] == pytest.approx(criteria) and row[
        "nonzero"
    ] == "2"
    assert {row["class"] for row in results.rows("coefficients")} == {""}
    for column in ("estimate", "std_error"):
        ours, theirs = (results.numbers("coefficients", x + column) for x in ("", "reference_"))
        np.testing.assert_allclose(ours, theirs, 1e-5, equal_nan=False)
    if target == "counts":
        assert results.numbers("regression", "deviance") == pytest.approx(273.6889)


@pytest.mark.parametrize("order", [["yes", "no"], ["no", "yes"]])
@pytest.mark.parametrize("is_stored", [False, True])
def test_two_ordered_labels_are_scored_as_a_logistic_model_is(tmp_path, order, is_stored):
    y = pd.Categorical.from_codes(1 * (TABLE.ratings > 1), order, ordered=True)
    X.assign(y=y if is_stored else y.astype(str)).to_parquet(tmp_path / "d.parquet")
    dataset = {"source": "d.parquet"} | ({} if is_stored else {"classes": order})
    results = run_steps(tmp_path, {"datasets": {"d": dataset}, "models": {"a": RATINGS, "b": {}}})
    assert results.rows("coefficients")[0]["term"] == "cut[{}|{}]".format(*order)
    assert results.numbers("coefficients", "estimate", model="a", term="x") > 0
    for metric in ("accuracy", "auc", "log_loss"):
        ordinal, logistic = (results.numbers("precision", metric, model=name) for name in "ab")
        np.testing.assert_allclose(ordinal, logistic, 1e-6)
    assert set(results.verdicts().values()) == {"verified"}


def test_spark_refuses_an_ordinal_model():
    with pytest.raises(InputError, match="cannot fit this model with 'ordinal'"):
        experiment_from(
            {"datasets": {"d": {"source": "d", "engine": "spark"}}, "models": {"m": RATINGS}}
        )


def test_the_manuals_programs_run(capsys):
    page = (ROOT / "docs/counts-and-ratings.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    said = capsys.readouterr().out
    assert "alpha" in said and "cut[Low|Medium]" in said and said.count("verified") == 2
