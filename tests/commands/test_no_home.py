"""A user who can write nowhere but in the working folder."""

import os
import subprocess
import sys

import pytest
from support import problem, write_table

from logitlab.paths import cache_folder


@pytest.fixture
def homeless(tmp_path):
    """Run Python with a home in which not even root can make a folder: a file."""
    (tmp_path / "home").touch()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "NUMBA_", "MPL"))}
    # Beside its sources numba would cache if it could; an install need not allow that.
    env = kept | {
        "HOME": str(tmp_path / "home"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }

    def run(*words):
        command = [sys.executable, "-m", "logitlab.cli", *words]
        done = subprocess.run(command, cwd=tmp_path, env=env, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


def test_run_and_predict(tmp_path, homeless):
    write_table(tmp_path / "d.csv", *problem()[:2])
    (tmp_path / "config.yaml").write_text("datasets: {d: {source: d.csv}}\nmodels: {m: {}}")
    assert "1 verified" in homeless("run", "tables", "--cores", "1")
    assert list((tmp_path / ".snakemake/cache/logitlab").rglob("*.nbi"))
    assert len(homeless("predict", "results/default/models/d/m", "d.csv").splitlines()) == 201


def test_an_account_without_any_home(monkeypatch):
    def unknown(_):
        raise KeyError

    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", unknown)
    assert cache_folder("logitlab") is None
