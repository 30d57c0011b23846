"""What every reader returns: a file's cells, before any column is given a meaning."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa

from logitlab.arrays import Array
from logitlab.data.columns import Mark, SparseColumns
from logitlab.errors import Finding, InputError, listing, suggestion


@dataclass
class Raw:
    name: str  # the file, as messages call it
    n_rows: int
    columns: dict[str, pa.ChunkedArray]  # text, or the type that the file itself gives
    block: SparseColumns | None = None  # further numeric columns, stored sparsely
    weights: Array | None = None
    lines: Array | None = None  # where each row stands in the file, counted from 1
    line_word: str = "line"
    decimal: Mark | None = None  # the mark that the file's numbers show, if they do
    usual_decimal: Mark | None = "."  # the mark that such a file has unless it shows another
    stored_text: set[str] = field(default_factory=set)  # columns that the file declares as text
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and code
    trained_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # the training file's
    unnamed: range = range(0)  # without a header, how many columns it has: the last may be empty
    repeats: Array | None = None  # how many rows each stands for, where these are a summary
    index: str | None = None  # an unnamed first column, which may be a saved row index
    added: dict[str, Raw] = field(default_factory=dict)  # columns of other files, with those
    findings: list[Finding] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [*(self.block.names if self.block else []), *self.columns]

    def require(self, name: str) -> None:
        if not (name in self.columns or (self.block and self.block.has(name))):
            hint = suggestion(name, self.names[:10_000])
            raise InputError(f"{self.name}: there is no column '{name}'. {hint}")

    def cells(self, name: str) -> pa.ChunkedArray:
        self.require(name)
        if self.block and name not in self.columns:
            return pa.chunked_array([self.block.column(name)])
        return self.columns[name]

    def count(self, chosen: Array) -> int:
        """How many of the source's rows the chosen ones are."""
        return int(chosen.sum() if self.repeats is None else self.repeats[chosen].sum())

    def place(self, row: int) -> str:
        if self.repeats is not None:
            return "some row"
        line = "" if self.lines is None else f" ({self.line_word} {self.lines[row]})"
        return f"row {row + 1}{line}"

    def file_of(self, name: str) -> Raw:
        """The one that this column stands in."""
        return self.added.get(name, self)

    def fault(self, name: str, row: int, problem: str) -> InputError:
        file = self.file_of(name)
        return InputError(f"{file.name}: column '{name}', {file.place(row)}: {problem}")

    def note(self, kind: str, terms: list[str], message: str) -> None:
        self.findings.append(Finding(kind, terms, f"{self.name}: {message}"))


def refuse_duplicates(names: list[str], source: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            places = listing(j + 1 for j, other in enumerate(names) if other == name)
            raise InputError(f"{source}: columns {places} are all named '{name}'. Rename them.")
