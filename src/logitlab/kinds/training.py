"""Training rows, checked, with what fits on them can share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from logitlab.config.dataset import WeightType
from logitlab.core.blocks import Blocks
from logitlab.core.design import Design
from logitlab.core.diagnosis.culprits import Factor
from logitlab.data.encoder import Encoder
from logitlab.errors import InputError

T = TypeVar("T")

_MOST_IMPUTED = 0.05


@dataclass
class Training:
    blocks: Blocks  # y holds values, or positions in `classes`
    terms: list[str]
    classes: list[Any] = field(default_factory=list)  # two labels: [negative, positive]
    encoder: Encoder | None = None
    target: str = "y"
    weight_type: WeightType | None = None
    imputed_share: float = 0.0  # of the rows that hold an imputed cell
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, once for all fits on these rows."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def design(self, intercept: bool) -> Design:
        design = self.shared(("design", intercept), lambda: Design(self.blocks, intercept))
        if not np.isfinite(design.scale.sum() + design.shift.sum()):
            term = self.terms[np.isfinite(design.scale + design.shift).argmin()]
            raise InputError(
                f"Column {term} holds a missing value (NaN or masked), an infinite one (inf), or "
                "one too large to square."
            )
        if not design.informative.any():
            raise InputError("There is nothing to fit: no intercept, and every column is zero.")
        return design

    @cached_property
    def factors(self) -> list[Factor]:
        if not self.encoder:
            return []
        return [
            Factor(x.name, f"{x.name}[{x.reference}]", list(self.encoder.indicators[x.name]))
            for x in self.encoder.contract.factors
        ]

    @property
    def obstacle(self) -> str:
        """Why these rows give no model valid standard errors, if that is so."""
        if self.weight_type == "sampling":
            return "sampling weights need robust ones. For counts, set 'weight_type: frequency'"
        if self.imputed_share > _MOST_IMPUTED:
            share = f"{self.imputed_share:.1%} of the training rows hold an imputed cell"
            return f"{share}, which biases the estimates. Set 'missing: drop'"
        return ""
