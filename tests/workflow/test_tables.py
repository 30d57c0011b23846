from itertools import product

import numpy as np
import pandas as pd
import pytest
from support import StepFailed, problem, run_steps, run_table

from logitlab.core.solvers import newton
from logitlab.core.solvers.base import Solver
from logitlab.data.about import About, Account
from logitlab.errors import Finding
from logitlab.report.digest import finding_notes
from logitlab.report.store.diagnostics import Diagnostic

X, y, _ = problem()


def test_users_text_stays_text(tmp_path):
    names = ["=SUM(A1)", "a|b <i>*x*", r"50% $\rm_1 & 年龄"]
    results = run_table(
        tmp_path, pd.DataFrame(X, columns=names), np.array(["@no", "+yes"])[y], {"m": {}}
    )
    tables = results.folder / "tables"
    assert [row["term"] for row in results.rows("coefficients")][1:] == ["'=SUM(A1)", *names[1:]]
    assert r"a\|b &lt;i&gt;\*x\*" in (tables / "coefficients.md").read_text()
    assert r"50\% \$\textbackslash{}rm\_1 \& 年龄" in (tables / "coefficients.tex").read_text()
    predicted = pd.read_csv(results.folder / "predictions/d/m.csv")
    assert set(predicted["prediction"]) == {"'@no", "'+yes"}


def test_reference_levels_are_shown(tmp_path):
    frame = pd.DataFrame({"zone": ["north", "south", "east", "east"] * 50})
    rows = run_table(tmp_path, frame, y, {"m": {}}).rows("coefficients")
    assert [(row["term"], row["note"]) for row in rows][1:3] == [
        ("zone[east]", "reference level"),
        ("zone[north]", ""),
    ]


def test_the_gap_closes_and_passes_to_close_are_counted(tmp_path):
    results = run_table(tmp_path, X, y, {"m": {"solver": ["newton", "gd"]}})
    gaps = results.numbers("convergence", "gap", params="solver=gd")
    assert gaps[0] > 0.01 and gaps[-1] < 1e-11 and (np.diff(gaps) <= 0).all()
    newton, gd = results.numbers("verification", "passes_to_close")
    assert newton == 1 + 2 * 3  # the start, then twice a Hessian and a step
    assert 1 < gd < results.numbers("verification", "passes")[1]


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ({"kind": "firth"}, 200),
        *product([{}, {"l2": 0.1}, {"kind": "softmax", "l2": 0.1}], [200, 100_000]),
    ],
)
def test_a_solver_that_stops_at_the_wrong_place_is_a_mismatch(tmp_path, monkeypatch, keys, rows):
    right = newton.NEWTON

    def slightly_wrong(run):
        points = right.points(run)
        for _ in range(8):
            point = next(points)
        yield run.problem.at(point.theta * 1.05)

    monkeypatch.setattr(newton, "NEWTON", Solver(slightly_wrong, 1, has_arrived=lambda *_: True))
    data = problem(n=rows, d=3 if rows == 200 else 42)
    pd.DataFrame(data[0]).rename(columns=str).assign(y=data[1]).to_parquet(tmp_path / "d.parquet")
    model = keys | {"solver": "newton", "datasets": ["d"]}
    with pytest.raises(StepFailed, match="mismatch with statsmodels: m on d"):
        run_steps(tmp_path, {"datasets": {"d": {"source": "d.parquet"}}, "models": {"m": model}})
    assert "mismatch" in (tmp_path / "results/default/tables/precision.csv").read_text()


def test_a_reference_that_fails_gives_unchecked(tmp_path, monkeypatch):
    from statsmodels.discrete.discrete_model import Logit

    monkeypatch.setattr(Logit, "score_factor", lambda self, params: self.endog * np.nan)
    row = run_table(tmp_path, X, y, {"m": {}}).one("verification")
    assert row["verdict"] == "unchecked" and "statsmodels could not" in row["message"]


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_an_outlier_that_statsmodels_clips_is_not_called_a_mismatch(tmp_path, link):
    x = np.append(np.linspace(-2, 2, 40), 4.0)
    frame = pd.DataFrame({"x": x, "w": np.append(np.full(40, 1e6), 1)})
    labels = np.append((x[:40] + 0.2 * (-1) ** np.arange(40)) > 0, False)
    model = {"kind": "glm", "family": "binomial", "link": link}
    row = run_table(tmp_path, frame, 1 * labels, {"m": model}, weight="w").one("verification")
    assert (row["verdict"], row["stop_reason"]) == ("unchecked", "converged")


def test_a_dataset_that_no_model_suits_is_an_error(tmp_path):
    config = {"datasets": {"d": {"source": "builtin:iris"}}, "models": {"m": {"kind": "linear"}}}
    with pytest.raises(StepFailed, match="multiclass task, and no model suits"):
        run_steps(tmp_path, config)


def test_without_models_each_task_gets_its_variants_and_all_hold(tmp_path):
    datasets = {name: {"source": f"builtin:{name}"} for name in ("anes96", "diabetes")}
    verdicts = {
        model: v for (model, _), v in run_steps(tmp_path, {"datasets": datasets}).verdicts().items()
    }
    assert verdicts.pop("perceptron") == "not_converged" and verdicts.pop("sgd") in (
        "close",
        "verified",
    )
    assert verdicts == dict.fromkeys(["gd", "newton", "lbfgs", "linear", "lms"], "verified")


def test_the_summary_gives_every_finding_once_and_counts_what_it_cuts():
    def summary(columns):
        found, account = [], Account(9, 9, 9, 0, 0, "")
        for seed, (terms, place) in product(
            [1, 2], [*((c, c) for c in columns), ("", "d"), ("", "t")]
        ):
            split = About("", {}, seed, None, "regression", "y", [], [], account, [], "", None)
            kind = "constant" if terms else "encoding"
            message = f"{kind} in {place}, seed {seed}."
            found.append(Diagnostic("d", split, "", Finding(kind, [terms], message)))
        return [line.removeprefix("d: ") for line in finding_notes(found)]

    places = ["constant in a", "constant in b", "encoding in d", "encoding in t"]
    assert sorted(summary("ab")) == [f"{place}, seed 1." for place in places]
    long = summary([f"x{j}" for j in range(40)])
    assert "encoding in t, seed 1." in long and long[-1] == "22 more are in diagnostics.csv."
