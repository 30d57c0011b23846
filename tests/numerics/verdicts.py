"""The verdict on a fit made in Python, as the workflow would give it."""

import json

from logitlab.checks.judge import judge
from logitlab.models.terms import coefficient_rows
from logitlab.models.training import Training
from logitlab.steps.records import piece_record


def verdict_of(fit):
    (piece,) = fit.pieces
    training = Training(piece.objective.design.blocks, fit.model.terms, fit.classes)
    record = piece_record(piece, coefficient_rows(fit)[0], training)
    record = json.loads(json.dumps(record, default=lambda array: array.tolist()))
    return judge(training, fit.model, [record])[0].verdict
