"""The model of a recorded fit. Its terms and encoder are the split's, so no record repeats them."""

from logitlab.data.store import Split
from logitlab.models.model import Model
from logitlab.records.fit import FitRecord


def model_of(record: FitRecord, split: Split) -> Model:
    learnt = record.classes, record.parameters
    return Model(record.settings, split.terms, *learnt, split.encoder, split.offsets)
