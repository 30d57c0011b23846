"""Named and rounded tables: their numbers, their formats, and their widths under pdflatex."""

import contextlib
import re
import shutil
from io import BytesIO
from zipfile import ZipFile

import docx
import numpy as np
import pandas as pd
import pytest
from pdflatex import needs_latex, widths
from support import SMALL, Steps, jobs_in, problem, run_steps, run_table, snakemake, write_table

from logitlab.config.experiment import experiment_from
from logitlab.config.labels import Labels
from logitlab.config.tables import NamedTable
from logitlab.errors import InputError
from logitlab.report.store.study import open_studies
from logitlab.report.tables.idle_labels import idle_label_notes
from logitlab.report.tables.named.document import check_names, document_of

NAMES = ["age≥65", "--", "50%_a&b", "α β Ω µg/m² ά", "Größe çà ñ Łódź ą"]
CONFIG = {
    "seed": [1, 2, 3],
    "datasets": {
        "odd_names": {"source": "odd.csv", "target": "y"},
        "plain": {"source": "plain.csv", "target": "y"},
    },
    "models": {
        "race": {"solver": ["newton", "lbfgs", "gd"]},
        "early": {"solver": "gd", "max_iter": 2},
        "ridge": {"l2": [0.01, 1], "select": "log_loss", "refit": True},
        "adjusted": {"crude": True, "effects": True, "errors": "robust"},
    },
    "labels": {
        "datasets": {"plain": "Plain <data>"},
        "models": {"ridge": r"Ridge, $\lambda_{\max}$"},
        "columns": {"x1": "Dose ($)"},
        "levels": {"zone": {"[b]": "Bay"}},
    },
    "tables": {
        "race": {
            "rows": "solver",
            "columns": "dataset",
            "cells": ["iterations", "passes"],
            "where": {"model": "race"},
            "bold": "best",
            "width": 229,
        },
        "scores": {"cells": ["auc", "log_loss", "verdict"], "bold": "best", "caption": "Scores"},
        "ratios": {
            "cells": "odds_ratio",
            "rows": "term",
            "columns": "model",
            "summary": "mean (low, high)",
            "where": {"seed": 1, "dataset": "odd_names", "model": ["adjusted", "ridge"]},
        },
        "narrow": {"source": "models", "where": {"dataset": "plain"}, "width": 229},
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    X, y, _ = problem(d=5)
    zones = np.resize(["*a", "[b]", '$5 "c" ~^\\{#}'], len(y))
    write_table(
        folder / "odd.csv", pd.DataFrame(X * [1, 1e3, 1, 1, 1], columns=NAMES).assign(zone=zones), y
    )
    write_table(folder / "plain.csv", *problem(seed=1)[:2])
    return run_steps(folder, CONFIG)


@pytest.fixture(scope="module")
def named(results):
    """The titles and rows of any named table, on the same fits."""

    def table(**keys):
        with contextlib.chdir(results.folder.parent.parent):
            studies = open_studies(
                **Steps(CONFIG).records(), models=[*CONFIG["models"]], labels=Labels()
            )
            (block,) = document_of("t", NamedTable(**keys), studies).blocks
        return block

    return table


def text_of(results, file):
    return (results.folder / "tables" / file).read_text(encoding="utf-8")


def texts(block):
    return [[cell.text for cell in row] for row in block.rows]


def test_a_cell_is_the_mean_and_sd_over_the_seeds_and_the_best_is_bold(results, named):
    block = named(cells=["log_loss", "auc"], where={"dataset": "plain"}, bold="best")
    assert [column.title for column in block.columns] == ["Model", "Setting", "Log loss", "AUC"]
    scores = pd.DataFrame(results.rows("precision", dataset="plain", part="test"))
    for j, metric, best in ((2, "log_loss", min), (3, "auc", max)):
        values = scores[scores.model == "ridge"][metric].astype(float)  # whatever l2 was chosen
        assert block.rows[4][j].text == f"{values.mean():.3f} ± {values.std():.3f}"
        means = [float(row[j].text.split()[0]) for row in block.rows]
        assert [row[j].is_bold for row in block.rows] == [x == best(means) for x in means]
    assert block.footnotes[block.rows[3][2].mark] == "Verdict: not converged."
    assert "over 3 splits" in block.note and "Part: test" in block.note


def test_only_seeds_and_folds_are_ever_averaged(named):
    block = named(rows="solver", cells="iterations", where={"solver": ["gd", "newton"]})
    assert [column.title for column in block.columns] == [
        "Dataset",
        "Solver",
        "Model",
        "Iterations",
    ]
    assert [row[:3] for row in texts(block)[:3]] == [
        ["odd_names", "GD", "race"],
        ["", "", "early"],
        ["", "Newton", "race"],
    ]


def test_models_in_the_columns_compete_along_each_row(results, named):
    keys = {"columns": "solver", "where": {"model": "race"}, "summary": "median [min, max]"}
    block = named(cells="iterations", bold="best", digits=0, **keys)
    assert [[cell.is_bold for cell in row[1:]] for row in block.rows] == [[True, False, False]] * 2
    counts = results.numbers("verification", "iterations", dataset="plain", params="solver=gd")
    assert texts(block)[1][3] == "{:.0f} [{:.0f}, {:.0f}]".format(
        *np.percentile(counts, [50, 0, 100])
    )


def bold_cells(block):
    return [(i, j) for i, row in enumerate(block.rows) for j, x in enumerate(row) if x.is_bold]


def test_every_setting_competes_with_the_models_in_the_other_columns(named):
    block = named(cells="log_loss", columns="model", where={"dataset": "plain"}, bold="best")
    means = {
        (i, j): float(text.split()[0])
        for i, row in enumerate(texts(block))
        for j, text in enumerate(row)
        if "±" in text
    }
    assert bold_cells(block) == [x for x, mean in means.items() if mean == min(means.values())]
    block = named(cells="log_loss", columns="model", where={"dataset": "plain"}, bold="highest")
    assert bold_cells(block) == [x for x, mean in means.items() if mean == max(means.values())]


def test_neither_giving_up_nor_having_no_rival_is_bold(named):
    where = {"dataset": "plain", "model": ["early", "race"]}
    block = named(cells="iterations", where=where, bold="best")
    assert float(texts(block)[0][2].split()[0]) == 2
    assert [texts(block)[i][1] for i, _ in bold_cells(block)] == ["Newton"]
    where["model"] = ["adjusted", "ridge"]  # a penalised fit has no AIC
    assert not bold_cells(named(cells="aic", where=where, bold="best"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cells": "coef"}, "no column 'coef'. Did you mean 'estimate'"),
        ({"cells": "auc", "source": "data"}, "no column 'auc'"),
        ({"cells": "auc", "columns": "solvr"}, "no key 'solvr'. Did you mean 'solver'"),
        ({"source": "summary", "where": {"metrc": "auc"}}, "Did you mean 'metric'"),
    ],
)
def test_a_wrong_name_is_refused_without_a_fit(keys, message):
    right = CONFIG["tables"] | {"sizes": {"cells": "auc", "rows": ["train", "part"]}}
    config = CONFIG | {"split": {"train": [20, 40]}, "tables": right | {"t": keys}}
    config["models"] = CONFIG["models"] | {"ridge": {"l2": "auto"}}
    with pytest.raises(InputError, match=f"tables.t: .*{message}"):
        check_names(experiment_from(config))


def test_labels_that_name_nothing_are_listed(results):
    assert "These labels" not in (results.folder / "summary.txt").read_text(encoding="utf-8")
    columns = dict.fromkeys(["zoen", "x", "age≥65", "zone[[b]]", "y"], "A")
    levels = {"zone": {"[B]": "B", "absent": "C"}, "y": {"1": "D"}}
    labels = Labels(columns=columns, levels=levels, X2="E", x3="F", auc="G", race="H")
    with contextlib.chdir(results.folder.parent.parent):
        studies = open_studies(**Steps(CONFIG).records(), models=[*CONFIG["models"]], labels=labels)
        (note,) = idle_label_notes(studies)
    assert note.endswith(": 'zoen' (is it 'zone'?), 'x', '[B]' (is it '[b]'?), 'X2' (is it 'x2'?).")


def test_datasets_never_compete(named):
    assert not bold_cells(named(cells="auc", where={"model": "adjusted"}, bold="best"))


def test_beside_a_score_n_counts_the_rows_that_were_scored(results, named):
    where = {"dataset": "plain", "model": "adjusted", "seed": 1}
    for cells, part in ((["aic", "auc", "n"], "test"), (["aic", "n"], "train")):
        n = results.one("precision", part=part, **where)["n"]
        assert texts(named(cells=cells, where=where))[0][-1] == n


def test_the_costs_in_summary_can_stand_beside_its_scores(named):
    where = {"dataset": "plain", "model": "race", "metric": ["auc", "iterations"]}
    block = named(source="summary", cells="mean", columns="metric", where=where, bold="best")
    assert [row[2].is_bold for row in block.rows] == [True, False, False]
    block = named(source="summary", cells="mean", rows="metric", where=where)
    assert re.fullmatch(r"0\.\d{3}", texts(block)[0][-1])


def test_a_ratio_that_overflows_is_explained(tmp_path):
    X, y, _ = problem()
    results = run_table(tmp_path, X * 1e-6, y, {"m": {}})
    assert results.one("models", Term="x1")["m: OR (95% CI)"] == "Out of range"
    assert "smaller unit" in results.one("coefficients", term="x1")["note"]
    assert "smaller unit" in text_of(results, "models.md")


def test_a_single_fit_shows_its_own_interval(results):
    row = results.one("coefficients", model="adjusted", seed=1, term="age≥65")
    ends = (float(row[f"odds_ratio{end}"]) for end in ("", "_low", "_high"))
    assert "{:.3f} ({:.3f}, {:.3f})".format(*ends) in text_of(results, "ratios.md")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cells": "acuracy"}, "no column 'acuracy'. Did you mean 'accuracy'"),
        ({"cells": "auc", "rows": "solvr"}, "no key 'solvr'. Did you mean 'solver'"),
        (
            {"cells": "auc", "where": {"part": "tset"}},
            "no row has part 'tset'. Did you mean 'test'",
        ),
        ({"cells": "seconds", "source": "timing"}, "differ in 'iteration'"),
        ({"cells": "auc", "summary": "mean (low, high)"}, "a cell holds 3 splits"),
        ({"cells": "estimate", "bold": "best"}, "Say lowest or highest"),
        ({"cells": "rmse"}, "no row to show in regression.csv"),
    ],
)
def test_a_table_that_the_fits_cannot_give_is_refused(named, keys, message):
    with pytest.raises(InputError, match=f"tables.t: .*{message}"):
        named(**keys)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"Summary": {"cells": "auc"}}, "every run writes a table of that name"),
        ({"t": {"rows": "model"}}, "give 'cells'"),
        ({"t": {"cells": "mean ± sd"}}, "goes under 'summary'"),
        ({"t": {"cells": "auc", "summary": "maen"}}, "Did you mean 'mean'"),
        ({"t": {"cells": "auc", "where": {"model": "rigde"}}}, "Did you mean 'ridge'"),
        ({"t": {"source": "models", "cells": "auc"}}, "a finished table"),
    ],
)
def test_a_wrong_table_is_refused_with_the_config(tables, message):
    with pytest.raises(InputError, match=message):
        experiment_from(CONFIG | {"tables": tables})


def test_a_width_may_have_a_unit():
    assert [NamedTable(cells="auc", width=x).width for x in ("229", "229pt")] == [229, 229]


def test_rounded_tables_have_no_constant_column_and_one_number_of_digits(results):
    for name in ("precision", "summary", "differences", "coefficients", "verification", "data"):
        lines = re.search(r"(?m)(^\|.*\n)+", text_of(results, f"{name}.md"))[0].splitlines()
        rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]
        for title, rule, *cells in zip(*rows, strict=True):
            assert len(set(cells)) > 1 or name == "data", title
            if rule.endswith(":"):
                decimals = {len(x.split("e")[0].partition(".")[2]) for x in cells if x.strip("0")}
                assert len(decimals) == 1, title
    assert "Part: test. Splits: 3." in text_of(results, "summary.md")


def test_labels_reach_every_format_and_no_csv(results):
    assert r"Ridge, $\lambda_{\max}$" in text_of(results, "scores.tex")
    assert r"Ridge, $\lambda_{\max}$" in text_of(results, "precision.md")
    assert r"Dose (\$)" in text_of(results, "coefficients.tex")
    assert "-{}-" in text_of(results, "models.tex") and "Bay" in text_of(
        results, "descriptive.html"
    )
    assert "Plain &lt;data&gt;" in text_of(results, "scores.html")
    for path in results.folder.glob("tables/*.csv"):
        assert not re.search("Ridge|Dose|Bay|Plain <", path.read_text(encoding="utf-8"))


def test_word_has_the_same_cells_and_no_time_stamp(results):
    path = results.folder / "tables/scores.docx"
    (table,) = docx.Document(BytesIO(path.read_bytes())).tables
    runs = [run for row in table.rows for cell in row.cells for run in cell.paragraphs[0].runs]
    bold = re.findall(r"\*\*(\d.*?)\*\*", text_of(results, "scores.md"))
    assert bold and [run.text for run in runs if run.bold] == bold
    assert any(run.text.startswith("Ridge, λ") for run in runs)
    assert {entry.date_time[0] for entry in ZipFile(path).infolist()} == {1980}


@needs_latex
def test_every_table_compiles_and_fits(results, tmp_path):
    for path in results.folder.glob("tables/*.tex"):
        shutil.copy(path, tmp_path)
    for file, width in widths(tmp_path, sorted(x.name for x in tmp_path.iterdir())).items():
        keys = CONFIG["tables"].get(file.removesuffix(".tex"))
        assert width <= (keys or {}).get("width", 470), file
        code = re.sub(r"(?m)^%.*\n", "", (tmp_path / file).read_text())
        assert keys or (code.startswith(r"\begin{tabular}") and code.endswith("\\end{tabular}%\n"))


def test_a_named_table_is_an_output_that_refits_nothing_and_goes_with_its_entry(project):
    tables = project / "results/default/tables"
    (tables / "mine.tex").write_text("mine")
    config = SMALL | {"tables": {"t, (1)": {"cells": "auc", "formats": ["tex", "docx"]}}}
    run = snakemake(project, "results/default/tables/t, (1).tex", config=config)
    assert (tables / "t, (1).docx").exists(), run.stdout
    assert jobs_in(run) == ["begin", "provenance", "write_tables", "write_named_tables"]
    run = snakemake(project, "results/default/tables/t, (1).tex", config=SMALL)
    assert run.returncode and "no longer makes" in run.stdout
    assert not list(tables.glob("t, *")) and (tables / "mine.tex").exists()
    run = snakemake(project, config=SMALL | {"tables": {"t": {"cells": "acuracy"}}})
    assert run.returncode and "Did you mean 'accuracy'" in run.stdout and not jobs_in(run)
