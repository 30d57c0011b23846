"""A figure goes into a paper as it is: its size, heading, axes, names and numbers."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import Results, StepFailed

from logitlab.config.experiment import experiment_from
from logitlab.errors import InputError
from logitlab.inference.coefficient import Coefficient
from logitlab.report.figures.look import mark
from logitlab.report.figures.ratio_ticks import ratio_ticks
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant
from logitlab.report.text import with_interval
from logitlab.report.thinning import strongest

LABELS = {
    "datasets": {"signs": "Trial"},
    "models": {"newton": r"$\ell_1$ at \$5"},
    "columns": {"城市": "City", r"$\oops$": r"$\alpha \le 1$"},
    "levels": {"城市": {"北京": "Beijing"}, "sign": {"+ve": "$y^+$"}},
}


def texts(labels):
    return [label.get_text().strip() for label in labels]


def test_heading_height_and_axes_come_from_the_config(experiment):
    x = {"scale": "log", "limits": [0.01, None], "label": "Alarms"}
    own = {"signs": {"x": {"label": "$a$"}, "heading": "Mine"}}
    keys = {"heading": "none", "each": {"roc": {"height": "6cm", "x": x, "datasets": own}}}
    plain, other = (experiment.draw(name, "roc", **keys)[0] for name in ("dose", "signs"))
    assert (plain.get_suptitle(), other.get_suptitle()) == ("", "Mine")
    assert (plain.axes[0].get_xlabel(), other.axes[0].get_xlabel()) == ("Alarms", "$a$")
    for figure in (plain, other):
        low, high = figure.axes[0].get_xlim()
        assert figure.axes[0].get_xscale() == "log" and low == 0.01 and 1 <= high < 2
        assert figure.get_figheight() == pytest.approx(6 / 2.54)


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({"roc": {"height": 2}}, "go under 'each'"),
        ({"each": {"forrest": {}}}, "Did you mean 'forest'"),
        ({"each": {"roc": {"x": {"scale": "log", "limits": [0, 1]}}}}, "roc.x: .* above 0"),
        ({"each": {"roc": {"datasets": {"e": {}}}}}, "no dataset 'e'"),
    ],
)
def test_a_mistake_in_a_figures_keys_is_named(figures, message):
    with pytest.raises(InputError, match=message):
        experiment_from({"datasets": {"d": {"source": "d.csv"}}, "figures": figures})


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"heading": r"$\elll$"}, r"maths \$\\elll\$"), ({"height": 1, "width": 2}, "no room")],
)
def test_what_cannot_be_drawn_names_the_figure(experiment, keys, message):
    with pytest.raises(StepFailed, match=f"figure roc: .*{message}"):
        experiment.files("dose", only="roc", each={"roc": keys})


def test_labels_reach_heading_legend_and_ticks_and_only_they_are_maths(experiment):
    figure = experiment.draw("signs", "confusion", LABELS)[0]
    (axes,) = figure.axes
    assert figure.get_suptitle().startswith("Trial")
    assert axes.get_title() == r"$\ell_1$ at \$5" and axes.title.get_parse_math()
    assert [x.get_parse_math() for x in axes.get_yticklabels() if x.get_text() == "$y^+$"] == [True]
    for labels, name in ((LABELS, r"$\alpha \leq 1$"), ({}, r"$\oops$")):
        first = experiment.draw("odd", "forest", labels)[0].axes[0].get_yticklabels()[0]
        assert (first.get_text(), first.get_parse_math()) == (name, bool(labels))


def test_the_forest_prints_the_tables_ratios_beside_the_reference(experiment):
    axes = experiment.draw("odd", "forest", LABELS)[0].axes[0]
    assert texts(axes.get_yticklabels())[1:] == ["City", "=上海", "Beijing"]
    rows = Results(experiment.results).rows("coefficients", dataset="odd", model="newton")
    ratios = [
        [float(row[f"odds_ratio{end}"]) for end in ("", "_low", "_high")]
        for row in (rows[1], rows[3])
    ]
    printed = {text.xy[1]: text.get_text() for text in axes.texts}
    first, last = (with_interval(*numbers) for numbers in ratios)
    assert [printed.get(y) for y in axes.get_yticks()] == [first, None, "Reference", last]
    assert axes.get_xticks()[0] <= np.min(ratios) and np.max(ratios) <= axes.get_xticks()[-1]


def test_a_forest_of_one_row_has_room_for_it(experiment):
    figure = experiment.draw("signs", "forest")[0]
    whole = figure.get_tightbbox()
    assert (whole.min >= 0).all() and (whole.max <= figure.get_size_inches()).all()


def test_ticks_hold_any_range_of_ratios():
    random = np.random.default_rng(0)
    for below, above, room in 10 ** random.uniform([-6, -6, -0.2], [1.2, 1.2, 0.7], (200, 3)):
        low, high = np.exp([-below * (below > 1e-5), above])
        ticks = ratio_ticks(low, high, room, "small")
        assert 0 < ticks[0] <= low and high <= ticks[-1] and 1 in ticks and len(ticks) <= 9


def test_without_p_values_no_unit_decides_which_terms_are_shown():
    sizes = {"grams": (0.002, 900), "noise": (0.5, 0.1), "age": (-0.1, 10)}
    rows = [Coefficient("", term, estimate=b, scale=sd) for term, (b, sd) in sizes.items()]
    assert [row.term for row in strongest(rows, 2)] == ["grams", "age"]


def test_every_setting_has_a_colour_and_a_marker_of_its_own(experiment, monkeypatch):
    monkeypatch.setattr(Study, "choose", lambda study, *_: (study.variants[:8], ""))
    *curves, _ = experiment.draw("swept", "roc")[0].axes[0].lines
    assert len({x.get_color() for x in curves}) == len({x.get_marker() for x in curves}) == 8


def test_the_confusion_matrix_leaves_out_a_class_that_never_occurs(experiment, monkeypatch):
    def judged(fit):
        scores = fit.scores["test"]
        cells = [
            replace(x, count=x.count * ("02" not in (x.actual, x.predicted)))
            for x in scores.confusion
        ]
        return replace(scores, confusion=cells)

    monkeypatch.setattr(Result, "judged", property(judged))
    figure, caption = experiment.draw("codes", "confusion")
    assert texts(figure.axes[0].get_xticklabels()) == ["01", "x"] and "left out" in caption


def test_a_figure_against_seconds_stays_out_of_the_report(experiment, tmp_path):
    copy, previews = experiment.copy_to(tmp_path / "a"), "work/datasets/far/figures"
    shutil.rmtree(copy.results / previews, ignore_errors=True)
    each = {"convergence": {"cost": "seconds"}}
    files, _ = copy.files("far", only=["convergence", "errors"], each=each, formats="png", dpi=50)
    assert "convergence.png" in files
    assert {path.stem for path in (copy.results / previews).iterdir()} == {"errors"}


@pytest.mark.parametrize(
    ("name", "fact"),
    [(name, "first of 3 splits") for name in ("roc", "confusion", "forest", "l2_path")]
    + [("scores", "mean ± SD of 3 splits"), ("heat_map", "mean of 3 splits")],
)
def test_a_heading_says_which_of_several_splits_it_shows(experiment, name, fact):
    assert fact in experiment.draw("swept", name)[0].get_suptitle()


def test_precision_and_recall_share_one_scale(experiment):
    left, right = experiment.draw("dose", "scores")[0].axes
    assert left.get_xlim() == right.get_xlim()


def test_a_forests_caption_explains_only_the_marks_that_it_has(experiment):
    assert "intervals" not in experiment.draw("swept", "forest")[1]
    whole = experiment.draw("effects", "forest")[1]
    cut = experiment.draw("effects", "forest", each={"forest": {"x": {"limits": [0.9, 1.1]}}})[1]
    assert "95% intervals" in whole and "arrow" not in whole and "arrow" in cut


def test_a_rate_keeps_its_colour_from_figure_to_figure(experiment):
    rates, gaps = (
        experiment.draw("houses", x)[0].axes[0] for x in ("learning_rates", "convergence")
    )
    first, second = (
        [x.get_color() for x in axes.lines if "rate" in x.get_label()] for axes in (rates, gaps)
    )
    assert first == second and len({*first}) == 2


def test_further_settings_take_the_hues_that_are_least_used():
    def setting(model, place):
        return Variant([SimpleNamespace(model=model, place=place)])

    among = [setting("sgd", 15), *(setting("gd", 6) for _ in range(3))]  # vermilion, and navy
    assert [mark(x, among)["color"] for x in among[2:]] == ["#009E73", "#CC79A7"]  # green, pink
