"""Work that takes long says how far it is."""

import numpy as np
import pandas as pd

import logitlab
from logitlab.core import progress


def test_only_a_long_fit_shows_progress(monkeypatch, capsys):
    X, y = [[0.0], [1], [2], [3]], [0, 1, 0, 1]
    logitlab.fit(X, y)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    logitlab.fit(X, y)
    assert "fitting: iteration 0, objective 0.693" in capsys.readouterr().err


def test_effects_and_checks_show_their_progress(monkeypatch, capsys):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 8))).add_prefix("x")
    X["g"], y = rng.integers(3, size=400).astype(str), rng.logistic(size=400) < X["x0"]
    plain, adjusted = logitlab.fit(X, y), logitlab.fit(X, y, kind="firth")
    assert len(adjusted.table) == 12
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    assert len(plain.effects) == 10 and adjusted.verify().verdict == "verified"
    said = capsys.readouterr().err
    assert "marginal effects: g[1]" in said and "verifying: step 1" in said
