"""Rows, a family and a penalty: the mean loss plus that penalty, as a function of theta."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from logitlab.arrays import Array
from logitlab.core.blocks import Block, Blocks, add_each
from logitlab.core.design import EPSILON, Design
from logitlab.core.families.base import Family
from logitlab.core.kernels import passes
from logitlab.core.packing import Bordered
from logitlab.core.penalty import Penalty, Strength
from logitlab.core.whitening import Whitening
from logitlab.limits import MAX_HESSIAN_SIDE

_NOTHING = np.empty((0, 0))
_DEAR = 30  # passes

Pass = Callable[[Array], tuple[float, Array]]  # the mean loss at a theta, and its gradient


class Point(NamedTuple):
    theta: Array
    value: float
    gradient: Array  # of all but a lasso


@dataclass(frozen=True, eq=False)
class Response:
    """The design's rows with the labels to fit: perhaps one class against the rest."""

    counted: Blocks  # weighted by what each row counts for
    weighted: Blocks  # and also by any class weights, which only the loss sees
    key: Hashable = None  # tells it from other responses on the same design

    @cached_property
    def moments(self) -> tuple[float, float, float]:
        """The means of y and y² as the loss weighs them, and the sum of those weights."""

        def of_block(block: Block) -> tuple[float, float, float]:
            weighted = (weights := block.weights) * block.y
            return weighted.sum(), weighted @ block.y, weights.sum()

        first, second, total = self.weighted.total(of_block, add_each)
        return first / total, second / total, total


@dataclass(eq=False)
class Problem:
    design: Design
    response: Response
    family: Family
    penalty: Penalty
    whitening: Whitening
    # A mask over the score vectors. A reference class stays at zero.
    moving: Array = field(default_factory=lambda: np.ones(1, bool))
    passes: float = 0  # over the rows, so far
    whole: Problem | None = None  # the one whose rows these are a sample of
    shared_pass: Pass | None = field(default=None, init=False)  # while it is solved in lockstep

    most_overshoot = math.inf  # the share of its first slope with which a step may end uphill
    is_sum_over_rows = True  # so that a sample of them can stand in for all

    @property
    def blocks(self) -> Blocks:
        return self.response.weighted

    def at(self, theta: Array) -> Point:
        loss, gradient = self.mean_loss(theta)
        if self.penalty:
            loss, gradient = loss + self.penalty.value(theta), gradient + self.penalty.ridge * theta
        return Point(theta, loss, gradient if self.size == theta.size else gradient * self.free)

    def mean_loss(self, theta: Array) -> tuple[float, Array]:
        """With its gradient."""
        self.count(1)
        if self.shared_pass:
            return self.shared_pass(theta)
        loss, gradient = self.blocks.total(lambda block: self.of_block(block, theta), add_each)
        return loss.item() / self.design.n, gradient / self.design.n

    def count(self, passes: float) -> None:
        self.passes += passes
        if self.whole:
            self.whole.count(passes * self.blocks.count / self.whole.blocks.count)

    def mean_losses(self, thetas: Array) -> tuple[Array, Array]:
        """The same at several points, each of a single vector."""
        sums = self.blocks.total(lambda b: self.of_block(b, thetas, models=len(thetas)), add_each)
        return sums[0] / self.design.n, sums[1] / self.design.n

    def of_block(
        self, block: Block, theta: Array, known: Array = _NOTHING, models: int = 1
    ) -> tuple[Array, Array]:
        """The summed loss and gradient; or, given `known` curvatures, the Hessian times theta."""
        anchor, losses = self.design.anchor, np.zeros(models)
        rows = block.stored_from(anchor), anchor, *block.by_row, block.start, block.stop
        rest = self.family.compiled, theta, known, losses
        if len(theta) == 1:
            return losses, passes.loss_and_gradient(*rows, block.strip, *rest)
        return losses, passes.losses_and_gradients(*rows, block.strip_of_several, *rest)

    def scores(self, block: Block, theta: Array) -> Array:
        """By vector and row, with the offset."""
        scores = block.times(self.design.anchor, theta)
        return scores if block.rows.offset is None else scores + block.offset

    def start(self) -> Array:
        design, theta = self.design, np.zeros(self.free.shape)
        level = self.family.start(lambda: self.response.moments[0]) - self._usual_offset()
        if design.intercept:
            theta[0, 0] = level
        elif self.family.needs_positive_scores:  # aim along the means
            means = design.shift * design.unit[1:] * self.whitening.columns[1:]
            theta[0, 1:] = level * means * design.unit[1:] / (means @ means)
        return theta

    def precision(self, point: Point) -> float:
        """n over the dispersion: what turns the mean loss's Hessian into an inverse covariance."""
        n = self.design.n
        if not self.family.has_dispersion:
            return n / self.mean_class_weight
        loss = point.value - self.penalty.value(point.theta)
        size = self.response.moments[1] if self.family.is_quadratic else 1.0
        return n / max(2 * loss, n * size * (2e5 * EPSILON) ** 2, 1e-300)  # exact fits: rounding

    def on(self, blocks: Blocks) -> Self:
        """The same function over other rows."""
        return replace(self, response=Response(blocks, blocks), passes=0)

    def sampled(self, blocks: Blocks) -> Self:
        """The same, for a sample whose passes count here by its share of the rows."""
        return replace(self, response=Response(blocks, blocks), passes=0, whole=self)

    def under(self, strength: Strength) -> Self:
        return replace(self, penalty=Penalty(strength, self.penalty.scale), passes=0)

    def unwhitened(self) -> Self:
        return replace(self, whitening=replace(self.whitening, whitener=None))

    def only(self, columns: Array) -> Self:
        """With the slopes outside this mask held at zero, and their columns taken out."""
        kept, response = np.flatnonzero(columns[1:]), self.response
        places = np.append(0, kept + 1)
        blocks = response.weighted.mapped(lambda rows: rows.with_columns(kept))
        design = self.design.only(kept, blocks)
        return replace(
            self,
            design=design,
            response=replace(response, weighted=blocks),
            penalty=self.penalty.only(places),
            whitening=Whitening(design.anchor, design.unit, self.whitening.columns[places]),
            passes=0,
            whole=None,
        )

    def unpenalised_part(self) -> Self:
        """What is left to fit under an endless penalty. A softmax takes its first class as zero."""
        part = self.only(self.unpenalised)
        is_pinned = self.is_symmetric & (np.arange(len(self.moving)) == 0)
        return replace(part, moving=self.moving & ~is_pinned)

    @property
    def key(self) -> Hashable:
        """Equal for problems on one design that have the same objective."""
        penalty = (*self.penalty.strength, self.penalty.scale.tobytes()) if self.penalty else None
        return type(self).__name__, self.family, self.response.key, penalty, self.free.tobytes()

    @cached_property
    def free(self) -> Array:
        """A mask over theta: the coefficients that a solver may move."""
        columns = self.whitening.columns  # a view, where it can be: each point of a path has one
        return columns[None] if len(self.moving) == 1 else self.moving[:, None] & columns

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.free))

    @cached_property
    def border_size(self) -> int:
        """The same without the levels of a large factor, which meet no others of them."""
        packing = self.whitening.packing
        return packing.side * int(self.moving.sum()) if isinstance(packing, Bordered) else self.size

    @cached_property
    def unpenalised(self) -> Array:
        """A mask over [intercept, slopes]: the columns in use that no penalty holds."""
        return self.whitening.columns & ((self.penalty.scale == 0) | (not self.penalty))

    @property
    def tied(self) -> Array:
        """A mask over [intercept, slopes]: zeros of a lasso whose share an earlier column takes."""
        is_left_out = self.design.informative & ~self.whitening.columns
        return is_left_out & (self.penalty.scale > 0) & self.penalty.is_sparse

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether this is a softmax without a reference class."""
        return len(self.moving) > 1 and bool(self.moving.all())

    @cached_property
    def can_be_factored(self) -> bool:
        """Whether the Hessian is small enough to form, and not singular for want of rows."""
        return self.size <= MAX_HESSIAN_SIDE and bool(self.penalty or not self.design.is_wide)

    @cached_property
    def hessian_cost(self) -> float:
        """About how many passes take as long as forming and factoring its Hessian."""
        if not self.blocks.sparse or self.whitening.whitener is not None:
            return 1 + self.size / 25
        stored, vectors = self.design.stored, len(self.moving)
        forming = max(math.comb(vectors, 2), 1) * (stored**2 / 2 + 5)
        side = self.border_size
        factoring = self.size * side * (20 + side * (3 - 2 * side / self.size) / 60)
        factoring /= self.blocks.count
        return 1 + (forming + factoring) / (vectors * (2 * stored + 8))

    @cached_property
    def hessian_passes(self) -> float:
        """What a Hessian counts as: one pass for the rows' curvatures, and its multiplications.

        For a row that meets p coefficients those are p²/2, where a gradient takes 2p.
        """
        return 1 + min(self.size, int(self.moving.sum()) * (self.design.stored + 1)) / 4

    @cached_property
    def may_skip_hessian(self) -> bool:
        """Whether a ridge is likely to be solved sooner without one than one can be formed."""
        is_plain = bool(self.penalty) and self.whitening.whitener is None
        return is_plain and self.hessian_cost > _DEAR

    @cached_property
    def may_be_infinite(self) -> bool:
        return self.family.safe_step is not None and not self.penalty

    @cached_property
    def mean_class_weight(self) -> float:
        """Standard errors are taken at weights of mean one, so that their scale changes no stop."""
        response = self.response
        return 1.0 if response.weighted is response.counted else response.moments[2] / self.design.n

    @property
    def is_mean_loss(self) -> bool:
        """Whether its value, less the penalty, is the mean loss of the rows as they count."""
        return self.is_sum_over_rows and self.response.weighted is self.response.counted

    def _usual_offset(self) -> float:
        if not self.blocks.has_offset:
            return 0.0
        if self.family.needs_positive_scores:
            return self.blocks.total(lambda block: float(block.offset.min()), min)
        return self.blocks.total(lambda b: float(b.weights @ b.offset)) / self.response.moments[2]
