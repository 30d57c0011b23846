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
    headline: str = ""  # its name in a sentence, if models of its target are ranked by it

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return 1 if self.lower_is_better else -1


# A loss in the target's own units.
_error = partial(MetricListing, target="amounts", lower_is_better=True, decimals=None)

METRICS: dict[str, MetricListing] = {
    "accuracy": MetricListing("scoring.metrics.rates:accuracy", "labels", headline="accuracy"),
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
    "mse": _error("scoring.metrics.squared:mse", views=()),
    "rmse": _error("scoring.metrics.squared:rmse", headline="RMSE"),
    "mae": _error("scoring.metrics.mae:mae"),
    "r2": MetricListing("scoring.metrics.squared:r2", "amounts"),
    "deviance": _error("scoring.metrics.deviance:deviance", views=("rounded",), is_sum=True),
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


def headline_metric(target: Target) -> str:
    return next(name for name in metrics_for(target) if METRICS[name].headline)
