"""A dataset's answer in sentences: the best sound model, against the baseline and its rivals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from logitlab.catalogue.metrics import METRICS
from logitlab.errors import counted, listing
from logitlab.report.choices import in_sentence
from logitlab.report.store.standing import FEWEST_OF_A_LABEL, Gap, Standing
from logitlab.report.store.variant import Variant, by_model
from logitlab.report.text import in_print, rounded


@dataclass(frozen=True)
class Answer:
    call: str  # in a few words
    headline: str
    details: list[str]
    is_doubtful: bool = False


def answer(standing: Standing) -> Answer:
    call, is_doubtful = _call(standing)
    details = [*_of_baseline(standing), *_of_rivals(standing), *_cautions(standing)]
    return Answer(call, _headline(standing), details, is_doubtful)


def _headline(standing: Standing) -> str:
    best, metric = standing.best, standing.metric
    name, word = in_sentence(best), standing.study.labels.word(metric)
    score = f"{word} {score_text(best.mean(metric), metric)}{_uncertainty(best, metric)}"
    if math.isfinite(baseline := best.baseline(metric)):
        score += f", against {score_text(baseline, metric)} for the baseline"
    if not best.is_sound:
        return f"{name} did not pass the check. It has test {score}."
    ties_with_all = any(twin.is_sound for twin in standing.twins) and not standing.rivals
    if len(standing.ranked) == 1 or ties_with_all:
        return f"{name} has test {score}."
    among = " of the sound models" * any(not variant.is_sound for variant in standing.ranked)
    return f"{name} scores best{among}: test {score}."


def score_text(value: float, metric: str, like: float | None = None) -> str:
    """An amount has four digits, and its spread or interval the decimals of what it is `like`."""
    decimals, size = METRICS[metric].decimals, abs(value if like is None else like)
    if decimals is None and 1e-3 <= size < 1e6:
        decimals = max(0, 3 - math.floor(math.log10(size)))
    return rounded(value, decimals).replace("-", "−", int(value < 0))


def gap_texts(gap: Gap, decimals: int | None = None) -> tuple[str, str, str]:
    """Its mean and the ends of its interval; by default to two digits of the margin."""
    size = gap.margin if gap.is_known and gap.margin > 0 else abs(gap.mean)
    size = max(size, abs(gap.mean) / 1000, abs(gap.scale) * 1e-4) if math.isfinite(size) else 0
    decimals = decimals or (max(0, 1 - math.floor(math.log10(size))) if size else 0)
    mean, low, high = (in_print(gap.mean + x, decimals) for x in (0, -gap.margin, gap.margin))
    return mean, low, high


def _amount(gap: Gap) -> str:
    """Without its sign."""
    mean, low, high = gap_texts(Gap(abs(gap.mean), gap.margin, gap.scale))
    return f"{mean} (95% interval {low} to {high})"


def _uncertainty(variant: Variant, metric: str) -> str:
    if len(variant.fits) > 1 and math.isfinite(sd := variant.mean_and_sd(metric)[1]):
        over = variant.repeats(len(variant.values(metric)))
        return f" ± {score_text(sd, metric, variant.mean(metric))} (mean ± SD over {over})"
    score = variant.first.judged.of(metric)
    if not math.isfinite(score.low):
        return ""
    low, high = (score_text(end, metric, score.value) for end in (score.low, score.high))
    return f" (95% interval {low} to {high})"


def _call(standing: Standing) -> tuple[str, bool]:
    over, rivals = standing.over_baseline, standing.rivals
    if not standing.best.is_sound:
        return "No sound model", True
    if math.isfinite(over.mean) and not standing.is_gain(over.mean):
        return "No better than the baseline", True
    if over.is_known and not over.is_clear:
        return "No clear winner, not even over the baseline", True
    if not rivals:
        return "Beats the baseline" if over.is_clear else "One sound model", False
    is_ahead = all(standing.gaps[rival].is_clear for rival in rivals)
    return "Clear winner" if is_ahead else "No clear winner", False


def _of_baseline(standing: Standing) -> Iterator[str]:
    best, over = standing.best, standing.over_baseline
    guess = "shares of the labels" if best.target == "labels" else "mean"
    baseline = f"the baseline, which always predicts the training rows' {guess}"
    side = "better" if standing.is_gain(over.mean) else "worse"
    if over.is_clear and _uncertainty(best, standing.metric):
        yield f"It is clearly {side} than {baseline}."
    elif over.is_known and over.mean:
        doubt = " That may be chance." * (not over.is_clear)
        yield f"It is {side} by {_amount(over)} than {baseline}.{doubt}"
    elif math.isfinite(over.mean):
        yield f"It scores {side if over.mean else 'no better'} than {baseline}."


def _of_rivals(standing: Standing) -> Iterator[str]:
    gaps, rivals = standing.gaps, standing.rivals
    if twins := standing.twins:
        yield f"It is the same model as {_names(twins)}, by another route."
    if tied := [v for v in rivals if gaps[v].is_known and not gaps[v].is_clear]:
        whom = _names(tied) if len(tied) < 3 else f"{len(tied)} of the others below"
        yield f"Paired differences cannot tell it from {whom}."
    beaten = [v for v in rivals if gaps[v].is_clear]
    if beaten and beaten == rivals:
        yield f"It leads the runner-up, {_names(beaten[:1])}, by {_amount(gaps[beaten[0]])}."
    elif models := [grid[0] for grid in by_model(rivals).values() if grid[0] in beaten]:
        yield f"It is clearly ahead of {_names(models)}."
    unknown = [variant for variant in rivals if not gaps[variant].is_known]
    if others := [variant for variant in unknown if not standing.is_paired(variant)]:
        yield f"Other test rows were used for {_names(others)}, so no difference is paired."
    if unlike := [variant for variant in unknown if not standing.is_on_one_scale(variant)]:
        yield (
            "Each family and α has a scale of its own for this metric, so it cannot compare this "
            f"model with {_names(unlike)}. Rank by another."
        )
    if standing.is_too_rare:
        yield (
            f"Fewer than {FEWEST_OF_A_LABEL} test rows have the rarer label, too few to compare "
            "on. Use 'split: {folds: 5}' or a list of seeds."
        )
    elif {*unknown} - {*others, *unlike}:
        yield "This one split gives no interval for the differences. Use a list of seeds."


def _cautions(standing: Standing) -> Iterator[str]:
    best, metric, study = standing.best, standing.metric, standing.study
    doubtful = (v for v in standing.ranked[1:] if best.is_sound and not v.is_sound)
    if (other := next(doubtful, None)) and standing.is_gain(other.mean(metric) - best.mean(metric)):
        score = score_text(other.mean(metric), metric)
        if score != score_text(best.mean(metric), metric):
            yield f"{_names([other])} scores better, {score}, but did not pass the check."
    if study.positive and best.values("recall") and not any(best.values("recall")):
        yield (
            "At its threshold it finds none of the positive rows (recall 0). To classify with it, "
            "lower 'threshold' or set 'class_weight'."
        )
    grid = by_model(standing.ranked)[best.model]
    if len({variant.solution for variant in grid if variant.is_sound}) > 1:
        yield (
            f"The best of {counted(len(grid), 'setting')} flatters itself, since the test rows "
            "chose it."
        )


def _names(variants: list[Variant]) -> str:
    return listing(map(in_sentence, variants), 4)
