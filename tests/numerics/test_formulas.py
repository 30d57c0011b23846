"""Formulas in Python: R's numbers, new rows, and what is refused."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import logitlab
from logitlab import DataWarning, InputError, NoEstimateWarning
from logitlab.arrays import dense
from logitlab.config.sweep import model_entry
from logitlab.data import encoder as encoders

i = np.arange(1, 61)
D = pd.DataFrame(
    {
        "x": i * 37 % 61 / 6 + 1,
        "z": i * 11 % 7,
        "g": np.array(["a", "b", "c"])[i % 3],
        "h": np.array(["u", "v"])[i // 4 % 2],
        "y": i * i * 7 % 11 + i % 4,
    }
)
NEW = pd.DataFrame({"x": [0.5, 14], "z": [2, 3], "g": ["b", "c"], "h": ["v", "u"]})
# R's glm: the last two coefficients, and the scores of NEW, whose x lie outside the training range.
IN_R = {
    "y ~ g*h + log(x)": (-0.8215132, -0.2752166, 1.531314, 2.084959),
    "y ~ ns(x, df=3) + bs(z, 4)": (0.1014245, -0.1645512, 1.934772, 1.928453),
    "y ~ bs(x, degree=2, knots=c(4, 7)) + ns(z, 2)": (-0.1324244, 0.04802945, 1.954242, 1.869471),
    "y ~ poly(x, 3) + factor(z > 2)": (0.0109178, 0.02740951, 1.968687, 2.122974),
    "y ~ g/x - 1": (0.03887677, -0.05326349, 1.7675, 1.599724),
    "y ~ x + z %in% h + offset(log(x))": (0.0003879754, 0.01624741, 0.7119154, 1.486347),
    "y ~ (x + z + h)^2 - x:z": (0.03268425, 0.07955985, 1.83316, 1.961039),
    "y ~ h + g:h + I(x^2/10)": (0.15518, -0.1362729, 1.657948, 2.221911),
}


def fit(formula, frame=D, **keys):
    return logitlab.fit(frame, formula=formula, kind="glm", family="poisson", **keys)


@pytest.mark.parametrize("formula", IN_R)
def test_a_saved_model_gives_the_numbers_of_r(formula, tmp_path):
    (found := fit(formula)).save(tmp_path / "m.json")
    model = logitlab.load(tmp_path / "m.json")
    scores = model.scores(NEW[model.encoder.contract.names])[:, 0]
    np.testing.assert_allclose([*found.coef[-2:], *scores], IN_R[formula], 1e-5, 1e-7)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("y ~ z:g + g + I(x**2)", ["g[b]", "g[c]", "I(x^2)", "z:g[a]", "z:g[b]", "z:g[c]"]),
        ("y ~ 0 + X + h", ["x", "h[u]", "h[v]"]),
        ("y ~ . - g - z + ns(x,df = 2)", ["x", "h[v]", "ns(x, df=2)[1]", "ns(x, df=2)[2]"]),
        ("y ~ C(z %in% c(1, 2)) + I(-x^2)", ["C(z %in% c(1, 2))[TRUE]", "I(-x^2)"]),
        ("y ~ 1", []),
    ],
)
def test_names_and_order(formula, terms):
    assert fit(formula).model.terms == terms


def test_names_that_python_would_not_take():
    frame = D.rename(columns={"x": "Wr.Hnd", "z": "a b", "g": "आयु", "h": "if", "y": "年 y"})
    found = fit("`年 y` ~ log(Wr.Hnd) + sqrt(`a b`) + आयु + if", frame)
    assert [*found.model.encoder.groups] == ["log(Wr.Hnd)", "sqrt(`a b`)", "आयु", "if"]
    np.testing.assert_array_equal(found.coef, fit("y ~ log(x) + sqrt(z) + g + h").coef)


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ x +", "ends too early"),
        ("y ~ (x + z", "ends too early"),
        ("y ~ x z", "'z' is not expected"),
        ("y ~ np.log(x)", "'np.log' is not a function"),
        ("y ~ I(x[1])", "'[' is not expected"),
        ("y ~ (1 | g)", "cannot stand there"),
        ("y ~ x^0.5", "inside I()"),
        ("y ~ log(ns(x, 2))", "inside another function"),
        ("y ~ ns(x, df=z)", "must be given in numbers"),
        ("y ~ ns(x, spar=1)", "takes only"),
        ("y ~ g:offset(x)", "part of an interaction"),
        ("log(y) ~ x", "name of the target"),
        ("y ~ 0", "nothing to fit"),
    ],
)
def test_syntax_is_checked_without_data(formula, said):
    with pytest.raises(InputError, match=rf"models\.m\.formula: .*{re.escape(said)}"):
        model_entry({"formula": formula}, ("models", "m"))


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ xx", "no column 'xx'. Did you mean 'x'?"),
        ("y ~ x + y", "is the target"),
        ("~ x", "y is missing"),
        ("y ~ log(z)", "log(z) has no finite value in 8 of 60 rows, such as where z = 0"),
        ("y ~ I(x/z)", "division by zero"),
        ("y ~ sqrt(g)", "'g' holds levels"),
        ("y ~ I(g == 'd')", "no level 'd'"),
        ("y ~ poly(z, 7)", "distinct values"),
        ("y ~ ns(x, knots=50)", "must lie between"),
    ],
)
def test_what_the_data_rule_out(formula, said):
    with pytest.raises(InputError, match=re.escape(said)):
        fit(formula)


def test_new_rows_and_saved_files_are_checked(tmp_path):
    found, path = fit("y ~ log(x) + offset(z/9)"), tmp_path / "m.json"
    for rows, said in ((NEW.assign(x=0), "above 0"), (NEW.assign(z=[1, None]), "never imputed")):
        with pytest.raises(InputError, match=said):
            found.predict(rows)
    found.save(path)
    saved = json.loads(path.read_text())
    saved["encoder"]["formula"]["variables"][0]["expression"] = "round(x)"
    path.write_text(json.dumps(saved))
    with pytest.raises(InputError, match="'round' is not a function"):
        logitlab.load(path)


def test_references_imputation_and_unseen_levels():
    gappy = D.assign(z=D.z.mask(i == 1), junk=None)
    with pytest.warns(DataWarning, match="most frequent level"):
        found = fit("y ~ factor(z) + g*x", gappy, reference_levels={"g": "c"})
    notes = {row.term: row.note for row in found.coefficients[0]}
    assert notes["factor(z)[0]"] == notes["g[c]"] == "reference level"
    assert len(found.model.encoder.groups["factor(z)"]) == 6
    with pytest.warns(DataWarning, match="no training row has"):
        scores = found.model.scores({"z": [1] * 4, "x": [3] * 4, "g": [*"abcd"]})
    assert scores[3] == pytest.approx(scores[:3].mean())


@pytest.mark.filterwarnings("ignore::logitlab.DataWarning")
@pytest.mark.parametrize("formula", ["y ~ k*g*x", "y ~ ns(x, 2):k + g:k - 1"])
def test_a_sparse_design_predicts_as_a_dense_one(formula, monkeypatch):
    rng = np.random.default_rng(0)
    frame = D.sample(2000, replace=True, random_state=0).assign(
        k=[f"k{n}" for n in rng.integers(0, 90, 2000)]
    )
    new = frame[:4].assign(k=["k1", "new", "k2", "new"], g=["a", "b", "new", "new"])
    thin = fit(formula, frame, l2=1).model
    monkeypatch.setattr(encoders, "SPARSE_FROM", 10**9)
    thick = fit(formula, frame, l2=1).model
    assert thin.encoder.sparse and not thick.encoder.sparse
    np.testing.assert_allclose(dense(thin.as_terms(thin.design_of(new))), thick.design_of(new))
    np.testing.assert_allclose(thin.predict(new), thick.predict(new), 1e-4)


def test_empty_and_separated_cells_are_named():
    cell = (D.g == "c") & (D.h == "v")
    (aliased,) = fit("y ~ g*h", D[~cell]).findings
    assert (aliased.kind, aliased.terms) == ("aliased", ["g[c]:h[v]"])
    with pytest.warns(NoEstimateWarning, match=r"g\[c\]:h\[v\]"):
        fit("y ~ g*h", D.assign(y=D.y.mask(cell, 0)))


@pytest.mark.parametrize(("name", "kept"), [("x", [2, 3]), ("g", [0, 1]), ("g : h", [5, 6])])
def test_unpenalised_takes_columns_and_terms(name, kept):
    found = fit("y ~ g + ns(x, 2) + h + g:h", l1=99, unpenalised=name)
    assert np.flatnonzero(found.coef).tolist() == kept


@pytest.mark.parametrize(
    "keys",
    [{"kind": x} for x in ("firth", "softmax", "one_vs_rest", "linear")] + [{"solver": "gd"}],
)
def test_every_way_in_gives_one_model(keys):
    X, y = D[["x", "z"]], 1 * (D.y > 6)
    by_hand = np.c_[np.log(X.x), X.z, np.log(X.x) * X.z]
    expected = logitlab.fit(by_hand, y, **keys).model.scores(by_hand)
    for given, target, formula in (
        (X.assign(y=y), None, "y ~ log(x)*z"),
        (X, y, "~ log(x)*z"),
        (X.to_numpy(), y, "log(x1)*x2"),
    ):
        model = logitlab.fit(given, target, formula=formula, **keys).model
        np.testing.assert_allclose(model.scores(given), expected, atol=1e-9)


def test_estimators_paths_and_selection():
    X = D.drop(columns="y")
    estimator = logitlab.Regressor(family="poisson", formula="y ~ ns(x, 3) + z").fit(
        X[["x", "z"]], D.y
    )
    expected = fit("y ~ ns(x, 3) + z").predict(NEW)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(estimator)).predict(NEW), expected)
    fits = logitlab.path(D, formula=["y ~ x", "y ~ g"], kind="linear", l2=[1, 0.1])
    assert [len(x.coef) for x in fits] == [1, 1, 2, 2]
    # A formula must not win by lacking the rows that are hard to predict.
    frame = D.assign(y=D.x + 50 * (i % 5 == 0), z=D.z.mask(i % 5 == 0))
    with pytest.warns(DataWarning):
        best = logitlab.fit(
            frame, formula=["y ~ z", "y ~ x"], kind="linear", missing="drop", select="mse"
        )
    assert best.model.terms == ["x"] and best.training.blocks.count == 60


def test_the_same_rows_under_another_formula():
    frame = D.assign(x=D.x.mask(i < 4), w=np.where(i == 9, np.nan, i), t=i / 50)
    with pytest.warns(DataWarning, match="3 of 60"):
        training = fit("y ~ x + offset(log(x))", frame, missing="drop", offset="t").training
    rows = np.arange(57)[::-1]
    np.testing.assert_array_equal(training.take(rows).features.columns["z"].values, D.z[:2:-1])
    other = training.take(rows[:40]).under("~ g:z")
    expected = fit("y ~ g:z", frame[:19:-1], offset="t").training
    np.testing.assert_array_equal(other.blocks.rows.X, expected.blocks.rows.X)
    np.testing.assert_allclose(other.blocks.rows.offset, expected.blocks.rows.offset)
    assert training.take(rows[:40]).under(None).terms == ["x", "z", "g[b]", "g[c]", "h[v]", "w"]
    with pytest.raises(InputError, match="'w' is missing in 1 of the 57"):
        training.under(None)


@pytest.mark.parametrize("column", ["x", "z", "g"])
def test_the_part_that_uses_a_column(column):
    training = fit("y ~ g*ns(x, 2) + factor(z) + h:I(z > 3) + offset(log(x))").training
    features, formula = training.features, training.encoder
    for encoder in (formula, encoders.Encoder.under(training.under(None).encoder.contract, 3)):
        part, positions = encoder.part_using(column)
        assert positions == [j for j, term in enumerate(encoder.terms) if column in term]
        np.testing.assert_allclose(
            part.transform(features), encoder.transform(features)[:, positions]
        )
    assert (formula.part_using(column)[0].offset(features) is None) == (column != "x")


def test_the_program_in_the_docs_runs(capsys):
    text = (ROOT / "docs/formulas.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert "arm[b]:log(dose)" in capsys.readouterr().out
