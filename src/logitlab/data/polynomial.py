"""Products of numeric columns, with the same bits on every machine."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np

from logitlab.arrays import Array
from logitlab.errors import InputError
from logitlab.limits import MAX_POLYNOMIAL_TERMS

Monomial = Counter[str]  # each column's exponent


def check_term_count(columns: int, degree: int) -> None:
    if degree > 1 and (count := comb(columns + degree, degree) - 1) > MAX_POLYNOMIAL_TERMS:
        raise InputError(
            f"polynomial: degree {degree} on {columns:,} numeric columns makes {count:,} terms; "
            f"the limit is {MAX_POLYNOMIAL_TERMS:,}. Lower it, or choose fewer 'features'."
        )


def monomials(names: list[str], degree: int) -> list[Monomial]:
    """All products from degree 2 up to `degree`."""
    check_term_count(len(names), degree)
    return [
        Counter(factors)
        for order in range(2, degree + 1)
        for factors in combinations_with_replacement(names, order)
    ]


def term_name(monomial: Monomial) -> str:
    return "*".join(name if power == 1 else f"{name}^{power}" for name, power in monomial.items())


def products(columns: Mapping[str, Array], wanted: list[Monomial], degree: int) -> Iterator[Array]:
    with np.errstate(over="ignore", invalid="ignore"):
        powers = {name: powers_of(x, degree) for name, x in columns.items()} if wanted else {}
    for monomial in wanted:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(prod(powers[name][k - 1] for name, k in monomial.items()))
        if not np.isfinite(values).all():
            raise InputError(
                f"polynomial: the term {term_name(monomial)} is too large for floating point. "
                "Lower the degree, or rescale the column."
            )
        yield values


def powers_of(x: Array, degree: int) -> list[Array]:
    """x, x², ..., each rounded once from twice the precision (Dekker's exact product).

    Repeated products lose digits that an ill-conditioned fit needs, and the last bit of
    np.power depends on the processor.
    """
    powers, low = [x], np.zeros_like(x)
    x_top, x_rest = _halves(x)
    for _ in range(degree - 1):
        top, rest = _halves(powers[-1])
        rounded = powers[-1] * x
        error = ((top * x_top - rounded) + top * x_rest + rest * x_top) + rest * x_rest + low * x
        powers.append(rounded + error)
        low = error - (powers[-1] - rounded)
    return powers


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = x * (2.0**27 + 1)
    top = scaled - (scaled - x)
    return top, x - top
