"""The saved models of one split, which on a wide table are mostly the same text."""

from dataclasses import dataclass, field
from typing import Any

from logitlab.data.store import Split
from logitlab.files import as_json
from logitlab.models.saved import model_to_json
from logitlab.records.fit import FitRecord
from logitlab.records.model import model_of

_OF_THE_SPLIT = ("terms", "encoder")


@dataclass(eq=False)
class Saver:
    split: Split
    _texts: dict[object, bytes] = field(default_factory=dict)

    def content(self, record: FitRecord) -> bytes:
        """The bytes that `save_model` would write."""
        saved = model_to_json(model_of(record, self.split))
        parts = (b'"%b": %b' % (key.encode(), self._text(key, x)) for key, x in saved.items())
        return b"{%b}\n" % b", ".join(parts)

    def _text(self, key: str, value: Any) -> bytes:
        if key not in (*_OF_THE_SPLIT, "anchor"):
            return _encoded(value)
        known = value.tobytes() if key == "anchor" else key
        if known not in self._texts:
            self._texts[known] = _encoded(value)
        return self._texts[known]


def _encoded(value: Any) -> bytes:
    return as_json(value).rstrip().encode()
