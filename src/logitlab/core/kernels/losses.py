"""How a family's loss reaches the passes: compiled on its own, and called by its address.

So the passes are compiled once for all families, and a new family touches none of them.
"""

import hashlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import carray, types
from numba.extending import intrinsic

from logitlab.arrays import Array
from logitlab.core.kernels.compiled import callback, exp_nonpositive, formula, inlined, log1p_to_one

Derivatives = tuple[float, float, float]  # a row's loss, and its slope and curvature in the score
Compiled = tuple[int, float]  # the address of a loss of strips, and the ancillary that it is given

_VALUES, _COUNT = types.CPointer(types.float64), types.intp
_OF_STRIP = types.float64(*[_VALUES] * 4, *[_COUNT] * 3, types.float64)
_OF_ROW = types.void(_VALUES, _COUNT, types.float64)


@dataclass(frozen=True)
class Loss:
    """Two `inlined` functions, for `strip_loss` and `row_slopes`. Each compiles on first use."""

    of_strip: Callable[[Array, Array, Array, Array, int, float], float]
    of_row: Callable[[Array, float], None] | None  # None: no solver may take one row at a time
    origin: Callable[..., Any]  # names the compiled code in the cache, as does its file's content

    @cached_property
    def strip_address(self) -> int:
        of_strip = self.of_strip

        def entry(
            slopes: Any, rest: Any, y: Any, w: Any, count: int, vectors: int, side: int, a: float
        ) -> float:
            scores, curvatures = carray(slopes, (vectors, side)), carray(rest, (vectors + 2, side))
            return of_strip(scores, curvatures, carray(y, count), carray(w, count), count, a)

        return callback(entry, _OF_STRIP, f"strip_{self._name}")

    @cached_property
    def row_address(self) -> int:
        of_row = self.of_row
        assert of_row

        def entry(scores: Any, vectors: int, y: float) -> None:
            of_row(carray(scores, vectors), y)

        return callback(entry, _OF_ROW, f"row_{self._name}")

    @property
    def _name(self) -> str:
        source = Path(inspect.getfile(self.origin)).read_bytes()
        return f"{self.origin.__name__}_{hashlib.sha256(source).hexdigest()[:16]}"


@formula
def logistic_loss(score: float, y: float) -> Derivatives:
    odds = exp_nonpositive(-abs(score))  # of the less likely label
    likely = 1 / (1 + odds)
    unlikely = odds * likely
    wrong = 1 - y if score >= 0 else y
    slope = wrong - unlikely
    return (
        wrong * abs(score) + log1p_to_one(odds),
        slope if score >= 0 else -slope,
        likely * unlikely,
    )


def pointwise(derivatives: Callable[[float, float], Derivatives]) -> Loss:
    """The loss of a single score, from a function of that score and y."""
    at = inlined(derivatives)

    def given(score: float, y: float, ancillary: float) -> Derivatives:
        return at(score, y)

    def of_row(scores: Array, y: float) -> None:
        scores[0] = at(scores[0], y)[1]

    return replace(with_ancillary(given), of_row=inlined(of_row), origin=derivatives)


def with_ancillary(derivatives: Callable[[float, float, float], Derivatives]) -> Loss:
    """The same from a function that also takes its family's `ancillary`."""
    at = inlined(derivatives)

    def of_strip(
        slopes: Array, curvatures: Array, y: Array, weights: Array, count: int, ancillary: float
    ) -> float:
        total = 0.0
        for i in range(count):
            loss, slope, curvatures[0, i] = at(slopes[0, i], y[i], ancillary)
            slopes[0, i], curvatures[1, i] = weights[i] * slope, loss
            total += weights[i] * loss
        return total

    return Loss(inlined(of_strip, may_reorder=True), None, derivatives)


@intrinsic
def strip_loss(
    _: Any, loss: Any, slopes: Any, curvatures: Any, y: Any, weights: Any, count: Any
) -> Any:
    """The weighted loss of `count` rows. All arrays are contiguous.

    `slopes` comes in holding their scores, one row of it per vector, and leaves holding the
    weighted slopes. `curvatures` gets the unweighted curvatures. It is two rows longer, and a
    pointwise loss leaves its values in the first of those.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = [
            context.make_array(signature.args[k])(context, builder, args[k]) for k in range(1, 5)
        ]
        shape = [builder.extract_value(arrays[0].shape, k) for k in range(2)]
        address, ancillary = (builder.extract_value(args[0], k) for k in range(2))
        values = (x.data for x in arrays)
        return _call(builder, address, ir.DoubleType(), *values, args[5], *shape, ancillary)

    return types.float64(loss, slopes, curvatures, y, weights, types.intp), emit


@intrinsic
def row_slopes(_: Any, address: Any, scores: Any, y: Any) -> Any:
    """Replace one row's scores by the loss's slopes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(signature.args[1])(context, builder, args[1])
        _call(builder, args[0], ir.VoidType(), array.data, array.nitems, args[2])

    return types.void(types.intp, scores, types.float64), emit


def _call(builder: Any, address: Any, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)
