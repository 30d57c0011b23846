"""What the report answers for each dataset, and in which order."""

import re
import warnings
from html import unescape

import numpy as np
import pages
import pandas as pd
import pytest
from scipy import stats
from support import problem

import logitlab
from logitlab.report.page.scores import with_spread
from logitlab.report.store.rescored import Rescored
from logitlab.scoring.paired import margin


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return pages.run(tmp_path_factory.mktemp("answers"))


def chapters_of(results, **figures):
    page = pages.page_of(results.folder.parent.parent, **figures).read_text("utf-8")
    return dict(zip(pages.CONFIG["datasets"], page.split("<section")[1:], strict=True))


@pytest.fixture(scope="module")
def chapters(results):
    return chapters_of(results)


def text(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def rows_under(title, html):
    body = html.split(f"<summary>{title}")[1].split("<tbody>")[1].split("</tbody>")[0]
    return [[*map(text, re.findall("<t[hd].*?</t[hd]>", row))] for row in body.split("<tr")[1:]]


def numbers(cell):
    return [float(x) for x in re.findall(r"-?\d[\d.]*", cell.replace("−", "-"))]


def test_rare_events_are_ranked_by_auc_against_the_baseline(results, chapters):
    row = results.one("precision", dataset="rare", model="plain", part="test")
    auc, low, high = (f"{float(row[key]):.3f}" for key in ("auc", "auc_low", "auc_high"))
    lead = f"plain scores best: test AUC {auc} (95% interval {low} to {high}), against 0.500 for"
    assert f"Clear winner. {lead}" in text(chapters["rare"]) and "(recall 0)" in chapters["rare"]
    printed = " ".join((results.folder / "summary.txt").read_text("utf-8").split())
    assert f"rare: Clear winner. {lead}" in printed


def test_one_split_pairs_the_rows_as_delong_does(results, chapters):
    def placements(model):
        path = results.folder / f"predictions/rare/{model}.csv"
        chance, y = pd.read_csv(path)[["probability[1]", "label"]].to_numpy().T
        return 1.0 * (chance[y == 1][:, None] > chance[y == 0])

    gaps = placements("blind") - placements("plain")
    error = np.sqrt(sum(gaps.mean(axis=a).var(ddof=1) / gaps.shape[1 - a] for a in (0, 1)))
    name, _, difference, reading, _ = rows_under("Ranking by test AUC", chapters["rare"])[1]
    mean, low, high = numbers(difference)
    assert (name, reading, mean) == ("blind", "worse", pytest.approx(gaps.mean(), abs=1e-4))
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.03)


def test_the_report_takes_its_margins_from_the_tables_step(results, monkeypatch):
    monkeypatch.delattr(Rescored, "margin_against")
    assert "Clear winner" in chapters_of(results)["rare"]


def test_a_margin_counts_weights_and_clusters():
    rng = np.random.default_rng(0)
    losses, counts = rng.normal(size=30), rng.integers(1, 5, 30)
    every, n = losses.repeat(counts), counts.sum()
    expected = stats.sem(every) * stats.t.ppf(0.975, n - 1)
    assert margin(losses / n, 1.0 * counts, None, False) == pytest.approx(expected)
    copies = margin(losses.repeat(3) / 90, np.ones(90), np.arange(30).repeat(3), False)
    assert copies == pytest.approx(stats.sem(losses) * stats.t.ppf(0.975, 29))


def test_noise_does_not_beat_the_baseline(chapters):
    assert re.search("<b>No (better than|clear winner, not even over) the base", chapters["noise"])
    assert "<b>Beats the baseline." in chapters["houses"] and "test RMSE" in chapters["houses"]


@pytest.mark.parametrize("metric", ["log_loss", "brier", "f1", "mae"])
def test_the_wanted_metric_ranks_all_that_have_it(results, metric):
    shown = chapters_of(results, metric=metric)
    word = {"log_loss": "log loss", "brier": "Brier score", "f1": "F1", "mae": "AUC"}[metric]
    assert f"Ranking by test {word}" in shown["grid"] and f": test {word} " in shown["ring"]
    assert "It is clearly better than the baseline" in shown["ring"] or "better by" in shown["ring"]
    assert f"has test {'MAE' if metric == 'mae' else 'RMSE'}" in shown["houses"]


def test_deviances_of_two_families_crown_no_winner(results):
    prices = text(chapters_of(results, metric="deviance")["prices"])
    assert "No clear winner. gamma" in prices and "cannot compare this model with ols" in prices


def test_a_sweep_shows_its_top_settings_with_the_differences_of_the_file(results, chapters):
    best, *others, _ = rows_under("Ranking by test AUC: the top 10 of 16", chapters["grid"])
    means = results.numbers("summary", "mean", dataset="grid", metric="auc")
    assert [row[1][:5] for row in (best, *others)] == [f"{x:.3f}" for x in -np.sort(-means)[:10]]
    for name, _, difference, *_ in others:
        params = "l1={} l2={}".format(*re.findall(r"= ([\d.]+)", name))
        row = results.one("differences", dataset="grid", params=params, metric="auc")
        expected = [float(row[key]) for key in ("mean", "ci_low", "ci_high")]
        assert numbers(difference) == pytest.approx(expected, abs=6e-5)
    assert re.search(r"No clear winner[^.]*\. Net ℓ₁ \(L1 = ", text(chapters["grid"]))


def test_routes_to_one_solution_rank_once_under_the_most_exact(results, chapters):
    *rows, _ = rows_under("Ranking by test AUC: the top 4 of 16", chapters["routes"])
    assert "close" in {row["verdict"] for row in results.rows("verification", model="routed")}
    assert sorted(numbers(row[0].partition("=")[2]) for row in rows) == [[0.01], [0.1], [1], [10]]
    assert {row[-1] for row in rows} == {"verified"} and "count as one" in chapters["routes"]


def test_a_spread_has_the_decimals_of_its_mean_and_counts_undefined_splits():
    assert with_spread([20.2, 21.0, 21.8], "rmse") == "21.00 ± 0.80"
    assert with_spread([0.5, np.nan, 1, np.nan], "precision") == "0.750 ± 0.354 (on 2 of 4)"
    assert with_spread([np.nan, np.nan], "precision") == ""


def test_a_note_says_which_training_size_it_is_about(chapters):
    assert "training rows = 40: Class 1: fewer than 5" in text(chapters["growing"])


def test_polynomial_degrees_are_no_splits(chapters):
    assert [row[:2] for row in rows_under("Where the rows went", chapters["ring"])] == [
        [f"degree = {degree}", "1"] for degree in (1, 2, 6)
    ]
    assert "3 splits" not in chapters["ring"] and "from 2–27 terms" in chapters["ring"]
    assert "in each of 3 splits" in chapters["grid"]


def test_it_counts_what_select_chose_on_every_split(results, chapters):
    chosen = [row["params"] for row in results.rows("selection", chosen="true")]
    expected = {f"L2 = {x[3:]}": f"{chosen.count(x)} of 4" for x in chosen}
    assert {row[0]: row[1] for row in rows_under("What select", chapters["picks"])} == expected


def test_remedies_go_by_cause(chapters):
    slow, fast = map(text, re.findall('(?s)<p class="tagged">.*?</p>', chapters["rates"]))
    assert "learning rate = 0.001 (1 of 4 fits)" in slow and "'max_iter' first: raise it" in slow
    assert "= 50, 500 (2 of 4 fits)" in fast and "lower 'learning_rate'" in fast
    assert "max_iter" not in fast
    assert "has test AUC" in chapters["rates"] and "scores best" not in chapters["rates"]  # all tie


@pytest.mark.parametrize(
    ("keys", "low", "high"),
    [
        ({"solver": "gd"}, 1e-9, 40),
        ({"solver": "gd"}, 0.01, 4000),
        ({"solver": "gd", "step": "normalized"}, 0.001, 1),
        ({"solver": "gd", "l1": 0.01}, 0.01, 40),
        ({"solver": "sgd"}, 1e-4, 10),
        ({"solver": "sgd", "batch_size": 20, "schedule": "constant"}, 0.001, 30),
    ],
)
@pytest.mark.parametrize("loss", ["logit", "softmax"])
def test_only_a_slow_fit_is_told_to_raise_max_iter(loss, keys, low, high):
    X, y, own = problem(loss)
    for rate, advice in ((low, "'max_iter' first: raise it"), (high, "lower 'learning_rate'")):
        with warnings.catch_warnings(record=True, action="always") as caught:
            fit = logitlab.fit(X, y, **own, **keys, learning_rate=rate, max_iter=30)
        assert advice in str(caught[0].message) and advice in fit.verify().message


def test_solvers_lead_only_where_they_compete(chapters):
    parts = {name: re.findall('<h3 id="d[^>]*>(.*)</h3>', html) for name, html in chapters.items()}
    assert parts["rates"] == ["Notes", "Solvers", "Scores", "Estimates", "Data"]
    others = [x for name, x in parts.items() if name not in ("rates", "routes")]
    assert all(x[-1] == "Checks" and "Solvers" not in x for x in others)


def test_an_analysis_without_test_rows_leads_with_its_table_and_forest(chapters):
    lead = chapters["wide"].split("<h3")[0]
    assert 0 < lead.index("<summary>Models of y in wide") < lead.index("Forest plot")
    assert "Ranking" not in chapters["wide"]


def test_it_shows_labels_and_named_tables(results, chapters):
    assert "<h2>Rare events</h2>" in chapters["rare"] and ">x1<" not in chapters["rare"]
    assert "Age" in [row[0] for row in rows_under("plain: coefficients", chapters["rare"])]
    mean = results.numbers("summary", "mean", params="l1=0.001 l2=0.01", metric="auc")[0]
    name, cell, *_ = rows_under("My grid", chapters["wide"])[0]
    assert (name, cell[:5]) == ("L1 = 0.001", f"{mean:.3f}")
    newton = results.one("costs", model="newton")["iterations_to_gap"]
    assert rows_under("race", chapters["wide"])[-1] == ["newton", newton]
    assert 'href="tables/mine.docx"' in chapters["wide"]
