"""python -m benchmarks.features [WORD...]: each feature through each interface, at two sizes."""

import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import logitlab
from benchmarks.others import command, workflow
from benchmarks.problems import columns, logistic
from benchmarks.timing import best_time, timed

SIZES = 20_000, 200_000
TARGETS = "bought", "brand", "stars", "visits", "spent"
EXTRAS = "shop", "weight"


@dataclass
class Feature:
    target: str = "bought"
    model: dict = field(default_factory=dict)
    dataset: dict = field(default_factory=dict)
    top: dict = field(default_factory=dict)  # keys that only the workflow has
    share: float = 1  # of the rows


FEATURES = {
    "logistic": Feature(),
    "ridge, chosen": Feature(model={"l2": "auto", "select": "log_loss"}),
    "lasso path": Feature(model={"l1": "auto"}),
    "elastic net, chosen": Feature(model={"l1": "auto", "l1_ratio": 0.5, "select": "auc"}),
    "gd": Feature(model={"solver": "gd"}),
    "sgd": Feature(model={"solver": "sgd"}),
    "newton": Feature(model={"solver": "newton"}),
    "lbfgs": Feature(model={"solver": "lbfgs"}),
    "perceptron": Feature(model={"kind": "perceptron"}),
    "firth": Feature(model={"kind": "firth"}),
    "softmax": Feature("brand", {"kind": "softmax"}),
    "softmax lasso path": Feature("brand", {"kind": "softmax", "l1": "auto"}),
    "softmax effects": Feature("brand", {"kind": "softmax", "effects": True}),
    "one-vs-rest": Feature("brand", {"kind": "one_vs_rest"}),
    "ordinal": Feature("stars", {"kind": "ordinal"}),
    "poisson": Feature("visits", {"kind": "glm", "family": "poisson"}),
    "negative binomial": Feature("visits", {"kind": "glm", "family": "negative_binomial"}),
    "gamma": Feature("spent", {"kind": "glm", "family": "gamma"}),
    "least squares": Feature("spent", {"kind": "linear"}),
    "local": Feature("spent", {"kind": "local", "formula": "~ x0 + x1"}, share=0.1),
    "formula": Feature(model={"formula": "~ ns(x0, 4) + x1 * region + product"}),
    "effects and crude": Feature(model={"effects": True, "crude": True}),
    "weights and clusters": Feature(dataset={"weight": "weight", "cluster": "shop"}),
    "ten seeds": Feature(top={"seed": "1..10"}),
    "five folds": Feature(top={"split": {"folds": 5}}),
}


def customers(count):
    """Ten numbers, one with gaps; three text columns of 2, 12 and 60 levels; and five targets."""
    draw = np.random.default_rng(count)
    table = pd.DataFrame(columns(count, 10, 0.5).round(4)).add_prefix("x")
    score = table["x0"] - table["x1"] / 2 + table["x2"] / 4
    for name, levels in ("sex", 2), ("region", 12), ("product", 60):
        codes = (levels * draw.random(count) ** 2).astype(int)
        table[name] = [f"{name} {code}" for code in codes]
        score += draw.normal(0, 0.3, levels)[codes]
    table.loc[draw.random(count) < 0.01, "x9"] = np.nan
    mean = np.exp(1 + score / 3)
    tastes = np.outer(score, [0, 0.5, -0.5, 1]) + draw.gumbel(size=(count, 4))
    return table.assign(
        bought=np.where(draw.logistic(size=count) < score - 1, "yes", "no"),
        brand=np.take(list("abcd"), tastes.argmax(axis=1)),
        stars=1 + np.digitize(score + draw.logistic(size=count), [-2, -1, 0.5, 2]),
        visits=draw.poisson(mean * draw.gamma(3, 1 / 3, count)),
        spent=(0.01 + mean * draw.gamma(2, 10, count)).round(2),
        shop=draw.integers(0, count // 40, count),
        weight=draw.uniform(0.5, 3, count).round(2),
    )


def in_python(feature, table):
    """Fit, summary, check and predictions. Of a path, those of its last point."""
    keys = {"weights" if key == "weight" else key: x for key, x in feature.dataset.items()}
    X, y = table.drop(columns=feature.target), table[feature.target]
    if feature.model.get("l1") == "auto" and "select" not in feature.model:
        fit = logitlab.path(X, y, **feature.model)[-1]
    else:
        fit = logitlab.fit(X, y, **feature.model, **keys)
    return str(fit), fit.verify(), fit.predict(X)


def logitlab_command(folder, *words):
    return command(folder, Path(sys.executable).with_name("logitlab"), *words)


def seconds_of(feature, table):
    """In Python, in the workflow up to the report, and for `logitlab predict`."""
    unused = {*TARGETS, *EXTRAS} - {feature.target, *feature.dataset.values()}
    table = table.drop(columns=unused).head(int(len(table) * feature.share))
    dataset = {"source": "data.csv", "target": feature.target} | feature.dataset
    config = {"datasets": {"d": dataset}, "models": {"m": feature.model}} | feature.top
    direct = np.nan if feature.top else best_time(lambda: in_python(feature, table), 0, 2)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/data.csv", index=False)
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
        whole = timed(workflow(folder))[0]
        model = max(Path(folder, "results/default/models").rglob("*.json"))
        predict = timed(logitlab_command(folder, "predict", model, "data.csv", "-o", "out.csv"))[0]
    return direct, whole, predict


def from_a_file(table, name):
    """`init`, the run of the config that it writes, and `compare` of the results."""
    with tempfile.TemporaryDirectory() as folder:
        writers = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
        writers[Path(name).suffix](f"{folder}/{name}", index=False)
        commands = ["init", name], ["run"], ["compare", *["results/default"] * 2]
        return [timed(logitlab_command(folder, *words))[0] for words in commands]


def wide(count):
    problem = logistic(columns(count // 40, count // 100, 0.5))
    return pd.DataFrame(problem.X.round(4)).add_prefix("x").assign(y=problem.y)


def lines(words):
    def row(name, by_size):
        pairs = (
            " · ".join(f"{x:.2f}" if x < 1 else f"{x:.1f}" for x in pair)
            for pair in zip(*by_size, strict=True)
        )
        return f"| {name} | " + " | ".join(x.replace("nan · nan", "") for x in pairs) + " |"

    def is_wanted(name):
        return not words or any(word in name for word in words)

    tables = list(map(customers, SIZES))
    yield "| Feature | Python | Workflow | `predict` |\n|---|--:|--:|--:|"
    for name in filter(is_wanted, FEATURES):
        yield row(name, [seconds_of(FEATURES[name], table) for table in tables])
    yield "\n| File | `init` | `run` | `compare` |\n|---|--:|--:|--:|"
    plain = [table.drop(columns=[*TARGETS[1:], *EXTRAS]) for table in tables]
    for name in filter(is_wanted, ("data.csv", "data.xlsx", "data.parquet", "wide.csv")):
        sources = map(wide, SIZES) if name == "wide.csv" else plain
        yield row(name, [from_a_file(table, name) for table in sources])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in lines(sys.argv[1:]):
        print(line, flush=True)
