"""The report in Chromium: printed on A4, and at a phone's width.

Each check is also run on a page whose styles are broken, to show that it can fail.
"""

import re
import shutil
import subprocess
from collections import Counter

import pages
import pytest
from playwright.sync_api import sync_playwright

PHONE, LAPTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
NUMBER = re.compile(r"\d[\d.,]*\d(?:e[−+-]\d+)?|\d")
MARGIN = 12 / 25.4 * 72  # of the paper, in points


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    pages.run(folder := tmp_path_factory.mktemp("browser"))
    return pages.page_of(folder)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, report):
    def open_at(viewport, fault=""):
        page = browser.new_page(viewport=viewport)
        page.goto(report.as_uri())
        if fault:
            page.add_style_tag(content=fault)
        return page

    return open_at


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")


def faults_in_print(page, path):
    """Numbers that the screen has and the paper lacks, and words that are off the paper or tiny."""
    page.pdf(path=path, prefer_css_page_size=True)  # as it opens, with its tables folded
    unfold(page)
    shown = page.locator("header, main > :not(section), section > :not(nav)").all_inner_texts()
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], check=True, capture_output=True)
    layout = boxes.stdout.decode()
    (width,) = {round(float(x)) for x in re.findall(r'<page width="([\d.]+)"', layout)}
    assert width == 595
    words = re.findall(r'yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*)</word>', layout)
    printed = Counter(x for *_, word in words for x in NUMBER.findall(word))
    wanted = Counter(NUMBER.findall(re.sub(r"\b[0-9a-f]{32,}\b", "", " ".join(shown))))  # no hashes
    assert wanted.total() > 2000
    return {
        "lost": [*(wanted - printed)],
        "outside": [word for _, right, _, word in words if float(right) > width - MARGIN + 1],
        "shrunk": [x for top, _, low, x in words if float(low) - float(top) < 8.5 and "." in x],
    }


def test_print_loses_no_number(opened, tmp_path):
    page = opened(LAPTOP)
    assert page.locator("details:not([open])").count() > 10 < page.locator(".paper").count() * 2
    assert faults_in_print(page, tmp_path / "a.pdf") == {"lost": [], "outside": [], "shrunk": []}


def titles_left_behind(page, path):
    """Of tables that are put in turn at every height near the foot of a sheet."""
    page.evaluate("""() => {
        const table = document.querySelector('.table:not(.short, :has(.paper))')
        table.querySelector('details').open = false
        table.querySelector('summary').textContent = 'The title'
        const copy = k => `<div style="break-before: page; height: ${245 + 2 * k}mm">.</div>`
        document.body.innerHTML = [...Array(11).keys()].map(k => copy(k) + table.outerHTML).join('')
    }""")
    page.pdf(path=path, prefer_css_page_size=True)
    text = subprocess.run(["pdftotext", "-layout", path, "-"], check=True, capture_output=True)
    return sum(sheet.rstrip().endswith(b"The title") for sheet in text.stdout.split(b"\f"))


def test_a_title_stays_with_its_table(opened, tmp_path):
    assert not titles_left_behind(opened(LAPTOP), tmp_path / "a.pdf")
    assert titles_left_behind(opened(LAPTOP, "details { break-inside: auto }"), tmp_path / "a.pdf")


@pytest.mark.parametrize(
    "fault",
    [
        "details:not([open]) + .body { display: none }",
        "@media print { .paper { display: none } .screen { display: block; overflow: auto } }",
    ],
)
def test_the_check_of_print_sees_folded_and_cut_tables(opened, tmp_path, fault):
    assert faults_in_print(opened(LAPTOP, fault), tmp_path / "a.pdf")["lost"]


def hidden_first_cells(page):
    """With every table scrolled to its end: those that moved, are covered, or leave no room."""
    unfold(page)
    found = page.evaluate("""() => [...document.querySelectorAll('.scroll')].flatMap(box => {
        box.scrollLeft = box.scrollWidth
        if (!box.scrollLeft) return []
        return [...box.querySelectorAll('tr > :first-child')].map(cell => {
            cell.scrollIntoView({block: 'center', inline: 'nearest'})
            box.scrollLeft = box.scrollWidth
            const {left, right, top, bottom} = cell.getBoundingClientRect()
            const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2)
            const isWhole = left >= 0 && cell.scrollWidth <= cell.clientWidth + 1
            return [cell.textContent, isWhole && cell.contains(onTop) && right < innerWidth * 0.55]
        })
    })""")
    assert len(found) > 100
    return [name for name, is_in_view in found if not is_in_view]


def test_the_first_column_stays_in_view_on_a_phone(opened):
    page = opened(PHONE)
    assert hidden_first_cells(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_check_of_the_phone_sees_a_column_that_scrolls_away(opened):
    assert hidden_first_cells(opened(PHONE, "tr > :first-child { position: static }"))


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP])
def test_navigation_stays_in_view_and_covers_no_heading(opened, viewport):
    page = opened(viewport)
    page.locator("body > nav a[href='#d3']").click()
    page.locator("#d3 nav a[href='#d3-estimates']").click()
    top, own, heading = (
        page.locator(x).bounding_box() for x in ("body > nav", "#d3 nav", "#d3-estimates")
    )
    assert page.evaluate("scrollY") > 2000 and top["y"] == 0 and own["y"] == top["height"]
    assert own["y"] + own["height"] <= heading["y"] < 150
