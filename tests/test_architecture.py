"""The examples in the docs, run as they are written."""

import re
import sys
from importlib import import_module, invalidate_caches

import numpy as np
import pytest
import statsmodels.api as sm
from support import ROOT, problem, run_table

import logitlab

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
BLOCK = r"```python\n(.*?)```"


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Write a section's file into its package, and make its entry in the catalogue."""

    def add(heading):
        section = PAGE.split(f"### {heading}\n")[1].split("\n##")[0]
        (file, code), (listing, entry) = re.findall(rf"`(\S+)\.py`:\n\n{BLOCK}", section, re.DOTALL)
        package, name = f"logitlab/{file}".replace("/", ".").rsplit(".", 1)
        (tmp_path / f"{name}.py").write_text(code, encoding="utf-8")
        monkeypatch.setattr(
            f"{package}.__path__", [*import_module(package).__path__, str(tmp_path)]
        )
        invalidate_caches()
        catalogue = vars(import_module(f"logitlab.{listing.replace('/', '.')}"))
        table, key = re.match(r'(\w+)\["(\w+)"\]', entry).groups()
        monkeypatch.setitem(catalogue[table], key, None)  # so that it is taken out afterwards
        exec(entry, dict(catalogue))
        added.append(f"{package}.{name}")

    added = []
    yield add
    for module in added:
        del sys.modules[module]


def test_a_family(add, tmp_path):
    add("A family")
    X, y, keys = problem("poisson")
    model = keys | {"family": "geometric", "solver": ["auto", "gd"], "l1": [0, 0.05]}
    results = run_table(tmp_path, X, y, {"m": model}, task="regression")
    assert list(results.verdicts().values()) == ["verified"] * 4
    theirs = sm.GLM(y, sm.add_constant(X), sm.families.NegativeBinomial(alpha=1)).fit(tol=1e-12)
    plain = {"params": "solver=auto l1=0"}
    np.testing.assert_allclose(
        results.numbers("coefficients", "std_error", **plain), theirs.bse, 1e-6
    )
    assert results.numbers("verification", "aic", **plain) == pytest.approx(theirs.aic)
    assert results.numbers("regression", "deviance", **plain) == pytest.approx(theirs.deviance)


def test_a_kind(add, tmp_path):
    add("A kind")
    X, y, _ = problem()
    results = run_table(
        tmp_path, X, np.array(["no", "yes"])[y], {"m": {"kind": "linear_probability"}}
    )
    called = sm.OLS(y, sm.add_constant(X)).fit().fittedvalues > 0.5
    row = results.one("precision")
    assert (row["verdict"], float(row["accuracy"])) == ("verified", (called == y).mean())
    saved = logitlab.load(results.folder / "models/d/m")
    np.testing.assert_array_equal(saved.predict(X) == "yes", called)


def test_a_solver(add, tmp_path):
    add("A solver")
    results = run_table(tmp_path, *problem()[:2], {"m": {"solver": ["heavy_ball", "auto"]}})
    own, auto = results.rows("verification")
    assert own["verdict"] == "verified" and int(own["iterations"]) > 5 * int(auto["iterations"])


def test_a_metric(add, tmp_path):
    add("A metric")
    model = {"l2": [100, 0.01], "select": "balanced_accuracy"}
    results = run_table(tmp_path, *problem()[:2], {"m": model})
    assert results.one("selection", params="l2=100")["mean"] == "0.5"
    recalls = results.numbers("per_class", "recall")
    assert results.numbers("precision", "balanced_accuracy") == pytest.approx(recalls.mean())


def test_a_table(add, tmp_path):
    add("A table")
    results = run_table(tmp_path, *problem()[:2], {"m": {}}, 0.3)
    train, test = results.numbers("precision", "auc")
    assert results.numbers("overfit", "gap", metric="auc") == pytest.approx(train - test)


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ("architecture", ""),
        ("penalties", "one-standard-error rule"),
        ("inference", "verified"),
    ],
)
def test_the_first_program_of_a_page_runs(page, said, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    exec(re.search(BLOCK, text, re.DOTALL)[1], {})  # that of the core asserts its own answers
    assert said in capsys.readouterr().out
