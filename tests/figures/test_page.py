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


def test_it_counts_the_verdicts_and_goes_by_dataset(experiment, page):
    rows = Results(experiment.results).rows("verification")
    passed = sum(row["verdict"] in ("verified", "close") for row in rows)
    assert f"{passed} of {len(rows)} fits passed the check." in page
    datasets = [*dict.fromkeys(row["dataset"] for row in rows)]
    assert re.findall("<h2[^>]*>(.*)</h2>", page) == [*datasets, "Verdicts", "Provenance"]


def test_it_holds_its_figures_whatever_the_formats_and_none_of_time(page):
    assert [link[:22] for link in re.findall('src="([^"]*)"', page)] == ["data:image/png;base64,"]
    assert "Forest plot" in page and "Convergence in time" not in page


def test_every_table_and_figure_links_to_its_files(experiment, page):
    drawn = {"figures/odd/forest.png", "figures/odd/forest.pdf"}  # other rules place them
    links = set(re.findall('href="([^"]*)"', page))
    for link in links - drawn:
        assert (
            f'id="{link[1:]}"' in page if link[0] == "#" else (experiment.results / link).exists()
        )
    assert drawn < links
    for table in page.split("<summary>")[1:]:
        assert 'href="tables/' in table.split("</div>\n</div>")[0]


def test_users_text_stays_text(page):
    assert "<script>" not in page and "<b>$5$" not in page
    assert "Predicts <script> (positive label: <b>$5$)" in unescape(page)
    assert "城市[北京]" in page


def test_several_splits_give_spread_and_paired_differences(experiment, page):
    where = {"params": "l2=0.1 learning_rate=1", "metric": "auc"}
    row = Results(experiment.results).one("summary", **where)
    assert f"{float(row['mean']):.3f} ± {float(row['sd']):.3f}" in page
    assert "Differences are paired on the same splits" in page


def test_it_is_identical_in_another_folder(experiment, page, tmp_path):
    assert write_page(experiment.copy_to(tmp_path / "b")) == page
