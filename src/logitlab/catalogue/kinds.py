"""The values of `kind`."""

from dataclasses import dataclass

from logitlab.catalogue.listing import Listing
from logitlab.catalogue.solvers import BY_ROW


@dataclass(frozen=True)
class KindListing(Listing):
    keys: tuple[str, ...]  # those that it takes; with `base` or `solver`, also theirs
    family: str | None = None  # if it has one of FAMILIES and no choice
    task: str | None = None  # by default its family's
    has_probabilities: bool = True  # wherever it has labels
    takes_offset: bool = True
    is_sum_over_rows: bool = True  # its objective is
    takes_row_updates: bool = True
    runs_on_spark: bool = True
    has_robust_errors: bool = True
    is_ordinal: bool = False  # its labels, two or more, have an order, and cuts for an intercept


RIDGE = ("l2", "weka_ridge")
INFERENCE = ("errors", "effects", "crude")
REGULAR = ("solver", "class_weight", "l1", "l1_ratio", *RIDGE, "unpenalised", *INFERENCE, "against")

KINDS = {
    "logistic": KindListing("kinds.base:Kind", REGULAR, "binomial"),
    "perceptron": KindListing(
        "kinds.perceptron:Perceptron",
        (*BY_ROW, "pocket"),
        task="binary",
        has_probabilities=False,
        runs_on_spark=False,
    ),
    "one_vs_rest": KindListing(
        "kinds.one_vs_rest:OneVsRest", ("base",), task="multiclass", takes_offset=False
    ),
    "softmax": KindListing(
        "kinds.softmax:Softmax",
        (*REGULAR, "reference_class"),
        task="multiclass",
        takes_offset=False,
    ),
    "ordinal": KindListing(
        "kinds.ordinal.kind:Ordinal",
        REGULAR,
        task="multiclass",
        takes_row_updates=False,
        runs_on_spark=False,
        is_ordinal=True,
    ),
    "firth": KindListing(
        "kinds.firth.kind:Firth",
        ("solver", "class_weight", *INFERENCE),
        "binomial",
        is_sum_over_rows=False,
        runs_on_spark=False,
        has_robust_errors=False,
    ),
    "linear": KindListing("kinds.base:Kind", REGULAR, "gaussian"),
    "local": KindListing(
        "kinds.local:Local", ("tau", *RIDGE), "gaussian", takes_offset=False, runs_on_spark=False
    ),
    "glm": KindListing("kinds.base:glm", (*REGULAR, "family", "link")),
}
