"""Display names. They reach only what people read, so changing one refits nothing.

A name that is returned may hold maths, marked as config/maths.py describes.
"""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from logitlab.config.formula.functions import variable_from
from logitlab.config.formula.syntax import Name, columns_in
from logitlab.config.maths import marked, superscript
from logitlab.config.schema import Section, Text, spells
from logitlab.errors import InputError, correction, require_known

# Our own identifiers, where spaces for underscores are not enough.
_WORDS = {"auc": "AUC", "f1": "F1", "mse": "MSE", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}
_WORDS |= {"brier": "Brier score", "gd": "GD", "sgd": "SGD", "lbfgs": "L-BFGS", "qr": "QR"}
_WORDS |= {"newton": "Newton", "firth": "Firth", "poisson": "Poisson", "gaussian": "Gaussian"}
_WORDS |= {"l1": "L1", "l2": "L2", "l1_ratio": "L1 ratio", "weka_ridge": "Weka ridge", "tau": "τ"}
_WORDS |= {"max_iter": "max iterations", "tol": "tolerance", "one_vs_rest": "one-vs-rest"}
_WORDS |= {"polynomial": "degree", "test": "test share", "train": "training rows"}


class Labels(Section):
    """Display names, which may hold $maths$. Outside the sections, a key names anything."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": {"type": "string"}})

    datasets: dict[Text, Text] = Field({}, description="By dataset.")
    models: dict[Text, Text] = Field({}, description="By model.")
    columns: dict[Text, Text] = Field({}, description="By column, or by a whole term.")
    levels: dict[Text, dict[Text, Text]] = Field(
        {}, description="By column, then by level. The target's levels are its classes."
    )
    names: dict[Text, Text] = Field(
        {}, description="Whatever is so called, also a metric, a swept key or its value."
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """A key with a text is short for one under `names`."""
        if not isinstance(given, Mapping):
            return given
        sections = {key: value for key, value in given.items() if isinstance(value, Mapping)}
        for key in sections.keys() - cls.model_fields:
            raise ValueError(
                f"unknown section '{key}'. {correction(key, cls.model_fields)} "
                "A column's levels go under 'levels'."
            )
        names = {k: v for k, v in given.items() if k not in sections and v is not None}
        return sections | {"names": {**sections.get("names", {}), **names}}

    def given(self) -> dict[str, Any]:
        """As a config has them."""
        return self.model_dump(exclude_defaults=True)

    def check(self, datasets: Collection[str], models: Collection[str]) -> None:
        require_known("labels.datasets", "dataset", self.datasets, datasets)
        require_known("labels.models", "model", self.models, models)

    def dataset(self, name: str) -> str:
        return self._given(name, self.datasets) or name

    def model(self, name: str) -> str:
        return self._given(name, self.models) or name

    def column(self, name: str) -> str:
        return self._given(name, self.columns) or name

    def level(self, column: str, level: str) -> str:
        """Also a class, under the target's name. `column` may be a factor such as factor(race)."""
        bare = re.sub(r"^(?:C|factor|as\.factor)\(`?(.*?)`?\)$", r"\1", column)
        own = self.levels.get(bare, {}) | self.levels.get(column, {})
        flags = (x for x in own if x in ("true", "false") and spells(level, x))  # YAML's yes
        key = level if level in own else next(flags, level)
        return self._given(key, own) or level

    def term(self, term: str) -> str:
        """Such as race[white]:smoke, log(lwt) or age^2*lwt. With no label in it, it stays as is."""
        if whole := self._given(term, self.columns):
            return whole
        parts = self._parts.findall(term) if self.columns or self.levels or self.names else []
        shown = [self._variable(part) for part in parts]
        return term if shown == parts else " × ".join(shown)

    def word(self, identifier: str) -> str:
        """One of ours, for the middle of a sentence: a metric, a verdict, a key or its value."""
        return self._given(identifier, {}) or _WORDS.get(identifier, identifier.replace("_", " "))

    def setting(self, key: str, value: str) -> str:
        """A swept value, such as "learning rate = 0.1". A solver's name speaks for itself."""
        value = self.value(key, value)
        return value if key in ("solver", "formula") else f"{self.word(key)} = {value}"

    def value(self, key: str, value: str) -> str:
        if given := self._given(value, self.levels.get(key, {}), anywhere=not value[:1].isdigit()):
            return given
        return value if key in ("formula", "reference_class") else self._own_word(value)

    def _own_word(self, value: str) -> str:
        """A user's solver is called by its function."""
        name = value.rpartition(".py:")[2]
        return self.word(name) if name.isidentifier() else value

    def _given(self, name: str, section: Mapping[str, str], anywhere: bool = True) -> str:
        return marked(section.get(name) or (self.names.get(name, "") if anywhere else ""))

    @cached_property
    def _parts(self) -> re.Pattern[str]:
        """The factors of a product. A labelled name is one, whatever signs it holds."""
        names = sorted({*self.columns, *self.levels, *self.names}, key=len, reverse=True)
        known = "|".join(re.escape(name) for name in names if re.search("[:*]", name)) or "(?!)"
        within = r"\[.*?\](?=$|[:*])|`[^`]*`|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
        return re.compile(rf"(?:{known}|{within}|[^:*]|[:*](?= ))+")

    def _variable(self, text: str) -> str:
        if whole := self._given(text, self.columns):
            return whole
        if found := re.fullmatch(r"(.+?)\[(.*)\]", text):
            name, level = found.groups()
            if name == "cut" and "|" in level:
                return text
            shown = self._variable(name), self.level(name, level)
            return text if shown == (name, level) else ": ".join(shown)
        if found := re.fullmatch(r"(.+)\^(\d+)", text):
            raised = superscript(found[2])
            return label + raised if (label := self._given(found[1], self.columns)) else text
        return self._function(text) if text.endswith(")") else text

    def _function(self, text: str) -> str:
        """With its columns' labels, and without the wrappers that only a formula needs."""
        try:
            columns = columns_in(variable_from(text))
        except InputError:  # a column such as "length (cm)"
            return text
        labels = {str(Name(x)): label for x in columns if (label := self._given(x, self.columns))}
        if not labels:
            return text
        words = r'"[^"]*"|`(?:[^`\\]|\\.)+`|[\w.]+[(=]?'  # a function or keyword is no column
        shown = re.sub(words, lambda word: labels.get(word[0], word[0]), text)
        return re.sub(r"^(?:I|C|factor|as\.factor)\((.*)\)$", r"\1", shown)
