"""The report is one page that stands alone, says what the tables say, and keeps text as text."""

import re
from html import unescape

import pytest
from support import Results


def write_page(experiment):
    for path in (experiment.results / "splits").iterdir():
        only = ["forest", "convergence_time"] if path.stem == "odd" else []
        experiment.files(path.stem, formats="pdf", only=only)
    return experiment.page()


@pytest.fixture(scope="module")
def page(experiment, tmp_path_factory):
    return write_page(experiment.copy_to(tmp_path_factory.mktemp("page") / "a"))


def test_it_leads_with_the_verdicts(experiment, page):
    verdicts = [row["verdict"] for row in Results(experiment.results).rows("verification")]
    passed = verdicts.count("verified") + verdicts.count("close")
    assert f"{passed} of {len(verdicts)} fits passed the check." in page
    sections = ["findings", "data", "scores", "coefficients", "figures", "provenance"]
    assert re.findall(r'<h2 id="(\w+)"', page) == sections


def test_it_holds_its_figures_whatever_the_formats_and_none_of_time(page):
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert [link[:22] for link in links if link[0] != "#"] == ["data:image/png;base64,"]
    assert "Forest plot" in page and "Convergence in time" not in page


def test_users_text_stays_text(page):
    assert "<script>" not in page and "<b>$5$" not in page
    assert "Predicts <script> (positive label: <b>$5$)" in unescape(page)
    assert "城市[北京]" in page


def test_several_splits_give_spread_and_paired_differences(experiment, page):
    where = {"params": "l2=0.1 learning_rate=1", "metric": "accuracy"}
    row = Results(experiment.results).one("summary", **where)
    assert f"{float(row['mean']):.3f} ± {float(row['sd']):.3f}" in page
    assert "Paired differences in accuracy" in page


def test_it_is_identical_in_another_folder(experiment, page, tmp_path):
    assert write_page(experiment.copy_to(tmp_path / "b")) == page
