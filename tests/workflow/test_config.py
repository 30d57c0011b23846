"""The config is validated whole, and a mistake is named in plain words."""

import json
import re

import jsonschema
import pytest
import yaml
from support import ROOT

from logitlab import InputError
from logitlab.commands.schema import schema_text
from logitlab.config.experiment import experiment_from
from logitlab.config.reading import read_experiment

DATASET = "datasets: {d: {source: 'builtin:iris'}}\n"
SHIPPED = [ROOT / "config.yaml", *sorted(ROOT.glob("examples/*.yaml"))]


def read(tmp_path, text, name="config.yaml", overrides=None):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_experiment([tmp_path / name], overrides)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (DATASET + "seeed: 1", "unknown key 'seeed'. Did you mean 'seed'"),
        (DATASET + "models: {m: {learningrate: 1}}", "models.m: unknown key .* 'learning_rate'"),
        (DATASET + "models: {m: {solver: newtn}}", "models.m.solver: .* Did you mean 'newton'"),
        (DATASET + "models: {m: {l2: [0.1, -1]}}", "models.m.l2: should be greater"),
        (DATASET + "models: {m: {l2: .nan}}", "models.m.l2"),
        (DATASET + "models: {m: {l2: []}}", "models.m.l2: the list is empty"),
        (
            DATASET + "models: {m: {solver: newton, learning_rate: 1}}",
            "learning_rate: .* no effect",
        ),
        (DATASET + "models: {m: {solver: newton, step: fixed}}", "set 'line_search: false'"),
        (DATASET + "models: {m: {kind: perceptron, average: true}}", "average: .* no effect"),
        (DATASET + "models: {m: {family: gaussian}}", "family: .* is for kind: glm"),
        (DATASET + "models: {m: {solver: [gd, qr]}}", "'qr' is for 'kind: linear'"),
        (DATASET + "models: {m: {kind: glm, family: poisson, link: logit}}", "takes the link log"),
        (DATASET + "models: {m: {datasets: [e]}}", "there is no dataset 'e'"),
        (DATASET + "models: {m: {kind: linear, select: auc}}", "has no auc"),
        (DATASET + "models: {m: {}, m: {}}", "line 2: the key 'm' is given twice"),
        (DATASET + "models: {m: {}, M: {}}", "differ only in case"),
        (DATASET + "models: {../m: {}}", "cannot name a folder"),
        (DATASET + "name: /tmp/x", "cannot name a folder"),
        (DATASET + "name: published", "kept for the committed results"),
        (DATASET + "split: {test: [0.2, 1]}", "split.test.1: should be less than 1"),
        (
            DATASET + f"seed: {[*range(400)]}\nmodels: {{m: {{l2: {[*range(400)]}}}}}",
            "160,000 fits",
        ),
        ("datasets:\n\td: {}", "line 2: .* Indent with spaces"),
        ("datasets: {d: {target: y}}", "datasets.d.source: this key is required"),
        ("datasets: {d: my.csv}", "datasets.d: expected keys with values"),
        (
            "datasets: {d: {source: d, engine: spark}}\nmodels: {m: {solver: sgd}}",
            "with 'sgd'",
        ),
        ("datasets: {d: {source: d.csv, engine: spark}}", "other than Parquet"),
        ("", "holds no keys"),
        ("# café".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_values_are_read_as_they_were_meant(tmp_path):
    text = "\ufeffdatasets:\r\n  no:\u00a0{source: a.csv, positive: No, target: 010}\r\n"
    experiment = read(tmp_path, text + "models: {m: {l2: [1e-3, 1], intercept: no}}")
    assert (experiment.datasets["no"].positive, experiment.datasets["no"].target) == ("No", "010")
    points = experiment.models["m"].points
    assert [point.params for point in points] == ["l2=0.001", "l2=1"]
    assert points[0].settings.l2 == 0.001 and not points[0].settings.intercept


def test_the_name_comes_from_the_file_and_overrides_merge(tmp_path):
    assert read(tmp_path, DATASET).name == "default"
    overrides = {"seed": [1, 2], "models": {"m": {"l2": "0.5"}}}
    experiment = read(tmp_path, DATASET + "models: {m: {solver: gd}}", "mine.yaml", overrides)
    assert (experiment.name, experiment.seeds) == ("mine", [1, 2])
    assert experiment.models["m"].points[0].settings.changed() == {"solver": "gd", "l2": 0.5}


def test_a_key_that_suits_only_some_solvers_of_a_sweep_multiplies_only_those(tmp_path):
    experiment = read(
        tmp_path, DATASET + "models: {m: {solver: [newton, gd], learning_rate: [1, 2]}}"
    )
    expected = ["solver=newton", "solver=gd learning_rate=1", "solver=gd learning_rate=2"]
    assert [point.params for point in experiment.models["m"].points] == expected


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_configs_fit_the_schema_and_survive_resolving(path):
    text = re.sub(r"(\d)e-", r"\1.0e-", path.read_text())  # editors read 1e-3 as a number
    jsonschema.validate(yaml.safe_load(text), json.loads(schema_text()))
    resolved = read_experiment([path]).resolved()
    assert experiment_from(resolved).resolved() == resolved


def test_the_committed_schema_is_current_and_catches_typos():
    assert (ROOT / "config.schema.json").read_text() == schema_text(), "run: logitlab schema"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            yaml.safe_load(DATASET + "models: {m: {l3: 1}}"), json.loads(schema_text())
        )


def test_the_reference_page_has_every_key():
    schema, page = json.loads(schema_text()), (ROOT / "docs/config.md").read_text()
    entry = schema["properties"]["models"]["additionalProperties"]
    sections = [schema, entry, schema["$defs"]["Dataset"], schema["$defs"]["SplitRule"]]
    assert [key for part in sections for key in part["properties"] if f"`{key}`" not in page] == []
