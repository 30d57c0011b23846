"""The titles of columns and the texts of cells, in display names and plain words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

from logitlab.config.dataset import ALL_ROWS
from logitlab.config.labels import Labels
from logitlab.report.store.study import Study

_TITLES = {"params": "setting", "against_params": "its setting", "std_error": "SE", "sd": "SD"}
_TITLES |= {"ci": "95% CI", "aic": "AIC", "bic": "BIC"}
_SYMBOLS = {"p_value": "p", "n": "n", "df": "df"}  # these keep their case
_CAPITALS = str.maketrans(ascii_lowercase, ascii_uppercase)  # τ is not Τ
_CLASSES = ("class", "actual", "predicted", "positive")
_OUR_WORDS = ("verdict", "stop_reason", "kind", "metric")
_SETTING = re.compile(r" (?=[\w.]+=)(?![^()]*\))")  # not the df=3 inside a formula's brackets


def settings_in(params: str) -> dict[str, str]:
    """The swept values in a cell of `params`."""
    return dict(word.partition("=")[::2] for word in _SETTING.split(params) if word)


@dataclass(frozen=True)
class Names:
    studies: list[Study]

    @property
    def labels(self) -> Labels:
        return self.studies[0].labels

    def title(self, column: str) -> str:
        if column in self.labels.names:
            return self.labels.word(column)
        words = self._words(column)
        return _SYMBOLS.get(column) or words[:1].translate(_CAPITALS) + words[1:]

    def text(self, column: str, value: str, dataset: str = "") -> str:
        labels = self.labels
        if column in ("params", "against_params"):
            return ", ".join(
                "all rows" if f"{key}={text}" == ALL_ROWS else labels.setting(key, text)
                for key, text in settings_in(value).items()
            )
        if column in _CLASSES and dataset in self._by_dataset:
            return self._by_dataset[dataset].class_name(value)
        if column == "verdicts":
            return re.sub(r"[a-z_]+", lambda found: labels.word(found[0]), value)
        named: dict[str, Callable[[str], str]] = {"dataset": labels.dataset, "term": labels.term}
        named |= {"model": labels.model, "against": labels.model, "target": labels.column}
        return named.get(column, labels.word if column in _OUR_WORDS else str)(value)

    def _words(self, column: str) -> str:
        if found := re.fullmatch(r"(.+)_(low|high)", column):
            return f"{self._words(found[1])} {found[2]}"
        if column.startswith("baseline_"):
            return f"baseline {self._words(column.removeprefix('baseline_'))}"
        return _TITLES.get(column) or self.labels.word(column)

    @cached_property
    def _by_dataset(self) -> dict[str, Study]:
        return {study.dataset: study for study in self.studies}
