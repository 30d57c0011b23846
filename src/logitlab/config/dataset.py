"""The keys of a dataset entry."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from logitlab.config.schema import Section, Sweep, Text, Texts
from logitlab.limits import MAX_CLASSES, MAX_POLYNOMIAL_DEGREE

Task = Literal["binary", "multiclass", "regression"]
Format = Literal["table", "excel", "parquet", "libsvm", "arff", "matlab", "stata", "spss", "sas"]
WeightType = Literal["frequency", "sampling"]
Share = Annotated[float, Field(ge=0, lt=1)]
Degree = Annotated[int, Field(ge=1, le=MAX_POLYNOMIAL_DEGREE)]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]

ALL_ROWS = "rows=all"  # in the params of the split on which `refit` trains
COUNTS = "counts"  # stands for the task multiclass where the labels may as well be counts


def suited_task(task: str, classes: list[str]) -> str:
    """What a model must take, to be fitted on such a target without being asked by name."""
    return COUNTS if task == "multiclass" and all(map(str.isdecimal, classes)) else task


class SplitRule(Section):
    """How rows are divided into a training part and a test part."""

    place = "the 'split'"

    test: Sweep[Share] = Field(0.4, description="Share of rows held out; 0 fits all rows.")
    train: Sweep[Annotated[int, Field(ge=1)]] | None = Field(
        None, description="How many training rows to use. A list is a learning curve."
    )
    folds: int | None = Field(
        None, ge=2, le=10_000, description="Cross-validation folds, in place of one split."
    )
    method: Literal["stratified", "random", "group", "copies", "time", "hash", "spark1"] | None = (
        Field(None, description="By default stratified for labels and random for numbers.")
    )
    column: Text | None = Field(None, description="The group, time or id column.")
    partition_rows: list[Annotated[int, Field(ge=0)]] | None = Field(
        None, description="Rows in each Spark partition, for spark1. By default one partition."
    )

    @model_validator(mode="after")
    def _keys_suit_method(self) -> Self:
        by_column = self.method in ("group", "time", "hash")
        if by_column and self.column is None:
            raise ValueError(f"method '{self.method}' needs a 'column'.")
        if self.column is not None and not by_column:
            raise ValueError("'column' needs a 'method' of group, time or hash.")
        if self.partition_rows is not None and self.method != "spark1":
            raise ValueError("'partition_rows' needs 'method: spark1'.")
        if self.folds and "test" in self.model_fields_set:
            raise ValueError("give 'test' or 'folds', not both.")
        if self.folds and self.method == "spark1":
            raise ValueError("method 'spark1' makes one split; leave out 'folds'.")
        return self


class Dataset(Section):
    """Where a table comes from, and how its columns become a target and a design."""

    place = "a dataset"

    source: Text = Field(description="A path, an http(s) URL, or builtin:NAME.")
    sha256: Sha256 | None = Field(None, description="The source's hash; checked when given.")
    test_source: Text | None = Field(None, description="A second file as the test part.")
    test_sha256: Sha256 | None = Field(None, description="The test source's hash.")
    target_source: Text | None = Field(None, description="A file of the labels, row for row.")
    target_sha256: Sha256 | None = Field(None, description="That file's hash.")
    test_target_source: Text | None = Field(None, description="The same for the test source.")
    test_target_sha256: Sha256 | None = Field(None, description="That file's hash.")
    format: Format | None = Field(
        None, description="By default from the file's name, or from its first data line."
    )
    variables: Texts | None = Field(None, description="Those of a MAT-file; by default X and y.")
    test_variables: Texts | None = Field(None, description="Their counterparts in the test source.")
    sheet: Text | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(None, description="Overrules the detected text encoding.")
    delimiter: str | None = Field(None, description="Overrules the detected delimiter.")
    decimal: Literal[".", ","] | None = Field(None, description="Overrules the decimal mark.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is the 1st of February.")
    first_year: int | None = Field(
        None, ge=1000, le=9900, description="Two-digit years lie in the 100 years from this one."
    )
    header: bool | None = Field(None, description="Whether the first row holds column names.")
    header_rows: int | None = Field(
        None, ge=1, le=100, description="How many rows the header has; the first holds the names."
    )
    target: Text | None = Field(None, description="The column to predict; by default the last.")
    task: Task | None = Field(None, description="By default inferred from the target.")
    most_classes: int | None = Field(
        None,
        ge=0,
        description="So many whole numbers are still labels; by default to suit the models.",
    )
    positive: Text | None = Field(None, description="The label that counts as a positive.")
    classes: Texts | None = Field(
        None, max_length=MAX_CLASSES, description="All labels, also ones that never occur."
    )
    features: Texts | None = Field(None, description="Columns to use; by default all others.")
    drop: Texts = Field([], description="Columns to leave out.")
    categorical: Texts = Field([], description="Columns to treat as levels.")
    numeric: Texts = Field([], description="Columns with value labels to use by their codes.")
    reference_levels: dict[Text, Text] = Field({}, description="The baseline level, by column.")
    weight: Text | None = Field(None, description="A column of row weights.")
    weight_type: WeightType | None = Field(
        None, description="By default frequency if all weights are whole numbers, else sampling."
    )
    cluster: Text | None = Field(
        None, description="Rows that share its value are not independent; by default the group."
    )
    offset: Text | None = Field(None, description="A column that is added to the score.")
    exposure: Text | None = Field(None, description="A column whose log is added to the score.")
    missing: Literal["impute", "drop", "error"] = Field(
        "impute", description="What to do with a row that lacks a feature."
    )
    missing_values: Texts = Field([], description="Further markers of a missing value.")
    polynomial: Sweep[Degree] = Field(1, description="Products of numeric columns to this degree.")
    split: SplitRule | None = Field(None, description="By default the top-level split.")
    engine: Literal["local", "spark"] = Field("local", description="Where the rows are held.")
    master: str = Field("local[*]", description="The Spark master URL, for engine: spark.")

    @property
    def cluster_column(self) -> str | None:
        is_grouped = self.split and self.split.method == "group"
        return self.cluster or (self.split.column if self.split and is_grouped else None)

    @property
    def train_sizes(self) -> list[int | None]:
        """None stands for all the rows that a split leaves."""
        sizes = self.split.train if self.split else None
        return [*dict.fromkeys(sizes)] if isinstance(sizes, list) else [sizes]

    def swept(
        self, degree: int, share: float | None, size: int | None = None
    ) -> dict[str, int | float]:
        """Of one split's values, those that the config gives as lists. All rows have no share."""
        keys = {
            "polynomial": (self.polynomial, degree),
            "test": (self.split and self.split.test, share),
            "train": (self.split and self.split.train, size),
        }
        swept = {key: value for key, (given, value) in keys.items() if isinstance(given, list)}
        return {key: value for key, value in swept.items() if value is not None}

    def params(self, degree: int, share: float | None, size: int | None = None) -> str:
        """The same as text, such as "polynomial=2 test=0.3"."""
        words = [f"{key}={value:.15g}" for key, value in self.swept(degree, share, size).items()]
        return " ".join([*words, ALL_ROWS] if share is None else words)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name.removesuffix("-sig")
        except LookupError:
            raise ValueError(f"unknown encoding '{name}'. Try utf-8, cp1252 or gb18030.") from None

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str) -> str:
        delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given, given)
        if len(delimiter.encode()) != 1 or delimiter in '"\r\n':
            raise ValueError(f"expected one character, 'tab' or 'space', not {given!r}.")
        return delimiter

    @model_validator(mode="after")
    def _numbers_or_levels(self) -> Self:
        for name in sorted({*self.numeric} & {*self.categorical, *self.reference_levels}):
            raise ValueError(f"'{name}' is listed under 'numeric', so it cannot have levels too.")
        return self

    @model_validator(mode="after")
    def _one_test_part(self) -> Self:
        if self.test_source and self.split and self.split.model_fields_set != {"train"}:
            raise ValueError("give 'test_source' or 'split', not both; but 'split.train' suits it.")
        for key in ("test_target_source", "test_variables"):
            if getattr(self, key) and not self.test_source:
                raise ValueError(f"'{key}' needs a 'test_source'.")
        return self
