"""`offset` and `exposure`, from a file to predictions, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import log_loss, mean_poisson_deviance
from support import StepFailed, run_steps

import logitlab
from logitlab.cli import main
from logitlab.data.store import open_split

POISSON = {"kind": "glm", "family": "poisson"}
rng = np.random.default_rng(0)
a, b, shift = rng.normal(size=(3, 200))
years = rng.uniform(0.2, 9, 200)
COUNTS = pd.DataFrame({"a": a, "b": b, "y": rng.poisson(years * np.exp(a / 2)), "Years": years})
LABELS = pd.DataFrame({"a": a, "b": b, "y": 1 * (rng.logistic(size=200) < a + shift), "o": shift})


def deviance(y, mean):
    return len(y) * mean_poisson_deviance(y, mean)


def run(folder, frame, model, **keys):
    frame.to_csv(folder / "d.csv", index=False)
    config = {"seed": 3, "datasets": {"d": {"source": "d.csv"} | keys}, "models": {"m": model}}
    return run_steps(folder, config)


def reference(frame):
    """The fit on these rows, and a function that predicts others."""

    def added(rows):
        return np.log(rows.get("Years", 1)) + rows.get("o", 0)

    family = sm.families.Poisson() if "Years" in frame else sm.families.Binomial()
    X = sm.add_constant(frame[["a", "b"]])
    fit = sm.GLM(frame.y, X, family, offset=added(frame)).fit(tol=1e-13)
    return fit, lambda rows: fit.predict(sm.add_constant(rows[["a", "b"]]), offset=added(rows))


def assert_coefficients(results, frame, **where):
    fit, _ = reference(frame)
    assert [row["term"] for row in results.rows("coefficients", **where)][1:] == ["a", "b"]
    for column, expected in (("estimate", fit.params), ("std_error", fit.bse)):
        found = results.numbers("coefficients", column, **where)
        np.testing.assert_allclose(found, expected, rtol=1e-5)


def predict(results, folder, frame):
    frame.to_csv(folder / "new.csv", index=False)
    files = results.folder / "models/d/m", folder / "new.csv", "-o", folder / "out.csv"
    return main(["predict", *map(str, files)]) or pd.read_csv(folder / "out.csv").iloc[:, -1]


@pytest.mark.parametrize(
    ("frame", "model", "keys"),
    [
        (COUNTS, POISSON, {"exposure": "Years"}),
        (COUNTS.assign(o=shift / 9), POISSON, {"exposure": "years", "offset": "O"}),
        (LABELS, {}, {"offset": "o"}),
    ],
)
def test_fit_scores_and_predictions_use_them(tmp_path, frame, model, keys):
    results = run(tmp_path, frame, model, split={"test": 0.3}, **keys)
    own = pd.read_csv(results.folder / "predictions/d/m.csv")
    train, test = frame.drop(index=own.row), frame.loc[own.row]
    account = results.one("data")
    assert (account["target"], account["task"]) == ("y", "regression" if model else "binary")
    assert results.one("verification")["verdict"] == "verified"
    assert_coefficients(results, train)
    expected = reference(train)[1](test)
    np.testing.assert_allclose(own.iloc[:, -1], expected, rtol=1e-6)
    if model:
        score = results.one("regression", part="test")["deviance"]
        assert float(score) == pytest.approx(deviance(test.y, expected))
    else:
        score = results.one("precision", part="test")["log_loss"]
        assert float(score) == pytest.approx(log_loss(test.y, expected))
    again = predict(results, tmp_path, test.drop(columns="y").rename(columns=str.upper))
    np.testing.assert_allclose(again, own.iloc[:, -1], rtol=1e-12)


def test_predict_needs_the_column(tmp_path, capsys):
    results = run(tmp_path, COUNTS, POISSON, exposure="Years")
    assert predict(results, tmp_path, COUNTS[["a", "b"]]) > 0
    assert "Years" in (said := capsys.readouterr().err) and "exposure" in said
    assert predict(results, tmp_path, COUNTS.assign(Years=np.where(a > 0, years, np.nan))) > 0
    assert "the exposure is missing" in capsys.readouterr().err


def test_rows_without_exposure_are_dropped_and_accounted_for(tmp_path):
    frame = COUNTS.copy()
    frame.loc[:2, "Years"] = np.nan
    frame.loc[3:4, ["Years", "y"]] = 0
    results = run(tmp_path, frame, POISSON, exposure="Years", split={"test": 0})
    assert_coefficients(results, frame[5:])
    assert results.one("data")["rows_dropped"] == "5"
    assert "exposure" in (results.folder / "summary.txt").read_text()


def test_a_negative_exposure_is_refused(tmp_path):
    frame = COUNTS.assign(Years=np.where(COUNTS.index == 7, -2, years))
    with pytest.raises(StepFailed, match=r"Years.*the exposure is negative, -2"):
        run(tmp_path, frame, POISSON, exposure="Years")


def test_a_test_file_and_a_refit_have_their_exposures(tmp_path):
    train, test = COUNTS[:140], COUNTS[140:]
    test.iloc[:, ::-1].rename(columns=str.lower).to_csv(tmp_path / "test.csv", index=False)
    model = POISSON | {"refit": True}
    results = run(tmp_path, train, model, exposure="Years", test_source="test.csv")
    own = pd.read_csv(results.folder / "predictions/d/m.csv")
    np.testing.assert_allclose(own.iloc[:, -1], reference(train)[1](test), rtol=1e-6)
    assert_coefficients(results, COUNTS, params="rows=all")


def test_select_scores_its_folds_with_the_exposure(tmp_path):
    model = POISSON | {"l1": [1e-9, 0.1, 99], "select": "deviance"}
    results = run(tmp_path, COUNTS, model, exposure="Years", split={"test": 0})
    folds = open_split(results.folder / "work/datasets/d/splits/0").train.inner_fold
    parts = [(COUNTS[folds != k], COUNTS[folds == k]) for k in range(5)]
    scores = [deviance(held.y, reference(rest)[1](held)) / len(held) for rest, held in parts]
    means = results.numbers("selection", "mean")
    assert means[0] == pytest.approx(np.mean(scores))
    fit = logitlab.fit(COUNTS.drop(columns="y"), COUNTS.y, exposure="Years", seed=3, **model)
    assert means == pytest.approx([trial.mean for trial in fit.selection.trials])


@pytest.mark.parametrize("kind", ["softmax", "one_vs_rest", "local"])
def test_kinds_without_a_single_score_refuse(tmp_path, kind):
    frame = LABELS if kind == "local" else LABELS.assign(y=np.array([*"pqr"])[LABELS.index % 3])
    with pytest.raises(StepFailed, match=f"{kind}' takes no offset"):
        run(tmp_path, frame, {"kind": kind, "datasets": ["d"]}, offset="o")
