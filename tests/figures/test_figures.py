"""Figures show the numbers of the tables, where they apply, and reproduce to the byte."""

import re
from itertools import combinations

import numpy as np
import pytest
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from support import Results, StepFailed

from logitlab.config.experiment import experiment_from
from logitlab.config.style import FIGURES
from logitlab.errors import InputError
from logitlab.models.saved import load

# For each figure, a dataset that gets it and one that does not.
CASES = {
    "scores": ("odd", "houses"),
    "errors": ("houses", "odd"),
    "boundaries": ("odd", "dose"),
    "fitted_curves": ("codes", "ring"),
    "one_vs_rest": ("corners", "codes"),
    "far_point": ("far", "houses"),
    "sigmoid": ("dose", "lasso"),
    "confusion": ("codes", "houses"),
    "roc": ("exams", "codes"),
    "precision_recall": ("odd", "houses"),
    "calibration": ("odd", "exams"),
    "forest": ("codes", "exams"),
    "response": ("effects", "houses"),
    "agreement": ("houses", "exams"),
    "sweep": ("houses", "odd"),
    "heat_map": ("swept", "houses"),
    "selection": ("lasso", "swept"),
    "l1_path": ("lasso", "swept"),
    "l2_path": ("swept", "houses"),
    "convergence": ("houses", "exams"),
    "convergence_time": ("dose", "exams"),
    "learning_rates": ("swept", "dose"),
    "mistakes": ("exams", "odd"),
    "update_counts": ("growing", "exams"),
    "learning_curve": ("growing", "swept"),
    "perceptron_steps": ("exams", "ring"),
    "descent_paths": ("dose", "odd"),
    "perceptron_update": ("online", "exams"),
    "sgd_path": ("dose", "houses"),
    "lms": ("homes", "houses"),
    "newton_steps": ("dose", "houses"),
}


def labelled(axes):
    return {line.get_label(): line for line in axes.lines}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_drawn_only_where_it_applies(experiment, name):
    suited, unsuited = CASES[name]
    figure, caption = experiment.draw(suited, name)
    assert caption.endswith(".") and all(axes.has_data() for axes in figure.axes)
    assert experiment.draw(unsuited, name)[1] is None


def drawn_texts(figure, monkeypatch):
    """Each with its box in pixels."""
    found, draw = [], Text.draw

    def noted(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            found.append((text, Text.get_window_extent(text, renderer)))

    monkeypatch.setattr(Text, "draw", noted)
    figure.draw_without_rendering()
    return found


@pytest.mark.parametrize("name", FIGURES)
def test_in_a_column_all_text_fits_and_none_is_an_identifier(experiment, monkeypatch, name):
    theirs = ("log_dose", "size_cm", "area_m2", "price_thousands", "exam_1", "exam_2", "by_row")
    labels = dict.fromkeys((*theirs, "test_1", "test_2", "_no"), "A rather long name (units)")
    figure = experiment.draw(CASES[name][0], name, labels, width="229pt", dpi=72)[0]
    texts, page = drawn_texts(figure, monkeypatch), figure.bbox.padded(0.5)
    assert figure.get_figwidth() * 72.27 == pytest.approx(229) and figure.get_figheight() < 9
    for text, box in texts:
        assert page.contains(*box.min) and page.contains(*box.max), text
        assert not re.search(r"\w_\w|\w=\w|\b(auc|rmse|l1|l2|tau)\b|\ufdd0", text.get_text()), text
    upright = [(text, box.padded(-1)) for text, box in texts if text.get_rotation() % 90 == 0]
    assert not [(a, b) for (a, x), (b, y) in combinations(upright, 2) if x.overlaps(y)]


@pytest.mark.parametrize("name", ["scores", "roc", "calibration", "confusion", "forest"])
def test_the_positive_label_is_printed(experiment, name):
    assert "positive: <script> = <b>$5$" in experiment.draw("odd", name)[0].get_suptitle()


def test_a_model_keeps_its_colour_and_coinciding_curves_differ(experiment):
    first = labelled(experiment.draw("odd", "precision_recall")[0].axes[0])
    second = labelled(experiment.draw("dose", "convergence")[0].axes[0])
    assert first["gd"].get_color() == second["gd"].get_color() != first["newton"].get_color()
    assert first["gd"].get_markevery() != first["newton"].get_markevery()


def test_the_forest_shows_the_intervals_of_the_table(experiment):
    axes = experiment.draw("dose", "forest")[0].axes[0]
    row = Results(experiment.results).one(
        "coefficients", dataset="dose", model="newton", term="log_dose"
    )
    ends = axes.collections[0].get_segments()[0][:, 0]
    assert np.log(ends) == pytest.approx([float(row["ci_low"]), float(row["ci_high"])])
    assert "gd" not in labelled(axes)  # it solves the same objective as newton


def test_labels_that_look_like_numbers_keep_their_own_counts(experiment):
    axes = experiment.draw("codes", "confusion")[0].axes[0]
    counts = Results(experiment.results).numbers("confusion", "count", dataset="codes", part="test")
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["01", "02", "x"]
    assert [float(text.get_text()) for text in axes.texts] == counts.tolist()


def test_a_label_that_looks_escaped_for_a_spreadsheet_keeps_its_row(experiment):
    axes = experiment.draw("signs", "confusion")[0].axes[0]
    counts = Results(experiment.results).numbers("confusion", "count", dataset="signs", part="test")
    assert "'-ve" in [tick.get_text() for tick in axes.get_yticklabels()]
    assert [float(text.get_text()) for text in axes.texts] == counts.tolist() and counts.all()


def test_a_polynomial_boundary_lies_where_the_model_is_undecided(experiment):
    x, y = experiment.draw("ring", "boundaries")[0].axes[0].collections[1].allsegs[0][0].T
    model = load(experiment.results / "models/ring/newton/model.json")
    chance = model.predict_proba(np.column_stack([x, y, x * x, x * y, y * y]))[:, 1]
    assert len(x) > 100 and chance == pytest.approx(0.5, abs=1e-3)


def test_newtons_steps_are_tangent_to_the_derivative(experiment):
    axes = experiment.draw("dose", "newton_steps")[0].axes[1]
    x, derivative = axes.lines[0].get_data()
    (here, ahead), (height, _) = next(
        a for a in axes.lines if a.get_label() == "tangent"
    ).get_data()
    curvature = np.interp(here, x, np.gradient(derivative, x))
    assert -height / (ahead - here) == pytest.approx(curvature, rel=1e-3)


def test_the_heat_map_holds_the_means_over_folds(experiment):
    cells = experiment.draw("swept", "heat_map")[0].axes[0].collections[0].get_array()
    where = {"params": "l2=0.1 learning_rate=1", "metric": "auc"}
    assert cells.shape == (3, 4)
    assert cells[1, 2] == pytest.approx(
        Results(experiment.results).numbers("summary", "mean", **where)[0]
    )


def test_a_caption_says_what_was_left_out(experiment):
    caption = experiment.draw("swept", "roc")[1]
    assert "Of 12 settings, each model's best by AUC" in caption
    assert "the first of 3 splits" in caption


def test_a_diverged_fit_does_not_flatten_the_others(experiment):
    axes = experiment.draw("houses", "errors")[0].axes[0]
    errors = Results(experiment.results).numbers("regression", "rmse", part="test")
    assert errors[0] < axes.get_xlim()[1] < 1e3 < errors[1]


def test_files_are_identical_in_another_folder_and_on_more_cores(experiment, tmp_path, monkeypatch):
    def files(name, cores):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        copy, only = experiment.copy_to(tmp_path / name), ["forest", "boundaries"]
        return copy.files("odd", formats=["png", "pdf", "svg"], only=only)[0]

    first = files("a", "1")
    assert len(first) == 6 and first == files("b", "2")


def test_chinese_names_find_a_font(experiment, tmp_path):
    if not any("CJK" in font.name for font in fontManager.ttflist):
        pytest.skip("this machine has no Chinese font")
    files, complaint = experiment.copy_to(tmp_path / "a").files("odd", only="forest")
    assert files and not complaint


def test_size_and_font_come_from_the_config(experiment, tmp_path):
    copy = experiment.copy_to(tmp_path / "a")
    (svg,) = copy.files("dose", only="roc", formats="svg", width=4, font="DejaVu Serif")[0].values()
    assert b'width="288pt"' in svg and b"DejaVuSerif" in svg


def test_mistakes_in_the_style_name_the_key(experiment):
    with pytest.raises(StepFailed, match=r"figures\.font: 'DejaVu Serf' is not installed"):
        experiment.files("dose", font="DejaVu Serf")
    with pytest.raises(InputError, match=r"figures\.only.*Did you mean 'forest'"):
        experiment_from({"datasets": {"d": {"source": "d.csv"}}, "figures": {"only": "forrest"}})
