"""A fit's tables as DataFrames, with the columns of the workflow's files."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from logitlab.errors import InputError
from logitlab.inference.coefficient import Coefficient
from logitlab.inference.wald import Inference


def frame_of(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Indexed by term, and first by class where there are several."""
    frame = pd.DataFrame(rows).rename(columns={"label": "class"})
    if frame.empty:
        return frame
    if frame["class"].any():
        return frame.set_index(["class", "term"])
    return frame.drop(columns="class").set_index("term")


def covariance_frame(inferences: list[Inference], rows: list[Coefficient]) -> pd.DataFrame:
    """Of the coefficients that have a standard error."""
    if len(inferences) != 1:
        raise InputError("Only a model that is one problem has a covariance. Use 'kind: softmax'.")
    covariance, known = inferences[0].covariance, [x for x in rows if x.place and x.errors]
    if not (covariance and known):
        note = next((x.note for x in rows if x.place), "")
        raise InputError(f"This fit has no covariance: {note or 'no estimate is finite'}.")
    root = np.array([row.sign * covariance.root[row.place] for row in known])
    index = frame_of(row.cells(None) for row in known).index
    return pd.DataFrame(root @ root.T, index, index)
