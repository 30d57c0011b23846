"""Each course figure draws what the fits did."""

import numpy as np
import pytest
from support import Results

from logitlab.data.readers.synthetic import SYNTHETIC


def lines_of(axes):
    return {line.get_label().partition(":")[0]: line for line in axes.lines}


def estimates(experiment, dataset, model):
    results = Results(experiment.results)
    return results.numbers("coefficients", "estimate", dataset=dataset, model=model)


def test_the_rows_stand_under_the_sigmoid_at_their_fitted_scores(experiment):
    lines = lines_of(experiment.draw("dose", "sigmoid")[0].axes[0])
    z, chance = lines["sigmoid"].get_data()
    assert chance == pytest.approx(1 / (1 + np.exp(-z)))
    (intercept, slope), rows = (
        estimates(experiment, "dose", "newton"),
        SYNTHETIC["synthetic_dose"](),
    )
    scores = intercept + slope * rows["log_dose"][rows["responds"] == 1]
    assert lines["1"].get_xdata() == pytest.approx(scores, abs=1e-3)


def test_each_class_has_the_line_of_its_own_problem(experiment):
    panels = experiment.draw("corners", "one_vs_rest")[0].axes
    vectors = estimates(experiment, "corners", "ovr").reshape(3, 3)
    for axes, (intercept, *slopes) in zip(panels, vectors, strict=True):
        edge = axes.collections[1].allsegs[0][0]
        assert len(edge) > 100 and intercept + edge @ slopes == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("line", "rows"), [("before", "tumours"), ("after", "tumours_far")])
def test_the_lines_are_the_fits_without_the_far_point_and_with_it(experiment, line, rows):
    x, y = lines_of(experiment.draw("far", "far_point")[0].axes[0])[
        f"{line} the far point"
    ].get_data()
    size, diagnosis = SYNTHETIC[f"synthetic_{rows}"]().values()
    assert y == pytest.approx(np.polyval(np.polyfit(size, diagnosis == "malignant", 1), x))


def test_the_perceptron_adds_the_ringed_row_to_its_weights(experiment):
    before, after = experiment.draw("online", "perceptron_update")[0].axes
    row = lines_of(before)["the row x"].get_xydata()[0]
    old, step, new = (np.subtract(x.xy, x.xyann) for x in after.texts if not x.get_text())
    sign = 1 if "w + x" in after.get_title() else -1
    assert old.any() and step == pytest.approx(sign * row) and new == pytest.approx(old + step)
    along = np.ptp(edge := after.collections[1].allsegs[0][0], axis=0).max()
    assert along > 1 and (edge[-1] - edge[0]) @ new == pytest.approx(0, abs=1e-9)


def test_sgd_is_drawn_after_every_row_on_smooth_contours_around_the_optimum(experiment):
    axes = experiment.draw("dose", "sgd_path")[0].axes[0]
    lines = lines_of(axes)
    assert len(lines["by_row"].get_xdata()) == 301
    assert lines["optimum"].get_xydata()[0] == pytest.approx(
        estimates(experiment, "dose", "newton")
    )
    ring, (x, y) = axes.collections[0].allsegs[0][0], SYNTHETIC["synthetic_dose"]().values()
    losses = np.logaddexp(0, (ring[:, :1] + ring[:, 1:] * x) * (1 - 2 * y)).mean(axis=1)
    assert len(ring) > 100 and np.ptp(losses) < 1e-5


def test_three_routes_end_at_the_normal_equations_answer(experiment):
    left, right = experiment.draw("homes", "lms")[0].axes
    *columns, price = SYNTHETIC["synthetic_homes"]().values()
    theta, (squares,), *_ = np.linalg.lstsq(np.c_[np.ones(50), *columns], price)
    ends = {name: line.get_xydata()[-1] for name, line in lines_of(left).items()}
    for name in ("routes, normal", "routes, GD", "routes, SGD", "optimum"):
        assert ends[name] == pytest.approx(theta[1:], rel=0.05 if "SGD" in name else 1e-4)
    assert right.lines[0].get_ydata()[-1] == pytest.approx(squares / 50)


def test_each_rate_has_its_own_colour_and_its_fate(experiment):
    first, _ = experiment.draw("houses", "learning_rates")[0].axes
    good, wild, optimum = first.lines
    assert good.get_label() == "learning rate = 0.5: converges"
    assert (
        wild.get_label() == "learning rate = 9: diverges" and good.get_color() != wild.get_color()
    )
    assert good.get_ydata()[-1] == pytest.approx(optimum.get_ydata()[0])
    assert good.get_ydata()[0] < first.get_ylim()[1] < wild.get_ydata()[1]


def test_the_numbers_of_newtons_steps_stand_apart(experiment):
    for axes in experiment.draw("dose", "newton_steps")[0].axes:
        places = np.sort([text.xyann[0] for text in axes.texts])
        assert len(places) > 3 and np.diff(places).min() > 0.09 * np.ptp(axes.get_xlim())


@pytest.mark.parametrize(("most", "ringed"), [(80, True), (1, False)])
def test_every_mistake_is_ringed_or_the_legend_promises_none(experiment, monkeypatch, most, ringed):
    monkeypatch.setattr("logitlab.report.figures.scatter._MOST_RINGS", {2: most})
    figure = experiment.draw("exams", "perceptron_steps")[0]
    assert ("misclassified" in [x.get_text() for x in figure.legends[0].texts]) == ringed
    for axes in figure.axes if ringed else ():
        assert f": {len(lines_of(axes)['misclassified'].get_xdata())} of" in axes.get_title()


def test_no_curve_of_a_local_fit_is_clipped_and_no_panel_is_alone(experiment):
    panels = experiment.draw("wave", "fitted_curves")[0].axes
    assert [axes.get_subplotspec().rowspan.start for axes in panels] == [0] * 4 + [1] * 3
    for axes in panels:
        (low, high), curve = axes.get_ylim(), axes.lines[-1].get_ydata()
        assert low < curve.min() < curve.max() < high
