"""One experiment that every figure applies to, fitted once, and ways to draw from it."""

import contextlib
import shutil

import numpy as np
import pandas as pd
import pytest
from support import Steps, run_steps, write_table

from logitlab.config.labels import Labels
from logitlab.config.style import FigureStyle
from logitlab.report.figures.render import sketch
from logitlab.report.figures.sheet import Sheet
from logitlab.report.figures.theme import use_style
from logitlab.report.store.study import open_studies

WHOLE = {"split": {"test": 0}}
CONFIG = {
    "datasets": {
        "odd": {"source": "odd.csv", "positive": "<b>$5$"},
        "signs": {"source": "signs.csv"},
        "lasso": {"source": "lasso.csv", "split": {"folds": 3}},
        "codes": {"source": "codes.csv", "task": "multiclass"},
        "swept": {"source": "builtin:synthetic_ring", "split": {"folds": 3}},
        "dose": {"source": "builtin:synthetic_dose"} | WHOLE,
        "exams": {"source": "builtin:synthetic_exams"} | WHOLE,
        "ring": {"source": "builtin:synthetic_ring", "polynomial": 2} | WHOLE,
        "effects": {"source": "odd.csv"} | WHOLE,
        "houses": {"source": "builtin:synthetic_houses"},
        "growing": {"source": "builtin:synthetic_exams", "split": {"folds": 5, "train": [20, 60]}},
        "far": {"source": "builtin:synthetic_tumours_far"} | WHOLE,
        "corners": {"source": "builtin:synthetic_corners"} | WHOLE,
        "online": {"source": "builtin:synthetic_exams"},
        "homes": {"source": "builtin:synthetic_homes"} | WHOLE,
        "wave": {"source": "builtin:synthetic_wave"},
    },
    "models": {
        "newton": {"solver": "newton", "datasets": ["odd", "dose", "ring", "signs"]},
        "gd": {"solver": "gd", "datasets": ["odd", "dose"]},
        "slope": {"solver": "newton", "intercept": False, "datasets": ["dose"]},
        "perceptron": {"kind": "perceptron", "datasets": ["exams", "growing"]},
        "softmax": {"kind": "softmax", "datasets": ["codes"]},
        "grid": {"solver": "gd", "l2": [0.01, 0.1, 1], "learning_rate": [0.3, 0.5, 1, 1000]}
        | {"max_iter": 200, "datasets": ["swept"]},
        "path": {"l1": "auto", "datasets": ["lasso"]},
        "picked": {"l1": "auto", "select_rule": "one_se", "refit": True}
        | {"select": "log_loss", "datasets": ["lasso"]},
        "adjusted": {"effects": True, "crude": True, "datasets": ["effects"]},
        "lms": {"kind": "linear", "solver": "gd", "learning_rate": [0.5, 9]}
        | {"datasets": ["houses"]},
        "line": {"kind": "linear", "datasets": ["far"]},
        "ovr": {"kind": "one_vs_rest", "datasets": ["corners"]},
        "watched": {"kind": "perceptron", "trace": "updates", "learning_rate": 0.5}
        | {"datasets": ["online"]},
        "by_row": {"solver": "sgd", "max_updates": 300, "datasets": ["dose"]},
        "routes": {"kind": "linear", "solver": ["normal", "gd", "sgd"], "datasets": ["homes"]},
        "local": {"kind": "local", "tau": [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2], "datasets": ["wave"]},
    },
}


class Experiment:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results/default"

    def draw(self, dataset, name, labels=(), **figures):
        """The matplotlib figure and its caption."""
        use_style(style := FigureStyle(**figures))
        given = {"models": [*CONFIG["models"]], "labels": Labels.model_validate(dict(labels))}
        with contextlib.chdir(self.folder), np.errstate(all="ignore"):
            (study,) = open_studies(**Steps(CONFIG).records(dataset), **given)
            sheet = Sheet(style, study.name, style.look_of(name, dataset))
            if caption := sketch(study, sheet, name):
                sheet.finish()
        return sheet.figure, caption

    def files(self, dataset, **figures):
        """What the step draws with these keys under `figures`, and what it says."""
        with contextlib.chdir(self.folder):
            said = Steps(CONFIG | {"figures": figures}).draw(dataset)
        drawn = self.results / "work/datasets" / dataset / "drawn"
        return {path.name: path.read_bytes() for path in drawn.iterdir()}, said

    def page(self):
        with contextlib.chdir(self.folder):
            Steps(CONFIG).write_report()
        return (self.results / "report.html").read_text(encoding="utf-8")

    def copy_to(self, folder):
        return Experiment(shutil.copytree(self.folder, folder))


@pytest.fixture(scope="session")
def experiment(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("figures"), np.random.default_rng(0)
    x, city = rng.normal(size=120), rng.choice(["北京", "=上海"], 120)
    label = np.where(x + (city == "北京") > rng.logistic(size=120), "<b>$5$", "_no")
    pd.DataFrame({r"$\oops$": x, "城市": city, "<script>": label}).to_csv(
        folder / "odd.csv", index=False
    )
    code = np.array(["01", "02", "x"])[np.digitize(x + rng.normal(size=120), [-0.5, 0.5])]
    pd.DataFrame({"x": x, "code": code}).to_csv(folder / "codes.csv", index=False)
    sign = np.where(label == "_no", "'-ve", "+ve")
    pd.DataFrame({"x": x, "sign": sign}).to_csv(folder / "signs.csv", index=False)
    X = rng.normal(size=(240, 12))
    write_table(
        folder / "lasso.csv", X, 1 * (rng.logistic(size=240) < X @ (2 * 0.6 ** np.arange(12)))
    )
    run_steps(folder, CONFIG)
    return Experiment(folder)
