"""The tables under results/<name>/tables/."""

from dataclasses import dataclass

from logitlab.catalogue.listing import Listing

# The columns that name a fit, and a split.
FIT = ("dataset", "model", "params", "seed", "fold")
SPLIT = ("dataset", "params", "seed", "fold")

TEXT_WIDTH = 470  # points, between one-inch margins
# By suffix: a function from a `report.tables.typeset.block.Document` to the file's bytes.
FORMATS = {
    "tex": Listing("report.tables.typeset.latex:latex"),
    "md": Listing("report.tables.typeset.markdown:markdown"),
    "html": Listing("report.tables.typeset.html:html"),
    "docx": Listing("report.tables.typeset.word:word"),
}


@dataclass(frozen=True)
class TableListing(Listing):
    """Its place holds a function from a list of `Study` to a `report.tables.table.Table`."""

    # The columns that identify a row. A table that has them holds answers, which are compared by
    # `logitlab compare` and published.
    key: tuple[str, ...] = ()
    is_rounded: bool = True  # it also comes as .md and .tex
    is_finished: bool = False  # its cells are a paper's text, and it comes in every format

    @property
    def formats(self) -> tuple[str, ...]:
        """Besides CSV."""
        return tuple(FORMATS) if self.is_finished else ("md", "tex") * self.is_rounded


TABLES: dict[str, TableListing] = {
    "data": TableListing("report.tables.splits:data", SPLIT),
    "diagnostics": TableListing("report.tables.splits:diagnostics"),
    "verification": TableListing("report.tables.verification:verification", FIT),
    "precision": TableListing("report.tables.scores:precision", (*FIT, "part")),
    "per_class": TableListing("report.tables.scores:per_class", (*FIT, "part", "class")),
    "regression": TableListing("report.tables.scores:regression", (*FIT, "part")),
    "confusion": TableListing("report.tables.scores:confusion"),
    "curves": TableListing("report.tables.scores:curves", is_rounded=False),
    "calibration": TableListing("report.tables.scores:calibration", is_rounded=False),
    "coefficients": TableListing(
        "report.tables.coefficients:coefficients", (*FIT, "class", "term")
    ),
    "crude": TableListing("report.tables.coefficients:crude", (*FIT, "class", "term")),
    "tests": TableListing("report.tables.inference:tests", (*FIT, "class", "term")),
    "effects": TableListing("report.tables.inference:effects", (*FIT, "class", "term")),
    "comparisons": TableListing("report.tables.inference:comparisons", FIT),
    "models": TableListing("report.tables.side_by_side:models", is_finished=True),
    "descriptive": TableListing("report.tables.descriptive:descriptive", is_finished=True),
    "kept": TableListing("report.tables.kept:kept"),
    "selection": TableListing("report.tables.selection:selection", FIT),
    "summary": TableListing("report.tables.spread:summary"),
    "differences": TableListing("report.tables.spread:differences"),
    "convergence": TableListing("report.tables.progress:convergence"),
    "costs": TableListing("report.tables.progress:costs"),
    "timing": TableListing("report.tables.progress:timing", is_rounded=False),
}


def table_files() -> list[str]:
    return [
        f"{name}.{form}" for name, listing in TABLES.items() for form in ("csv", *listing.formats)
    ]


def answer_keys() -> dict[str, tuple[str, ...]]:
    """The tables that hold answers, each with the columns that identify a row."""
    return {name: listing.key for name, listing in TABLES.items() if listing.key}
