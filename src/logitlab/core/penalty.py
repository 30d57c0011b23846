"""The elastic net: l1·‖slopes‖₁ + l2/2·‖slopes‖², with each slope times its column's scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from logitlab.arrays import Array


class Strength(NamedTuple):
    l1: float = 0.0
    l2: float = 0.0


@dataclass(eq=False)
class Penalty:
    strength: Strength
    scale: Array  # over [intercept, slopes]; zero where no penalty applies

    @cached_property
    def lasso(self) -> Array:
        """The slope of the penalty's kink, by column."""
        return self.strength.l1 * self.scale

    @cached_property
    def ridge(self) -> Array:
        """The penalty's curvature, by column."""
        return self.strength.l2 * self.scale**2

    def __post_init__(self) -> None:
        self._has_effect = any(self.strength) and bool(self.scale.any())
        self.is_sparse = self._has_effect and self.strength.l1 > 0

    def __bool__(self) -> bool:
        return self._has_effect

    def value(self, theta: Array) -> float:
        smooth = float(np.vdot(self.ridge * theta, theta)) / 2
        return smooth + float((np.abs(theta) @ self.lasso).sum()) if self.is_sparse else smooth

    def pressure(self, gradient: Array) -> Array:
        """Each slope of the loss over that of the lasso's kink; zero where there is no kink."""
        # Not the cached one, which a wide path would then hold for each of its points.
        lasso = self.strength.l1 * self.scale
        return np.abs(gradient) / np.where(lasso > 0, lasso, np.inf)

    def prox(self, theta: Array, steps: Array | float) -> Array:
        """Soft thresholding: the lasso's answer to a gradient step of these sizes."""
        return theta - np.clip(theta, -steps * self.lasso, steps * self.lasso)

    def subgradient(self, theta: Array, gradient: Array) -> Array:
        """The shortest, given the gradient of what is smooth. It vanishes only at the optimum."""
        if not self.is_sparse:
            return gradient
        return np.where(theta == 0, self.prox(gradient, 1), gradient + self.lasso * np.sign(theta))

    def descent(self, theta: Array, gradient: Array, target: Array) -> float:
        """The fall of the linearised objective on the way to `target`, free of cancellation."""
        if not self.is_sparse:
            return float(np.vdot(gradient, theta - target))
        signs = np.sign(np.where(target == 0, theta, target))
        turned = self.lasso * (np.abs(theta) - signs * theta)  # of those that change their sign
        return float(turned.sum() - np.vdot(gradient + self.lasso * signs, target - theta))

    def only(self, columns: Array) -> Self:
        return replace(self, scale=self.scale[columns])
