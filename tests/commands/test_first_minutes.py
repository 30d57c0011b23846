"""What a newcomer meets first: `init`, the hints after a wrong name, and copied rows."""

from io import BytesIO, TextIOWrapper

import numpy as np
import pandas as pd
import pytest
import yaml
from support import SHARED, problem, run_steps, run_table

import logitlab
from logitlab.cli import main
from logitlab.commands.init import config_for
from logitlab.config.dataset import Dataset
from logitlab.config.experiment import experiment_from
from logitlab.config.sweep import MODEL_KEYS
from logitlab.data.load import load_table
from logitlab.data.prepare import make_splits
from logitlab.errors import InputError
from logitlab.spelling import slips_for

N = 300
RANDOM = np.random.default_rng(0)
AMOUNTS = pd.DataFrame(RANDOM.normal(size=(N, 3)).round(4), columns=["alpha", "beta", "gamma"])
FLAG = 1 * (RANDOM.random(N) < 0.7)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drafted(frame, **flags):
    frame.to_csv("my.csv", index=False)
    config = yaml.safe_load(config_for("my.csv", **flags))
    return config, config["datasets"]["my"]


def test_init_finds_the_outcome_among_ids_and_text(capsys):
    passengers = pd.DataFrame({"PassengerId": range(1, N + 1), "Survived": FLAG})
    passengers = passengers.assign(Name=[f"Person {i}" for i in range(N)], **AMOUNTS)
    more = {"class": np.resize([1, 2, 3, 3], N), "alive": np.array(["no", "yes"])[FLAG]}
    _, keys = drafted(passengers.assign(**more, Embarked=RANDOM.choice(list("SCQ"), N)))
    assert (keys["target"], keys["positive"]) == ("Survived", "0")
    assert sorted(keys["drop"]) == ["Name", "PassengerId", "alive"]
    said = capsys.readouterr().out
    assert (
        "3 levels: C, Q, S" in said and "--target: " in said and "Embarked" in said.split("--")[-1]
    )


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize(
    ("values", "table", "column"),
    [
        (RANDOM.poisson(1.5, N), "coefficients", "rate_ratio"),
        (RANDOM.choice(["High", "Low", "Medium"], N), "coefficients", "odds_ratio"),
        (RANDOM.integers(8, 23, N) * 5, "regression", "rmse"),
    ],
    ids=["counts", "ratings", "amounts"],
)
def test_init_offers_models_that_suit_the_outcome(tmp_path, values, table, column, explain):
    config, keys = drafted(AMOUNTS.assign(y=values), explain=explain)
    results = run_steps(tmp_path, config)
    assert np.isfinite(results.numbers(table, column, model=next(iter(config["models"])))).any()
    assert keys.get("classes") == (["Low", "Medium", "High"] if column == "odds_ratio" else None)


def test_a_shuffled_policy_number_is_an_id_and_a_few_codes_are_offered_as_levels():
    frame = AMOUNTS.assign(policy_no=RANDOM.permutation(N) * 7, Pclass=np.resize([1, 2, 3], N))
    assert drafted(frame.assign(y=FLAG))[1]["drop"] == ["policy_no"]
    assert '# categorical: ["Pclass"]' in config_for("my.csv")


def test_a_table_of_counts_is_fitted_whole():
    cells = pd.MultiIndex.from_product([list("abc"), list("uv"), ["no", "yes"]], names=[*"pqy"])
    config, keys = drafted(cells.to_frame().assign(Freq=np.arange(12) ** 2 % 7 + 1))
    assert (keys["weight"], keys["weight_type"], config["split"]) == (
        "Freq",
        "frequency",
        {"test": 0},
    )


def test_a_misspelt_target_leaves_no_config_in_the_way(tmp_path, capsys):
    AMOUNTS.to_csv("my.csv", index=False)
    assert main(["init", "my.csv", "--target", "gama"]) == 2
    assert "Did you mean 'gamma'" in capsys.readouterr().err
    assert not (tmp_path / "config.yaml").exists()


def test_init_prints_any_name_in_any_code_page(monkeypatch):
    AMOUNTS.assign(**{"age≥65": FLAG}).to_csv("my.csv", index=False)
    monkeypatch.setattr(
        "sys.stdout", pipe := TextIOWrapper(BytesIO(), "cp1252", write_through=True)
    )
    assert main(["init", "my.csv"]) == 0 and rb"age\u226565" in pipe.buffer.getvalue()


def test_a_target_that_is_named_stands_even_if_it_looks_like_an_id():
    _, keys = drafted(AMOUNTS.assign(id=range(N), event=FLAG), target="ID")
    assert keys["target"] == "id" and "drop" not in keys


@pytest.mark.skipif(not (SHARED / "data").exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("file", "target"),
    [
        *(("r/birthwt.csv", "low"), ("r/housing.csv", "Sat"), ("r/boston.csv", "medv")),
        *(("stats/dobson.csv", "counts"), ("stats/randhie.csv", "mdvis")),
        *(("stats/endometrial.csv", "HG"), ("arff/vote.arff", "Class")),
    ],
)
def test_init_on_real_files(file, target):
    config = yaml.safe_load(config_for(str(SHARED / "data" / file)))
    assert [x["target"] for x in config["datasets"].values()] == [target]
    assert "method" not in config["split"]  # their equal rows are no copies


def splits_of(frame, **keys):
    frame.to_csv("d.csv", index=False)
    spec = Dataset(source="d.csv", target="y", **{"split": {"test": 0.4}} | keys)
    return list(make_splits(load_table(spec, "d.csv", keys.get("test_source")), spec, [1]))


def copy_notes(split):
    return [x.message for x in split.findings if x.kind == "copied_rows"]


@pytest.mark.parametrize("copied", [10, N])
def test_copies_are_counted_and_their_split_keeps_them_together(copied):
    origin = np.append(np.arange(N), np.arange(copied))
    frame = AMOUNTS.assign(y=FLAG).iloc[origin].assign(id=range(len(origin)))
    (split,) = splits_of(frame)
    count = np.isin(origin[split.test.rows], origin[split.train.rows]).sum()
    (note,) = copy_notes(split)
    assert note.startswith(f"{count} of {len(split.test.rows)} test") and "method: copies" in note
    for split in splits_of(frame, split={"method": "copies", "folds": 3}):
        assert not np.isin(origin[split.test.rows], origin[split.train.rows]).any()
        inner = pd.Series(split.train.inner_fold).groupby(origin[split.train.rows]).nunique()
        assert not copy_notes(split) and inner.max() == 1
    assert drafted(frame)[0]["split"]["method"] == "copies"


@pytest.mark.parametrize("seed", range(12))
def test_categories_that_are_equal_by_chance_are_no_copies(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([60, 400, 3000]), rng.integers(2, 16)
    shared = rng.normal(size=(rows, 1)) * rng.choice([0, 1, 3])  # the columns may be much alike
    cuts = np.sort(rng.normal(size=rng.integers(1, 4)))
    codes = np.digitize(rng.normal(size=(rows, columns + 1)) + shared, cuts)
    frame = pd.DataFrame(codes[:, 1:]).add_prefix("c").assign(y=1 * (codes[:, 0] > 0))
    assert not copy_notes(*splits_of(frame))


def test_a_stray_pair_of_equal_rows_gets_no_note():
    spec = Dataset(source="builtin:anes96", split={"test": 0.3})
    assert not any(map(copy_notes, make_splits(load_table(spec, spec.source), spec, range(8, 14))))


def test_indicator_columns_are_judged_as_their_factors():
    codes = np.random.default_rng(2).integers(10, size=(1000, 3))
    frame = pd.get_dummies(pd.DataFrame(codes).astype(str), dtype=int)
    assert not copy_notes(*splits_of(frame.assign(y=1 * (codes.sum(axis=1) > 13))))


def test_copies_are_found_among_categories_and_in_sparse_rows(tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.integers(3, size=(N, 5))).add_prefix("c")
    frame = frame.assign(age=rng.integers(20, 80, N), y=FLAG)
    assert copy_notes(*splits_of(pd.concat([frame, frame])))
    lines = [
        f"{y} {j}:1 {j + 1 + k}:1\n"
        for y, j, k in zip(FLAG, *rng.integers(1, 900, (2, N)), strict=True)
    ]
    spec = Dataset(source="d.svm", split={"test": 0.4})
    for times in (1, 2):
        (tmp_path / "d.svm").write_text("".join(lines * times))
        (split,) = make_splits(load_table(spec, "d.svm"), spec, [1])
        assert len(copy_notes(split)) == times - 1


def test_predict_keeps_columns_as_they_are_written(tmp_path, capsys):
    X, y, _ = problem()
    model = str(run_table(tmp_path, X, y, {"m": {}}).folder / "models/d/m")
    new = pd.read_csv("d.csv", dtype=str).assign(id=[f"{i:04}" for i in range(200)], note="=1+1")
    new.assign(prediction=1).to_csv("new.csv", index=False)
    assert (
        main(["predict", "--keep", "ID,note", model, "new.csv", "--keep", "x1", "-o", "o.csv"]) == 0
    )
    assert main(["predict", model, "new.csv", "-o", "plain.csv"]) == 0
    out, plain = (pd.read_csv(file, dtype=str) for file in ("o.csv", "plain.csv"))
    assert out[["id", "x1"]].equals(new[["id", "x1"]]) and set(out.note) == {"'=1+1"}
    assert out[plain.columns].equals(plain)
    for name, said in (("idd", "Did you mean 'id'"), ("prediction", "of its own"), ("--", "'--'")):
        assert main(["predict", model, "new.csv", f"--keep={name}"]) == 2
        assert said in capsys.readouterr().err


def complaint(model=None, **top):
    with pytest.raises(InputError) as raised:
        experiment_from({"datasets": {"d": {"source": "d.csv"}}, "models": {"m": model}} | top)
    return str(raised.value)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"lambda": 1}, "Did you mean 'l1'"),
        ({"C": 1}, "Did you mean 'l2'? scikit-learn's C is 1/(n·l2)"),
        ({"alpha": 1}, "Did you mean 'l1_ratio'"),
        ({"thresh": 1}, "Did you mean 'tol'"),
        ({"maxit": 1}, "Did you mean 'max_iter'"),
        ({"penalty.factor": 1}, "Did you mean 'unpenalised'"),
        ({"fit_intercept": False}, "Did you mean 'intercept'"),
        ({"kind": "multinomial"}, "Did you mean 'softmax'"),
        ({"kind": "poisson"}, "Write 'kind: glm, family: poisson'"),
        ({"kind": "probit"}, "family: binomial, link: probit"),
        ({"kind": "glm", "family": "multinomial"}, "Write 'kind: softmax'"),
        ({"kind": "glm", "family": "nbinomial"}, "Did you mean 'negative_binomial'"),
        ({"kind": "glm", "family": "poison"}, "Did you mean 'poisson'"),
        ({"select": "roc_auc"}, "Did you mean 'auc'"),
        ({"l1": [0.1, 1], "select": "deviance"}, "Did you mean 'log_loss'"),
        ({"errors": "HC1"}, "Did you mean 'robust'"),
        ({"solver": "liblinear"}, "'solver: auto'"),
    ],
)
def test_a_name_from_elsewhere_gets_ours_in_the_config_and_in_python(keys, said):
    assert said in complaint(keys)
    with pytest.raises(InputError) as raised:
        logitlab.fit(AMOUNTS, FLAG, **keys)
    assert said in str(raised.value)


def test_a_key_is_sent_to_its_section_and_python_has_its_own():
    assert "That is 'weight', a key of a dataset" in complaint({"weights": "w"})
    assert "It is a key of a model" in complaint(l2=1)
    assert "Did you mean 'labels'" in complaint(label={})
    assert "Did you mean 'formats'" in complaint(figures={"format": "pdf"})
    assert "The choices are" in complaint(figures={"scale": 2})
    assert "Did you mean 'seed'" in complaint(random_state=1)
    assert "Did you mean 'test'" in complaint(split={"test_size": 0.2})
    with pytest.raises(InputError, match="Did you mean 'weights'"):
        logitlab.fit(AMOUNTS, FLAG, sample_weight=FLAG)
    with pytest.raises(TypeError, match="Did you mean 'l2'"):
        logitlab.Classifier(C=1)
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        logitlab.Regressor().set_params(random_state=1)


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (
            "family",
            "quasipoisson quasibinomial zipoisson inverse.gaussian betabinomial tweedie beta",
        ),
        ("kind", "gam glmm gls rlm nonlinear loglinear tobit clogit svm"),
        ("solver", "bfgs cg sag saga adam newton-cg sgdm"),
        ("select", "aic mape msle rmsle f2 balanced_accuracy average_precision"),
        (None, "l0 l3 dual verbose subset control momentum stop loss max_depth intercept_scaling"),
    ],
)
def test_what_is_another_thing_is_never_taken_for_a_misspelling(key, names):
    for name in names.split():
        assert "Did you mean" not in complaint({key: name} if key else {name: 1}), name


def test_a_swapped_or_doubled_letter_is_found_in_every_key():
    for key in (key for key in MODEL_KEYS if key.isalpha()):
        for j in range(len(key) - 1):
            for typed in (key[:j] + key[j + 1] + key[j] + key[j + 2 :], key[: j + 1] + key[j:]):
                assert key in slips_for(typed, MODEL_KEYS)
