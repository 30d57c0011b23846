"""What tables, figures, page and digest say of lassos, of choices and of a final model."""

import contextlib
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support import Results, Steps, problem, run_steps, write_table

import logitlab
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study


@pytest.fixture(scope="module")
def results(experiment):
    return Results(experiment.results)


@pytest.fixture(scope="module")
def page(experiment):
    return experiment.page()


@pytest.fixture(scope="module")
def first_path(experiment):
    """The penalties, rising, and the slopes per standard deviation on the first fold's rows."""
    parts = pd.read_csv(experiment.results / "splits/lasso.csv")
    held = parts.query("fold == 0 and part == 'test'")["row"]
    X = pd.read_csv(experiment.folder / "lasso.csv").drop(index=held)
    y = X.pop("y")
    fits = logitlab.path(X, y, l1="auto")[::-1]
    slopes = np.array([fit.model.parameters.theta[0, 1:] for fit in fits])
    return np.array([fit.settings.l1 for fit in fits]), slopes * X.std().to_numpy()


def penalties(rows):
    return [float(row["params"].split("l1=")[1]) for row in rows]


def test_a_path_has_its_slopes_and_counts_on_a_log_axis(experiment, results, first_path):
    figure, caption = experiment.draw("lasso", "l1_path")
    (selected, swept), (values, slopes) = figure.axes, first_path
    for axes in figure.axes:
        paths = np.array([x.get_ydata() for x in axes.lines if len(x.get_xdata()) == len(values)])
        np.testing.assert_allclose(np.sort(paths.T), np.sort(slopes), atol=1e-6)
        assert axes.get_xscale() == "log"
    (top,) = selected.child_axes
    counts = [int(label.get_text()) for label in top.get_xticklabels()]
    places = [np.abs(values / tick - 1).argmin() for tick in top.get_xticks()]
    assert len(counts) > 4 and counts == np.count_nonzero(slopes[places], axis=1).tolist()
    choice = penalties(results.rows("verification", model="picked", fold=0))
    assert selected.lines[-1].get_xdata()[0] == pytest.approx(choice[0], rel=1e-5)
    assert swept.lines[0].get_xdata() == pytest.approx(values)
    assert "the only one that is checked" in caption


def test_a_path_on_which_every_slope_is_zero_is_still_drawn(experiment, monkeypatch):
    monkeypatch.setattr(Result, "coefficients", lambda fit: [])
    selected, swept = experiment.draw("lasso", "l1_path")[0].axes
    assert swept.get_xlim() == pytest.approx(selected.get_xlim(), rel=1e-4)


def test_the_cross_validation_curve_marks_the_best_the_chosen_and_the_level(experiment, results):
    axes = experiment.draw("lasso", "selection")[0].axes[0]
    lines = {line.get_label(): line for line in axes.lines}
    rows = results.rows("selection", fold=0)
    means = results.numbers("selection", "mean", fold=0)
    best = means.argmin()
    mean, error, sd = (float(rows[best][key]) for key in ("mean", "std_error", "sd"))
    chosen = np.flatnonzero(means <= mean + error)[0]
    assert 0 < chosen < best and error == pytest.approx(sd / 5**0.5)
    assert [k for k, row in enumerate(rows) if row["best"] == "true"] == [best]
    assert [k for k, row in enumerate(rows) if row["chosen"] == "true"] == [chosen]
    assert lines["best"].get_xydata()[0] == pytest.approx([penalties(rows)[best], mean], rel=1e-5)
    assert lines["chosen"].get_xdata()[0] == pytest.approx(penalties(rows)[chosen], rel=1e-5)
    assert lines["one standard error from the best"].get_ydata()[0] == pytest.approx(mean + error)


def test_kept_terms_are_counted_over_the_splits_of_a_chosen_lasso_only(results, page):
    listed = [row for row in results.rows("coefficients", model="picked") if row["fold"]]
    kept = [row for row in listed if row["term"].startswith("x") and float(row["estimate"])]
    times = Counter(row["term"] for row in kept)
    rows = results.rows("kept", params="")
    assert {row["model"] for row in results.rows("kept")} == {"picked"}
    assert {row["term"]: int(row["times_kept"]) for row in rows} == times
    total = sum(float(row["estimate"]) for row in kept if row["term"] == rows[-1]["term"])
    assert float(rows[-1]["mean_estimate"]) == pytest.approx(total / 3)
    assert (rarest := min(times.values())) < 3
    table = page.split("kept on at least one of 3 splits</summary>")[1].split("</table>")[0]
    assert table.count(f">{rarest} of 3<") == list(times.values()).count(rarest)


def test_zeros_fill_neither_the_forest_nor_the_page(experiment, results, page):
    axes = experiment.draw("lasso", "forest")[0].axes[0]
    assert all(1 not in line.get_xdata() for line in axes.lines[:-1])
    table = page.split("<summary>The final model, picked")[-1].split("</table>")[0]
    nonzero = int(results.one("verification", model="picked", fold="")["nonzero"])
    assert nonzero < 12 and table.count("<tr>") == nonzero + 2  # the heading and the intercept


def test_the_forest_keeps_the_order_of_the_columns(experiment, monkeypatch):
    rows = Result.coefficients  # `path` is drawn first, and now lacks a term that `picked` has
    monkeypatch.setattr(Result, "coefficients", lambda fit: rows(fit)[2 * (fit.model == "path") :])
    labels = experiment.draw("lasso", "forest")[0].axes[0].get_yticklabels()
    numbers = [int(label.get_text()[1:]) for label in labels]
    assert numbers == sorted(numbers)


def test_the_forest_tells_the_settings_of_one_model_apart(experiment, monkeypatch):
    monkeypatch.setattr(Study, "distinct_estimates", lambda study: (study.variants[50:53], ""))
    (legend,) = experiment.draw("lasso", "forest")[0].legends
    fits = legend.legend_handles
    assert (
        len({x.get_color() for x in fits}) == len({x.get_marker() for x in fits}) == len(fits) > 2
    )


def test_convergence_says_when_a_fit_had_a_warm_start(experiment):
    assert "neighbour" in experiment.draw("lasso", "convergence")[1]
    assert "neighbour" not in experiment.draw("dose", "convergence")[1]


def test_a_final_model_is_compared_with_nothing(experiment, results):
    assert results.one("precision", model="picked", fold="")["part"] == "train"
    for table in ("summary.csv", "differences.csv"):
        assert "rows=all" not in (results.folder / "tables" / table).read_text()
    axes = experiment.draw("lasso", "scores")[0].axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()][-1] == "picked"


def test_computed_values_are_shown_as_numbers(results, page):
    files = [results.folder / "summary.txt", *(results.folder / "tables").glob("*.[cmt]*")]
    assert "auto-0" not in page + "".join(path.read_text("utf-8") for path in files)
    firsts = [penalties(results.rows("verification", model="path", fold=k))[0] for k in range(3)]
    shown = max(penalties(results.rows("summary", model="path")))
    assert shown == pytest.approx(np.prod(firsts) ** (1 / 3), rel=1e-2)


def test_page_and_digest_tell_the_choice_and_cut_the_path(results, page):
    digest = (results.folder / "summary.txt").read_text()
    assert digest.count("lasso    path") == 5 and "the best 5 of 100 settings" in digest
    for text in (" ".join(digest.split()), page):
        assert "On 3 splits select chose l1 from " in text and "one-standard-error rule" in text


def test_page_and_digest_say_once_that_the_choice_is_at_the_edge(tmp_path):
    write_table(tmp_path / "d.csv", *problem()[:2])
    config = {
        "datasets": {"d": {"source": "d.csv", "split": {"folds": 3}}},
        "models": {"m": {"l1": [0.05, 0.1, 0.2], "select": "log_loss"}},
        "figures": {"only": ["selection"], "formats": ["png"], "dpi": 50},
    }
    folder = run_steps(tmp_path, config).folder
    with contextlib.chdir(tmp_path):
        Steps(config).write_report()
    for name in ("summary.txt", "report.html"):
        text = " ".join((folder / name).read_text("utf-8").split())
        assert text.count("edge, at its smallest l1") == 1 and "(On 3 of 3 splits.)" in text


def test_the_page_of_a_refitted_path_shows_one_final_model_and_names_the_offset(tmp_path):
    X, y, _ = problem(seed=1)
    write_table(tmp_path / "d.csv", X * [1, 1, 0.1], y)
    config = {
        "datasets": {"d": {"source": "d.csv", "offset": "x3"}},
        "models": {"m": {"l1": "auto", "refit": True}},
    }
    results = run_steps(tmp_path, config)
    with contextlib.chdir(tmp_path):
        Steps(config).write_report()
    page = (results.folder / "report.html").read_text("utf-8")
    best = results.numbers("precision", "auc", part="test").argmax()
    final = [row for row in results.rows("verification") if "rows=all" in row["params"]][best]
    (shown,) = re.findall(r"<summary>The final model, m, L1 = ([\d.e-]+), all rows: coef", page)
    assert best and float(shown) == pytest.approx(penalties([final])[0], rel=1e-3)
    assert page.count("penalty biases the estimate") == 3  # once under each table
    assert "from 2 terms and the offset x3," in page
