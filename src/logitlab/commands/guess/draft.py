"""A file, loaded under the keys that seem right for it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from logitlab.commands.guess import words
from logitlab.commands.guess.columns import Survey
from logitlab.commands.guess.outcome import ranked_outcomes
from logitlab.commands.guess.scale import Scale, scale_of
from logitlab.config.dataset import Dataset, SplitRule
from logitlab.data import readers
from logitlab.data.divisions import splitter_of
from logitlab.data.load import load_table
from logitlab.data.roles import spelt_as_in, with_roles
from logitlab.data.table import Table
from logitlab.errors import InputError
from logitlab.spelling import plain

SEED = 11
_MOST_OTHERS = 4


class UnknownTargetError(InputError):
    """A fault of the command, which no key of a config mends."""


@dataclass(frozen=True)
class Draft:
    survey: Survey
    spec: Dataset
    others: list[str]  # that could be the outcome
    dropped: dict[str, str]  # each with its reason

    @staticmethod
    def of(source: str, target: str | None) -> Draft:
        spec = Dataset(source=source, target=target)
        raw, _ = readers.read(source, spec)
        if target and raw.names[1:]:
            try:
                raw.require(str(spelt_as_in(raw, spec).target))
            except InputError as error:
                raise UnknownTargetError(error) from None
        survey, given = Survey(raw, spec), str(with_roles(raw, spec).target)
        is_last_by_rule = source.startswith("builtin:") or ".arff" in Path(source).suffixes
        ranked = ranked_outcomes(survey, Path(source).name, is_last_by_rule or bool(raw.block))
        target = given if target or not ranked else ranked[0]
        dropped = dict.fromkeys(survey.synonyms_of(target), "the target under another name")
        dropped |= {name: why for name, why in survey.ids.items() if name != target}
        weight = None if survey.frequency == target else survey.frequency
        spec = Dataset(source=source, target=target, drop=list(dropped), weight=weight)
        others = [name for name in ranked if name != target and name not in dropped]
        return Draft(survey, spec, others[:_MOST_OTHERS], dropped)

    @cached_property
    def table(self) -> Table:
        return load_table(self.spec, self.spec.source)

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.survey.profiles.get(self.table.target), self.table)

    @property
    def shares(self) -> dict[str, float]:
        """Of each label."""
        table = self.table
        counts = np.bincount(table.y.astype(int), table.weights, len(table.classes))
        return dict(zip(table.classes, counts / counts.sum(), strict=True))

    @property
    def rarer_label(self) -> str:
        """Of two that are equally frequent, the one that would be positive anyway."""
        return min(reversed(self.table.classes), key=self.shares.__getitem__)

    @property
    def exposures(self) -> list[str]:
        """Columns that may say how much time, or how many people, a count is of."""
        columns = self.table.features.columns
        named = (x for name, x in columns.items() if words.EXPOSURE.fullmatch(plain(name)))
        return [column.name for column in named if column.kind == "number"]

    @property
    def copied_test_rows(self) -> int:
        """Under the usual split."""
        test = splitter_of(self.table, self.spec, SEED).holdout(
            SplitRule.model_fields["test"].default
        )
        return self.table.copies.beyond_chance(np.flatnonzero(~test), np.flatnonzero(test))
