"""Polynomials and splines with the very columns of R's poly, bs and ns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
lazy from scipy.interpolate import BSpline

from logitlab.arrays import Array
from logitlab.config.formula.functions import Arguments
from logitlab.data.polynomial import powers_of
from logitlab.errors import InputError
from logitlab.limits import MAX_POLYNOMIAL_DEGREE

_Degree = Annotated[int, Field(ge=1, le=MAX_POLYNOMIAL_DEGREE)]


@dataclass(frozen=True)
class Powers:
    degree: _Degree
    kind: Literal["powers"] = "powers"

    @property
    def width(self) -> int:
        return self.degree

    def at(self, x: Array) -> Array:
        """A row for each function of the basis."""
        return np.array(powers_of(x, self.degree))


@dataclass(frozen=True)
class Orthogonal:
    """Over the training rows, by norm[k+1]·q[k+1] = (x − centre[k])·q[k] − norm[k]·q[k−1]."""

    centres: tuple[float, ...]
    norms: tuple[float, ...]
    kind: Literal["orthogonal"] = "orthogonal"

    @classmethod
    def of(cls, x: Array, degree: int) -> Self:
        if not any(len(np.unique(some)) > degree for some in (x[:1000], x)):
            raise InputError("the degree must be less than the number of distinct values.")
        middle, centres, norms = x.mean(), [], [len(x) ** 0.5]
        x, before, q = x - middle, np.zeros(len(x)), np.full(len(x), 1 / norms[0])
        for _ in range(degree):
            centres.append((x * q * q).sum())
            following = (x - centres[-1]) * q - norms[-1] * before
            norms.append(float(np.sqrt((following * following).sum())))
            before, q = q, following / norms[-1]
        return cls(tuple(float(centre + middle) for centre in centres), tuple(norms))

    def __post_init__(self) -> None:
        if not (len(self.norms) == len(self.centres) + 1 > 1 and min(self.norms) > 0):
            raise ValueError("the centres and norms of a polynomial do not fit together")

    @property
    def width(self) -> int:
        return len(self.centres)

    def at(self, x: Array) -> Array:
        q = [np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])]
        for centre, (last, norm) in zip(self.centres, pairwise(self.norms), strict=True):
            q.append(((x - centre) * q[-1] - last * q[-2]) / norm)
        return np.array(q[2:])


@dataclass(frozen=True)
class Spline:
    """Beyond its boundary a natural spline is straight, and another continues its last piece."""

    knots: tuple[float, ...]  # the first and the last are the boundary
    degree: _Degree
    is_natural: bool
    intercept: bool
    kind: Literal["spline"] = "spline"

    @classmethod
    def of(cls, x: Array, given: Arguments, is_natural: bool) -> Self:
        degree, inner = given.degree or 3, given.knots
        low, high = given.boundary or (float(x.min()), float(x.max()))
        if low == high:
            raise InputError(f"a spline needs values that vary, but all are {low:g}.")
        if inner is None:
            least = (1 if is_natural else degree) + given.intercept
            if (count := (given.df or least) - least) < 0:
                raise InputError(f"df must be {least} at least.")
            inner = _quantiles(x[(low <= x) & (x <= high)], count, low, high)
        if inner and not low < inner[0] <= inner[-1] < high:
            raise InputError(
                f"its knots must lie between {low:g} and {high:g}, the ends of the training "
                "values. Move them, or set Boundary.knots."
            )
        return cls((low, *inner, high), degree, is_natural, given.intercept)

    def __post_init__(self) -> None:
        knots = self.knots
        is_sorted = len(knots) > 1 and list(knots) == sorted(knots)
        if not (is_sorted and knots[0] < knots[1] and knots[-2] < knots[-1]):
            raise ValueError("the knots of a spline are not in order")
        if self.is_natural and self.degree != 3:
            raise ValueError("a natural spline is cubic")

    @property
    def width(self) -> int:
        return len(self.knots) - 2 + (1 if self.is_natural else self.degree) + self.intercept

    def at(self, x: Array) -> Array:
        if not self.is_natural:
            return self._curves(x).T
        inside = x.clip(self.knots[0], self.knots[-1])
        values, beyond = self._curves(inside), np.flatnonzero(x != inside)
        values[beyond] += (x - inside)[beyond, None] * self._curves(inside[beyond], 1)
        return values.T

    @cached_property
    def _curves(self) -> Any:
        knots, count = np.pad(self.knots, self.degree, "edge"), len(self.knots) + self.degree - 1
        mixtures = np.eye(count)[:, 1 - self.intercept :]
        if self.is_natural:  # those whose second derivative is zero at both ends
            bends = BSpline(knots, mixtures, 3)(knots[[0, -1]], 2)
            mixtures = mixtures @ np.linalg.qr(bends.T + 0.0, "complete")[0][:, 2:]
        return BSpline(knots, mixtures, self.degree)


Basis = Annotated[Powers | Orthogonal | Spline, Field(discriminator="kind")]


def basis_for(function: str, given: Arguments, x: Array) -> Basis:
    if function != "poly":
        return Spline.of(x, given, is_natural=function == "ns")
    return Powers(given.degree or 1) if given.raw else Orthogonal.of(x, given.degree or 1)


def _quantiles(x: Array, count: int, low: float, high: float) -> tuple[float, ...]:
    """Evenly spaced. One on the boundary moves an eighth of the way to the next, as in R."""
    if not count:
        return ()
    knots = np.quantile(x, np.arange(1, count + 1) / (count + 1)) if len(x) else np.full(1, low)
    for end in (low, high):
        if not len(others := knots[knots != end]):
            raise InputError(
                f"so many values are {end:g} that every knot falls there. Give knots=c(...)."
            )
        knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    return tuple(knots.tolist())
