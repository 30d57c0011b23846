"""The metrics, in the order of their columns."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from logitlab.catalogue.listing import Listing

Target = Literal["labels", "amounts"]
View = Literal["rounded", "page", "digest"]  # the .md and .tex tables, report.html, summary.txt

TARGETS: tuple[Target, ...] = ("labels", "amounts")


@dataclass(frozen=True)
class MetricListing(Listing):
    """Its place holds a `scoring.metric.Metric`."""

    target: Target
    lower_is_better: bool = False
    needs_probabilities: bool = False
    decimals: int | None = 3  # when rounded; None gives four significant digits
    views: tuple[View, ...] = ("rounded", "page", "digest")  # the CSV files have every metric
    is_sum: bool = False  # it grows with the rows, so folds are compared per row
    is_of_family: bool = False  # each family and α has its own, so only like models compare
    ideal: float | None = None  # if it is best at this value, and not at an end; it ranks nothing

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return 1 if self.lower_is_better else -1

    def badness(self, value: float) -> float:
        """Lower is better."""
        return self.sign * value if self.ideal is None else abs(value - self.ideal)


# A loss in the target's own units.
_error = partial(MetricListing, target="amounts", lower_is_better=True, decimals=None)

METRICS: dict[str, MetricListing] = {
    "accuracy": MetricListing("scoring.metrics.rates:accuracy", "labels"),
    "precision": MetricListing("scoring.metrics.rates:precision", "labels"),
    "recall": MetricListing("scoring.metrics.rates:recall", "labels"),
    "f1": MetricListing("scoring.metrics.rates:f1", "labels"),
    "auc": MetricListing("scoring.metrics.auc:auc", "labels"),
    "log_loss": MetricListing(
        "scoring.metrics.log_loss:log_loss",
        "labels",
        lower_is_better=True,
        needs_probabilities=True,
        views=("rounded", "page"),
    ),
    "specificity": MetricListing("scoring.metrics.rates:specificity", "labels", views=("page",)),
    "brier": MetricListing(
        "scoring.metrics.brier:brier",
        "labels",
        lower_is_better=True,
        needs_probabilities=True,
        views=("page",),
    ),
    "calibration_slope": MetricListing(
        "scoring.metrics.calibration_slope:calibration_slope",
        "labels",
        needs_probabilities=True,
        decimals=2,
        views=("page",),
        ideal=1,
    ),
    "error_rate": MetricListing(
        "scoring.metrics.error_rate:error_rate", "labels", lower_is_better=True, views=()
    ),
    "mse": _error("scoring.metrics.squared:mse", views=()),
    "rmse": _error("scoring.metrics.squared:rmse"),
    "mae": _error("scoring.metrics.mae:mae"),
    "r2": MetricListing("scoring.metrics.squared:r2", "amounts"),
    "deviance": _error(
        "scoring.metrics.deviance:deviance", views=("rounded",), is_sum=True, is_of_family=True
    ),
}


def metrics_for(target: Target, has_probabilities: bool = True) -> list[str]:
    """Those that a model can be scored by."""
    return [
        name
        for name, listing in METRICS.items()
        if listing.target == target and (has_probabilities or not listing.needs_probabilities)
    ]


def metrics_in(view: View, target: Target) -> list[str]:
    return [name for name in metrics_for(target) if view in METRICS[name].views]


def headline_metric(target: Target, has_two_labels: bool = False) -> str:
    """What ranks models by default. Of two labels one may be rare, which accuracy would ignore."""
    return "rmse" if target == "amounts" else "auc" if has_two_labels else "accuracy"
