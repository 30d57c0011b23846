"""What row weights mean: counts of repeated rows, or sampling weights, which have no scale."""

from logitlab.arrays import Array
from logitlab.config.dataset import WeightType
from logitlab.errors import Finding, InputError

_VAST = 20  # observations to a row


def weight_type_of(weights: Array | None, declared: WeightType | None) -> WeightType | None:
    if weights is None:
        if declared:
            raise InputError("weight_type: this key has no effect, as the rows have no weights.")
        return None
    return declared or ("sampling" if (weights % 1).any() else "frequency")


def weight_findings(weights: Array | None, declared: WeightType | None, y: Array) -> list[Finding]:
    """Survey weights are often rounded, and then pass for counts. A proportion's are its trials."""
    if weights is None or declared or weights.mean() < _VAST or (weights % 1).any():
        return []
    if y.min() >= 0 and y.max() <= 1 and (y % 1).any():
        return []
    message = (
        f"The weights are whole numbers, so {len(weights):,} rows count as {weights.sum():,.0f} "
        "observations. If they are survey weights, that makes the errors far too small: set "
        "'weight_type' to sampling. If they are counts, set it to frequency."
    )
    return [Finding("large_weights", [], message)]


def scaled(weights: Array | None, weight_type: WeightType | None) -> Array | None:
    """The weights of one part, so that they add up to its n."""
    return (
        weights / weights.mean() if weights is not None and weight_type == "sampling" else weights
    )


def check_total(total: float, weight_type: WeightType | None) -> None:
    """A standard deviation divides by n − 1, so frequencies must count two rows at least."""
    if weight_type == "frequency" and total < 2:
        raise InputError(
            f"The frequency weights count only {total:.3g} training rows in all. "
            "If they are shares and not counts, set 'weight_type' to sampling."
        )
