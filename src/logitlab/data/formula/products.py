"""The columns of terms: products of their variables' columns, the first varying fastest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod

import numpy as np
lazy from scipy.sparse import block_diag, csr_array, eye_array, kron, vstack

from logitlab.arrays import Array, Matrix
from logitlab.data.contract import UNSEEN
from logitlab.data.formula.variable import Variable

_BLOCK_CELLS = 2**17  # of a design filled at a time, so that they stay in the cache

Read = dict[str, Array]  # what `Variable.read` gives, by expression


@dataclass(frozen=True)
class Coded:
    """A variable within one term."""

    variable: Variable
    in_full: bool

    @cached_property
    def width(self) -> int:
        return len(self.variable.names(self.in_full))

    @cached_property
    def shares(self) -> Array:
        return self.variable.shares(self.in_full)

    def dense(self, read: Read, rows: slice) -> Array:
        values = read[self.variable.expression][..., rows]
        if not self.variable.rule:
            return values
        indicators = np.arange(self.width)[:, None] + (not self.in_full) == values
        if (is_unseen := values == UNSEEN).any():
            return np.where(is_unseen, self.shares[:, None], indicators)
        return indicators

    def stored(self, read: Read, rows: slice) -> tuple[Array, Array]:
        """Values and their columns. An unseen level has one more column, after the others."""
        values = read[self.variable.expression][..., rows]
        if not self.variable.rule:
            return values, np.broadcast_to(np.arange(self.width)[:, None], values.shape)
        places = np.where(values == UNSEEN, self.width, values - (not self.in_full))[None]
        return places >= 0, places.clip(0)

    @cached_property
    def meaning(self) -> Matrix:
        """A row for each column of `stored`: what it stands for in the term's own columns."""
        unseen = [csr_array(self.shares[None])] if self.variable.rule else []
        return vstack([eye_array(self.width), *unseen], "csr")


Product = Sequence[Coded]


def width_of(term: Product) -> int:
    return prod(part.width for part in term)


def stored_in(term: Product) -> int:
    """How many of its columns can differ from zero in a row."""
    return prod(part.width for part in term if not part.variable.rule)


def dense_design(terms: Sequence[Product], read: Read, n_rows: int) -> Array:
    design = np.empty((n_rows, sum(map(width_of, terms))))
    for rows in _blocks(n_rows, design.shape[1]) if terms else ():
        columns = [reduce(_crossed, (part.dense(read, rows) for part in term)) for term in terms]
        design[rows] = np.concatenate(columns).T
    return design


def sparse_design(terms: Sequence[Product], read: Read, n_rows: int) -> Matrix:
    """If a level is unseen, it ends in a column for each row of `unseen_meanings`."""
    width = sum(map(width_of, terms))
    are_own = [_are_own(term) for term in terms]
    starts, own = np.cumsum([0, *map(len, are_own)]), np.concatenate(are_own)
    final = np.where(own, np.cumsum(own), width + np.cumsum(~own)).astype(np.int32) - 1
    data, indices, counts = [], [], [np.zeros(1, int)]
    for rows in _blocks(n_rows, sum(map(stored_in, terms))):
        pairs = [_stored(term, read, rows) for term in terms]
        values = np.concatenate([x for x, _ in pairs], dtype=float).T
        places = np.concatenate([x + start for (_, x), start in zip(pairs, starts, strict=False)]).T
        is_stored = values != 0
        data.append(values[is_stored])
        indices.append(final[places[is_stored]])
        counts.append(is_stored.sum(axis=1))
    entries = *map(np.concatenate, (data, indices)), np.concatenate(counts).cumsum(dtype=np.int32)
    has_unseen = entries[1].max(initial=-1) >= width
    design = csr_array(entries, (n_rows, len(own) if has_unseen else width))
    design.sort_indices()
    return design


def unseen_meanings(terms: Sequence[Product]) -> Matrix:
    """A row for each extra column of a sparse design: the terms' values that it stands for."""

    def of_term(term: Product) -> Matrix:
        whole = reduce(lambda fast, slow: kron(slow, fast, "csr"), (x.meaning for x in term))
        return whole[np.flatnonzero(~_are_own(term))]

    return block_diag([*map(of_term, terms)], "csr")


def _blocks(n_rows: int, width: int) -> Iterator[slice]:
    height = max(256, _BLOCK_CELLS // max(width, 1))
    return (slice(start, start + height) for start in range(0, max(n_rows, 1), height))


def _crossed(fast: Array, slow: Array, combine: np.ufunc = np.multiply) -> Array:
    return combine(slow[:, None], fast).reshape(len(slow) * len(fast), fast.shape[1])


def _stored(term: Product, read: Read, rows: slice) -> tuple[Array, Array]:
    (values, places), stride = term[0].stored(read, rows), term[0].meaning.shape[0]
    for part in term[1:]:
        more, their = part.stored(read, rows)
        values, places = _crossed(values, more), _crossed(places, stride * their, np.add)
        stride *= part.meaning.shape[0]
    return values, places


def _are_own(term: Product) -> Array:
    """Which of the products of stored columns involve no unseen level."""
    masks = (np.arange(part.meaning.shape[0])[:, None] < part.width for part in term)
    return reduce(_crossed, masks).ravel()
