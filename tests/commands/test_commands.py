import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT, StepFailed, problem, run_steps, run_table

from logitlab.cli import main
from logitlab.config.reading import read_config
from logitlab.spark import session

X, y, _ = problem()
FRAME = pd.DataFrame(X, columns=list("abc")).assign(zone=["north", "south", "east", None] * 50)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("loss", ["logit", "softmax", "gaussian"])
def test_init_writes_a_config_that_runs(tmp_path, loss):
    FRAME.assign(**{"y: #1": problem(loss)[1]}).to_csv("my data.csv", index=False)
    assert main(["init", "my data.csv"]) == 0
    results = run_steps(tmp_path, read_config(tmp_path / "config.yaml"))
    assert list(results.verdicts().values()) == ["verified"] * 2


def test_plain_init_gives_the_default_and_never_overwrites(tmp_path, capsys):
    assert main(["init"]) == 0
    assert main(["init", "builtin:iris"]) == 2 and "already here" in capsys.readouterr().err
    assert (tmp_path / "config.yaml").read_text() == (ROOT / "config.yaml").read_text()


@pytest.mark.parametrize("model", [{}, {"kind": "softmax", "l2": 0.1}, {"kind": "local"}])
@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_predict_repeats_the_runs_own_predictions(tmp_path, model, name):
    results = run_table(tmp_path, FRAME, y, {"m": model}, 0.4, polynomial=2)
    shuffled = FRAME.iloc[:, ::-1].assign(extra=1)
    (shuffled.to_csv if name.endswith("csv") else shuffled.to_parquet)(name, index=False)
    assert main(["predict", str(results.folder / "models/d/m"), name, "-o", "out.csv"]) == 0
    own = pd.read_csv(results.folder / "predictions/d/m.csv", dtype=str).set_index("row")
    again = pd.read_csv("out.csv", dtype=str).set_index("row").loc[own.index]
    pd.testing.assert_frame_equal(again, own[again.columns])


def test_predict_refuses_a_missing_column_and_its_own_input(tmp_path, capsys):
    model = str(run_table(tmp_path, FRAME, y, {"m": {}}).folder / "models/d/m/model.json")
    FRAME.drop(columns="zone").to_csv("new.csv", index=False)
    assert main(["predict", model, "new.csv"]) == 2 and "'zone'" in capsys.readouterr().err
    assert main(["predict", model, "d.csv", "-o", "d.csv"]) == 2
    assert main(["predict", "d.csv", "d.csv"]) == 2 and "not a saved" in capsys.readouterr().err


def test_compare_tells_what_differs_and_why(tmp_path, capsys):
    first = run_table(tmp_path / "a", X, y, {"m": {"solver": "newton"}}).folder
    same = run_table(tmp_path / "b", X, y, {"m": {"solver": "auto"}}).folder
    other = run_table(tmp_path / "c", X + np.eye(200, 3), y, {"m": {"solver": "newton"}}).folder
    assert main(["compare", str(first), str(same)]) == 0
    assert "config: changed: models.m.solver (newton to auto)" in capsys.readouterr().out
    assert main(["compare", str(first), str(other)]) == 1
    said = capsys.readouterr().out
    assert "log_loss: 0." in said and "data: changed" in said and "config: same" in said
    assert main(["compare", str(first), str(other), "--rtol", "1", "--atol", "1"]) == 0
    shutil.rmtree(other / "tables")
    assert main(["compare", str(first), str(other)]) == 2


def table_rows(markdown):
    lines = (line for line in markdown.splitlines() if line.startswith("|") and "--" not in line)
    return {tuple(cell.strip() for cell in line.split("|")) for line in lines}


def test_the_readme_shows_real_output(tmp_path):
    readme = (ROOT / "README.md").read_text("utf-8").split("\n## ")[0]
    shutil.copy(ROOT / "examples/data/readmissions.csv", tmp_path)
    assert main(["init", "readmissions.csv", "--explain"]) == 0
    (tmp_path / "race.yaml").write_text(readme.split("```yaml")[1].split("```")[0])
    written = set()
    for config, table in (("config.yaml", "models.md"), ("race.yaml", "race.md")):
        results = run_steps(tmp_path, read_config(tmp_path / config))
        written |= table_rows((results.folder / "tables" / table).read_text("utf-8"))
    assert len(shown := table_rows(readme)) == 6 and shown <= written


@pytest.mark.parametrize("lacking", ["pyspark", "Java"])
def test_spark_says_what_it_lacks(tmp_path, monkeypatch, lacking):
    monkeypatch.setattr(session, "find_spec", lambda _: lacking != "pyspark")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    FRAME.assign(y=y).to_parquet("d.parquet")
    config = {"datasets": {"d": {"source": "d.parquet", "engine": "spark"}}, "models": {"m": {}}}
    with pytest.raises(StepFailed, match=f"^Error in dataset d: 'engine: spark' needs {lacking}"):
        run_steps(tmp_path, config)
