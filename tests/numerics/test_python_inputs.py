"""Names, indexes, masks, types and units of Python's inputs are honoured or refused."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from support import problem

import logitlab
from logitlab import InputError

X, y, _ = problem()
FRAME, LABELS = pd.DataFrame(X, columns=list("abc")), pd.Series(y)
PLAIN = logitlab.fit(X, y)
FITTERS = [logitlab.fit, logitlab.Classifier().fit, logitlab.Regressor().fit]
TABLES = {
    "DataFrame": lambda frame: frame,
    "Arrow": pa.Table.from_pandas,
    "records": lambda frame: frame.to_records(index=False),
    "masked records": lambda frame: np.ma.array(np.asarray(frame.to_records(index=False))),
    "rows": lambda frame: [row for _, row in frame.iterrows()],
    "dict": lambda frame: frame.to_dict("list"),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_named_columns_are_matched_by_name(table):
    for fit in (logitlab.fit(X, y, terms=list("abc")), logitlab.fit(table(FRAME), y)):
        found = fit.predict_proba(table(FRAME[["c", "a", "b"]]))
        np.testing.assert_allclose(found, PLAIN.predict_proba(X), atol=1e-9)
        with pytest.raises(InputError, match="no column 'b'"):
            fit.predict(table(FRAME.rename(columns={"b": "d"})))


def test_where_one_side_has_no_names_places_count():
    named = logitlab.fit(X, y, terms=list("abc"))
    for found in (PLAIN.predict(FRAME), named.predict(pd.DataFrame(X))):
        np.testing.assert_array_equal(found, PLAIN.predict(X))


@pytest.mark.parametrize(
    ("rows", "terms"), [(X, ["a", "b"]), (X, list("abcd")), (X, list("aab")), (FRAME, list("cba"))]
)
def test_terms_must_fit_the_columns(rows, terms):
    with pytest.raises(InputError, match="'terms'"):
        logitlab.fit(rows, y, terms=terms)


@pytest.mark.parametrize("fit", FITTERS)
def test_indexes_must_agree(fit):
    with pytest.raises(InputError, match="different indexes"):
        fit(FRAME.sort_values("a"), LABELS)
    with pytest.raises(InputError, match="different indexes"):
        fit(dict(FRAME.items()), LABELS.sort_values())
    assert fit(FRAME.set_axis(FRAME.index.astype("Int64")), LABELS).predict(FRAME).shape == (200,)


def test_an_array_cannot_stand_for_numbered_levels():
    frame = FRAME.assign(k=pd.Categorical(np.resize([1, 2], 200)))
    with pytest.raises(InputError, match="Pass a DataFrame"):
        logitlab.fit(frame, y).predict(frame.to_numpy(float))


def test_weights_in_another_order():
    with pytest.raises(InputError, match="y and weights have different indexes"):
        logitlab.fit(X, LABELS, weights=(LABELS + 1)[::-1])


@pytest.mark.parametrize("fit", FITTERS)
def test_masks_and_date_units_are_not_dropped(fit):
    for rows, labels in (
        (np.ma.masked_greater(X, 5), y),
        (X, np.ma.masked_where(X[:, 0] > 3, y)),
        (X.astype(int).astype("datetime64[D]"), y),
        (X.astype(int).astype("timedelta64[s]"), y),
    ):
        with pytest.raises(ValueError, match=r"masked|NaN|dates"):
            fit(rows, labels)


def test_masked_rows_can_be_dropped():
    with pytest.warns(logitlab.DataWarning, match="dropped"):
        fit = logitlab.fit(np.ma.masked_greater(X, 5), y, missing="drop")
    complete = (X <= 5).all(axis=1)
    np.testing.assert_array_equal(fit.coef, logitlab.fit(X[complete], y[complete]).coef)
    records = np.ma.array(np.asarray(FRAME.to_records(index=False)), mask=[*map(tuple, X > 5)])
    with pytest.warns(logitlab.DataWarning, match="dropped"):
        np.testing.assert_allclose(logitlab.fit(records, y, missing="drop").coef, fit.coef)
    with pytest.warns(logitlab.DataWarning, match="dropped"):
        estimator = logitlab.Classifier(missing="drop").fit(FRAME.mask(X > 5), y)
    np.testing.assert_allclose(estimator.coef_[0], fit.coef)


def test_dates_in_a_frame_are_days_in_any_unit():
    days = (100 * X[:, 0]).astype(int)
    frames = [pd.DataFrame({"d": days.astype("M8[D]").astype(f"M8[{x}]")}) for x in ("s", "ns")]
    expected = logitlab.fit(days[:, None], y).predict_proba(days[:, None])
    for fit in FITTERS[:2]:
        np.testing.assert_allclose(fit(frames[0], y).predict_proba(frames[1]), expected)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("cell", [np.inf, -np.inf])
def test_an_infinite_cell_gets_no_prediction(layout, cell):
    with pytest.raises(InputError, match="infinite"):
        logitlab.fit(layout(X), y).predict(layout(np.array([[1, cell, 2]])))


def test_categories_and_their_order_stand():
    zone = pd.Categorical(np.resize([30, 10, 20], 200), [30, 20, 10])
    labels = pd.Categorical(np.where(y, "case", "control"), ["control", "unused", "case"])
    fit = logitlab.fit(FRAME.assign(zone=zone), pd.Series(labels))
    assert (fit.classes, fit.model.terms[3:]) == (["control", "case"], ["zone[20]", "zone[10]"])
    estimator = logitlab.Classifier().fit(FRAME.assign(zone=zone), y)
    np.testing.assert_allclose(estimator.coef_[0], fit.coef)


def test_a_frame_takes_the_keys_of_a_dataset():
    frame = FRAME.assign(a=FRAME.a.where(FRAME.index > 3, -9), zone=np.resize([1, 2], 200))
    keys = {"missing_values": [-9], "categorical": ["zone"], "reference_levels": {"zone": 2}}
    with pytest.warns(logitlab.DataWarning, match="'a' is missing in 4"):
        fit = logitlab.fit(frame, y, **keys)
    assert fit.model.terms[-1] == "zone[1]"
    with pytest.warns(logitlab.DataWarning, match="'a' is missing in 4"):
        assert fit.model.design_of(frame)[0, 0] == pytest.approx(X[4:, 0].mean())
    with pytest.raises(InputError, match="for a DataFrame"):
        logitlab.fit(X, y, categorical=["x1"])


def test_far_values_in_a_frame_are_reported():
    with pytest.warns(logitlab.DataWarning, match="'b' far outside") as caught:
        logitlab.fit(FRAME, y).predict(FRAME.assign(b=FRAME.b * 1000))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
@pytest.mark.parametrize("edit", [lambda X: X.__imul__(10), lambda X: X[:, 1].sort()])
def test_errors_never_follow_a_later_edit(loss, edit):
    rows, target, keys = problem(loss)
    read, unread = (logitlab.fit(rows, target, **keys) for _ in range(2))
    before = str(read)
    edit(rows)
    assert str(read) == before
    for fit in (unread, pickle.loads(pickle.dumps(unread))):
        with pytest.raises(InputError, match="changed after the fit"):
            str(fit)


@pytest.mark.filterwarnings("ignore::logitlab.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["auto", "newton", "lbfgs", "gd"])
def test_a_tighter_tol_keeps_the_errors(solver):
    for keys in ({"tol": 1e-8}, {"tol": 1e-30}, {"tol": 0, "max_iter": 500}):
        assert (
            str(logitlab.fit(X, y, solver=solver, **keys)).split("\n")[2:]
            == str(PLAIN).split("\n")[2:]
        )
    assert "std_error" not in str(logitlab.fit(X, y, kind="linear", solver="gd", tol=3))
