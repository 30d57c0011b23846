"""A researcher's solver, in a file beside the config."""

import json

import pytest
from support import Results, StepFailed, problem, run_table, snakemake, write_table

import logitlab
from logitlab import InputError
from logitlab.config.experiment import experiment_from
from logitlab.files import sha256_of

MINE = """from mine_helper import BIAS

def heavy_ball(problem, momentum=0.9):
    w, step = problem.start, 0
    while True:
        yield w
        step = momentum * step - (problem.gradient(w) + BIAS) / problem.lipschitz
        w = w + step
"""
MODEL = {"solver": "mine.py:heavy_ball", "options": {"momentum": [0.0, 0.5]}, "l2": 0.01}
X, y, _ = problem()


def experiment(model=None, dataset=None, **top):
    datasets = {"d": {"source": "d.csv", "split": {"test": 0}} | (dataset or {})}
    return {"datasets": datasets, "models": {"m": model}} | top


def test_it_is_swept_recorded_and_refitted_when_edited(tmp_path):
    write_table(tmp_path / "d.csv", X * [100, 1, 1] + 1000, y)
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "mine_helper.py").write_text("BIAS = 0.0")
    results = Results(tmp_path / "results/default")
    run = snakemake(tmp_path, "tables", "--cores", "1", config=experiment(MODEL))
    assert run.returncode == 0, run.stdout
    assert results.verdicts() == {("m", f"momentum={x}"): "verified" for x in ("0", "0.5")}
    assert len({*results.numbers("verification", "iterations")}) == 2
    recorded = json.loads((results.folder / "provenance.json").read_text())["solvers"]
    assert recorded == {name: sha256_of(tmp_path / name) for name in ("mine.py", "mine_helper.py")}

    (tmp_path / "mine_helper.py").write_text("BIAS = 0.1")
    assert snakemake(tmp_path, "tables", "--cores", "1").returncode == 0
    assert set(results.verdicts().values()) == {"not_converged"}

    (tmp_path / "mine.py").unlink()
    assert len(logitlab.load(results.folder / "models/d/m/momentum=0.json").predict(X)) == 200


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def heavy_ball(problem, momentum):\n    yield 1 / 0", "line 2, in heavy_ball"),
        ("raise SystemExit(1)", "line 1, in <module>"),
        ("def heavy_ball(:", "SyntaxError"),
        ("def heavy_balls(problem): pass", "Did you mean 'heavy_balls'"),
    ],
)
def test_its_errors_are_no_bug_of_ours(tmp_path, source, said):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(StepFailed, match=said) as caught:
        run_table(tmp_path, X, y, {"m": MODEL})
    assert "bug" not in str(caught.value) and "logitlab/" not in str(caught.value)


def test_options_and_starts_are_typed_and_swept():
    options = {"l2": ["1e-3", "2"], "restart": "true", "betas": [["0.9", "0.99"]], "rule": "a"}
    model = {"solver": ["gd", "a.py:f"], "options": options, "start": [["0", "1"], "random"]}
    entry = experiment_from(experiment(model)).models["m"]
    assert [point.params for point in entry.points][1:3] == [
        "solver=gd start=random",
        "solver=a.py:f options.l2=0.001 betas=0.9,0.99 start=0,1",
    ]
    last = {"l2": 2, "restart": True, "betas": [0.9, 0.99], "rule": "a"}
    assert entry.points[-1].settings.options == last and len(entry.points) == 6
    again = experiment_from(experiment(json.loads(json.dumps(entry.resolved())))).models["m"]
    assert again.points == entry.points


def test_spark_refuses_it():
    with pytest.raises(InputError, match=r"cannot fit this model with 'mine\.py:heavy_ball'"):
        experiment_from(experiment(MODEL, {"source": "d.parquet", "engine": "spark"}))


def test_a_range_of_seeds_includes_both_ends():
    assert experiment_from(experiment(seed=["1..3", "7", "9..9"])).seeds == [1, 2, 3, 7, 9]
    assert experiment_from(experiment(seed="1..2000")).resolved()["seed"] == "1..2000"
    for wrong in ("5..1", "1-5", "1..", "1..1000000000000"):
        with pytest.raises(InputError, match=r"seed: (expected a range|that is)"):
            experiment_from(experiment(seed=wrong))


def test_counting_in_updates(tmp_path):
    model = {"kind": "perceptron", "max_updates": 50}
    results = run_table(tmp_path, X, y, {"m": model}, seed="1..20")
    assert list(results.numbers("verification", "updates")) == [50] * 20
    assert list(results.numbers("convergence", "updates", seed=20)) == [*range(51)]
