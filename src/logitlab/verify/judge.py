"""From a recorded fit to its verdict."""

import math
import warnings
from typing import Any

import numpy as np

from logitlab.arrays import Array, Matrix
from logitlab.core.blocks import Block, Blocks, LocalBlocks, against_rest, serial_blas
from logitlab.kinds.base import objective_for
from logitlab.kinds.firth.profile import LOWER_PEAK
from logitlab.kinds.training import Training
from logitlab.models.fit import FINISHED
from logitlab.models.model import Model, in_original_units
from logitlab.verify.firth import highest_start
from logitlab.verify.likelihood import Columns, Likelihood
from logitlab.verify.local import local_distance
from logitlab.verify.newton_step import NoAnswer
from logitlab.verify.reference import Reference, independent_reference, reference_near
from logitlab.verify.verdict import CLOSE, VERIFIED, Verdict, by_distance, of_perceptron

Recorded = dict[str, Any]  # a piece of a fit, as steps/records.py wrote it


def judge(training: Training, model: Model, pieces: list[Recorded]) -> list[Verdict]:
    """A verdict for each piece."""
    with serial_blas(), warnings.catch_warnings(action="ignore"):  # statsmodels' own are no guide
        thetas = np.split(model.theta, len(pieces))
        return [_judge_piece(training, model, k, thetas[k], p) for k, p in enumerate(pieces)]


def judge_local(training: Training, model: Model, queries: Matrix) -> Verdict:
    assert isinstance(training.blocks, LocalBlocks)
    with serial_blas(), warnings.catch_warnings(action="ignore"):
        scale = _columns(training, model).scale ** model.settings.standardize
        try:
            distance = local_distance(model, training.blocks, queries, scale)
        except (NoAnswer, np.linalg.LinAlgError) as error:
            return _unchecked(error)
    return Verdict(*by_distance(distance, "solved", model.settings), "statsmodels WLS", distance)


def _judge_piece(
    training: Training, model: Model, k: int, theta: Array, piece: Recorded
) -> Verdict:
    settings, columns, blocks = model.settings, _columns(training, model), training.blocks
    if settings.kind == "one_vs_rest":
        blocks = against_rest(blocks, k)
    if settings.is_perceptron:
        return of_perceptron(_mistakes(columns, blocks, theta), piece["separable"])
    if not piece["exists"]:
        verdict = "unchecked" if piece["exists"] is None else "no_estimate"
        return Verdict(verdict, " ".join(piece["causes"]))

    ridge = np.zeros(theta.shape[1])
    if l2 := settings.penalty(columns.n):
        ridge[1:] = columns.n * l2 * (columns.scale**2 if settings.standardize else 1)
    masks = np.array(piece["columns"]), np.array(piece["moving"])
    likelihood = Likelihood(
        columns, blocks, settings.loss_name, *masks, ridge, settings.kind == "firth"
    )
    key = settings.loss_name, likelihood.free.tobytes(), settings.kind, k, bool(l2)
    # Our own objective gives the start and scores the optimum; it has no say in where that is.
    is_finished = piece["stop_reason"] in FINISHED

    def objective() -> Any:
        return objective_for(training, settings).on(blocks)

    try:
        reference = training.shared(key, lambda: independent_reference(likelihood))
        start = theta if reference or is_finished else objective().start()
        start = highest_start(likelihood, theta, is_finished) if likelihood.is_firth else start
        reference = reference or reference_near(likelihood, theta, start)
    except (NoAnswer, np.linalg.LinAlgError) as error:
        return _unchecked(error)
    trace, distance = piece["trace"], reference.distance(theta)
    optimum = trace["objective"][-1] - distance**2 / (2 * reference.precision)
    if not (reference.errors is None and distance <= VERIFIED):  # else the quadratic model is exact
        optimum = objective().at(reference.theta).value
    outcome = by_distance(distance, piece["stop_reason"], settings)
    if distance <= CLOSE and any(row.get("note") == LOWER_PEAK for row in piece["coefficients"]):
        outcome = "mismatch", "The profile found a higher peak. That is a bug: please report it."
    return Verdict(
        *outcome,
        reference.name,
        distance,
        _passes_to_close(reference, optimum, trace),
        optimum,
        in_original_units(reference.theta, model.anchor).tolist(),
    )


def _columns(training: Training, model: Model) -> Columns:
    key = "reference columns", model.settings.intercept
    return training.shared(key, lambda: Columns(training.blocks, model.anchor))


def _unchecked(error: Exception) -> Verdict:
    return Verdict("unchecked", f"statsmodels could not find the optimum: {error}.")


def _mistakes(columns: Columns, blocks: Blocks, theta: Array) -> float:
    def of_block(block: Block) -> float:
        margins = (2 * block.y - 1) * columns.scores(block, theta)[:, 0]
        return float(block.weights @ (margins <= 0))

    return blocks.total(of_block)


def _passes_to_close(reference: Reference, optimum: float, trace: Recorded) -> float:
    if trace["path"] and reference.errors is not None:
        distances = [reference.distance(np.array(theta)) for theta in trace["path"]]
    else:  # the gap is half the squared length of the way that is left
        gaps = np.maximum(np.array(trace["objective"]) - optimum, 0)
        distances = list(np.sqrt(2 * gaps * reference.precision))
    return next(
        (p for p, d in zip(trace["passes"], distances, strict=True) if d <= CLOSE), math.nan
    )
