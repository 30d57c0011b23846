"""What tables, figures, page and digest say of lassos, of choices and of a final model."""

import numpy as np
import pytest
from figures.lassos import BEST, CHOSEN, EDGE, kept_at
from support import Results


@pytest.fixture(scope="module")
def results(experiment):
    return Results(experiment.results)


@pytest.fixture(scope="module")
def page(experiment):
    return experiment.page()


def penalties(rows):
    return [float(row["params"].split("l1=")[1]) for row in rows]


def test_a_path_has_its_slopes_and_counts_on_a_log_axis(experiment, results):
    figure, caption = experiment.draw("lasso", "l1_path")
    selected, swept = figure.axes
    values = sorted(penalties(results.rows("verification", model="path", fold=0)))
    for axes in figure.axes:
        paths = np.array([x.get_ydata() for x in axes.lines if len(x.get_xdata()) == len(values)])
        assert np.count_nonzero(paths, axis=0).tolist() == list(map(kept_at, values))
        assert axes.get_xscale() == "log" and np.isfinite(paths).all()
    (top,) = selected.child_axes
    counts = [int(label.get_text()) for label in top.get_xticklabels()]
    assert len(counts) > 4 and counts == list(map(kept_at, top.get_xticks()))
    assert selected.lines[-1].get_xdata()[0] == pytest.approx(values[-1 - CHOSEN], rel=1e-5)
    # The sweep stands at the geometric mean of the folds' values, which is the middle fold's.
    assert swept.lines[0].get_xdata() == pytest.approx(1.1 * np.array(values), rel=1e-5)
    assert "the only one that is checked" in caption


def test_a_path_on_which_every_slope_is_zero_is_still_drawn(experiment, monkeypatch):
    monkeypatch.setattr("logitlab.report.store.result.Result.coefficients", lambda fit: [])
    selected, swept = experiment.draw("lasso", "l1_path")[0].axes
    assert swept.get_xlim() == pytest.approx(1.1 * np.array(selected.get_xlim()), rel=1e-4)


def test_the_cross_validation_curve_marks_the_best_the_chosen_and_the_level(experiment, results):
    axes = experiment.draw("lasso", "selection")[0].axes[0]
    lines = {line.get_label(): line for line in axes.lines}
    rows = results.rows("selection", fold=0)
    assert [k for k, row in enumerate(rows) if row["best"] == "true"] == [BEST]
    assert [k for k, row in enumerate(rows) if row["chosen"] == "true"] == [CHOSEN]
    mean, error, sd = (float(rows[BEST][key]) for key in ("mean", "std_error", "sd"))
    assert error == pytest.approx(sd / 5**0.5)
    assert lines["best"].get_xydata()[0] == pytest.approx([penalties(rows)[BEST], mean], rel=1e-5)
    assert lines["chosen"].get_xdata()[0] == pytest.approx(penalties(rows)[CHOSEN], rel=1e-5)
    assert lines["one standard error from the best"].get_ydata()[0] == pytest.approx(mean + error)


def test_kept_terms_are_counted_over_the_splits_of_a_chosen_lasso_only(results, page):
    counts = [kept_at(x) for x in penalties(results.rows("verification", model="picked"))[:3]]
    rows = results.rows("kept", params="")
    assert {row["model"] for row in results.rows("kept")} == {"picked"}
    times = [sum(j < count for count in counts) for j in range(max(counts))]
    assert [int(row["times_kept"]) for row in rows] == times and len(set(times)) == 3
    listed = results.rows("coefficients", model="picked", term=rows[-1]["term"])
    total = sum(float(row["estimate"]) for row in listed if row["fold"])
    assert float(rows[-1]["mean_estimate"]) == pytest.approx(total / 3)
    assert page.count("<td>2 of 3</td>") == times.count(2)


def test_zeros_fill_neither_the_forest_nor_the_page(experiment, results, page):
    axes = experiment.draw("lasso", "forest")[0].axes[0]
    assert all(1 not in line.get_xdata() for line in axes.lines[:-1])
    table = page.split("The final model, picked rows=all l1=")[1].split("</table>")[0]
    (final,) = results.rows("verification", model="picked", fold="")
    assert table.count("<tr>") == int(final["nonzero"]) + 2  # the heading and the intercept


def test_a_final_model_is_compared_with_nothing(experiment, results):
    assert results.one("precision", model="picked", fold="")["part"] == "train"
    for table in ("summary.csv", "differences.csv"):
        assert "rows=all" not in (results.folder / "tables" / table).read_text()
    axes = experiment.draw("lasso", "scores")[0].axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()][-1] == "picked"


def test_computed_values_are_shown_as_numbers(results, page):
    said = page + (results.folder / "summary.txt").read_text()
    assert "auto-0" not in said and results.rows("summary", model="path", params="l1=0.003")


def test_page_and_digest_tell_the_choice_and_cut_the_path(results, page):
    digest = (results.folder / "summary.txt").read_text()
    assert digest.count("lasso    path") == 5 and "the best 5 of 22 settings" in digest
    for text in (" ".join(digest.split()), page.replace("&#39;", "'")):
        assert "On 3 splits select chose l1=" in text and "one-standard-error rule" in text
        assert text.count(EDGE.message) == 1 and f"{EDGE.message} (On 1 of 3 splits.)" in text
