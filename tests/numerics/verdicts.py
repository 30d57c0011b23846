"""The verdict on a fit made in Python, as the workflow would give it."""

import json

from logitlab.kinds.training import Training
from logitlab.models.terms import coefficient_rows
from logitlab.pipeline.recording import piece_record
from logitlab.verify.judge import judge


def verdict_of(fit):
    (piece,) = fit.pieces
    training = Training(piece.objective.design.blocks, fit.model.terms, fit.classes)
    record = piece_record(piece, coefficient_rows(fit)[0], training)
    record = json.loads(json.dumps(record, default=lambda array: array.tolist()))
    return judge(training, fit.model, [record])[0].verdict
