"""The model of a recorded fit. Its terms and encoder are the split's, so no record repeats them."""

from logitlab.data.store import Split
from logitlab.kinds.local import Neighbourhood
from logitlab.models.model import Model
from logitlab.records.fit import FitRecord


def model_of(record: FitRecord, split: Split) -> Model:
    learnt = record.parameters
    local = Neighbourhood(**vars(learnt.neighbourhood)) if learnt.neighbourhood else None
    anchor, theta = learnt.anchor, learnt.theta
    return Model(record.settings, split.terms, record.classes, anchor, theta, split.encoder, local)
