"""One table, through every format and interface, gives one fit and one set of predictions."""

import numpy as np
import pandas as pd
import pytest
from support import run_steps

import logitlab
from logitlab.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::logitlab.DataWarning")

KINDS = ["logistic", "softmax", "linear"]


def random_table(seed, n):
    """A random choice of columns of every kind, some with gaps."""
    rng = np.random.default_rng(seed)
    columns = {
        "amount": rng.lognormal(8, 1, n).round(2),
        "near one": rng.uniform(1, 9, n).round(3),
        "count": rng.poisson(3, n),
        "flag": rng.random(n) < 0.4,
        "city": rng.choice(["Zürich", "New York", "東京", "a,b"], n),
        "code": rng.choice(["0042", "042", "3.10", "3.1"], n),
        "born": pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(0, 15_000, n), "D"),
    }
    frame = pd.DataFrame({name: columns[name] for name in rng.permutation([*columns])[:6]})
    for name in frame.columns.intersection(["amount", "city", "born"]):
        frame[name] = frame[name].mask(rng.random(n) < 0.03)
    noise = rng.normal(size=n)
    targets = np.where(noise > 0, "yes", "no"), np.digitize(noise, [-0.5, 0.5]), noise.round(4)
    return frame.assign(w=rng.integers(1, 4, n) / (1 + seed % 2), y=targets[seed % 3])


def saved_in_every_format(frame, stem):
    german = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%y"}
    frame.to_csv(f"{stem}.csv", index=False)
    frame.to_csv(f"{stem}.txt", index=False, **german)
    frame.to_excel(f"{stem}.xlsx", index=False)
    frame.to_parquet(f"{stem}.parquet")
    return {suffix: f"{stem}.{suffix}" for suffix in ("csv", "txt", "xlsx", "parquet")}


@pytest.mark.parametrize("seed", range(6))
def test_every_route_gives_the_same_fit_and_predictions(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    frame, model = random_table(seed, [90, 260][seed // 3]), {"kind": KINDS[seed % 3], "l2": 0.01}
    X = frame.drop(columns=["w", "y"])
    new = X.iloc[:40, ::-1].replace("Zürich", "Bern")
    fit = logitlab.fit(X, frame.y, weights=frame.w, **model)
    expected = fit.predict_proba(new)[:, -1] if fit.classes else fit.predict(new)
    fit.save("python.json")

    keys = {"weight": "w", "categorical": [*{"code"} & {*X}], "split": {"test": 0}}
    datasets = {x: {"source": path} | keys for x, path in saved_in_every_format(frame, "d").items()}
    results = run_steps(tmp_path, {"datasets": datasets, "models": {"m": model}})
    paths = ["python.json", *(str(results.folder / f"models/{x}/m/model.json") for x in datasets)]
    new_files = saved_in_every_format(new, "new").values()
    for path in paths:
        saved = logitlab.load(path)
        assert saved.terms == fit.model.terms
        np.testing.assert_allclose(saved.coefficients, fit.model.coefficients, rtol=1e-6)
        np.testing.assert_allclose(saved.scores(new), fit.model.scores(new), atol=1e-9)
        for name in new_files:
            assert main(["predict", path, name, "-o", "out.csv"]) == 0
            np.testing.assert_allclose(pd.read_csv("out.csv").iloc[:, -1], expected, atol=1e-9)
