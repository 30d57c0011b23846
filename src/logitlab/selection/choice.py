"""From each point's scores in the folds to the point that is kept. It needs no rows."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from logitlab.catalogue.metrics import METRICS
from logitlab.config.grid import PENALTIES, GridPoint, path_key, paths_in
from logitlab.config.sweep import Scope
from logitlab.data.splits import INNER_FOLDS
from logitlab.errors import Finding, InputError, listing
from logitlab.models.selection import FoldScore, Selection, Trial

_NATURAL_ENDS = {"l1_ratio": 1, "batch_size": 1}  # as zero is, for any key


def scores_by_point(
    points: Sequence[GridPoint], score: Callable[[int, list[GridPoint]], list[FoldScore]]
) -> list[list[FoldScore]]:
    """By point and fold, from `score` of a fold and a path."""
    scores: list[list[FoldScore]] = [[] for _ in points]
    for fold, path in product(range(INNER_FOLDS), paths_in(points)):
        for k, found in zip(path, score(fold, [points[k] for k in path]), strict=True):
            scores[k].append(found)
    return scores


def choose(
    points: Sequence[GridPoint],
    scores: Sequence[Sequence[FoldScore]],
    scope: Scope,
    is_ordered: bool = False,
) -> Selection:
    """`scores` are by point, then by fold. Of folds in time, the first has no past."""
    metric, trials, key = scope.select, _trials(points, scores), path_key(points)
    assert metric
    if not (scored := [k for k, trial in enumerate(trials) if not math.isnan(trial.mean)]):
        if all(trial.unconverged for trial in trials):
            raise InputError("select: every point diverged. Lower 'learning_rate'.")
        raise InputError(f"select: the training rows are too few to cross-validate {metric}.")
    sign = METRICS[metric].sign
    is_unfinished = list(map(_is_unfinished, points, trials, strict=True))
    # Among equals, the first in the list.
    chosen = best = min(scored, key=lambda k: (is_unfinished[k], sign * trials[k].mean))
    if scope.select_rule == "one_se" and key and key in trials[best].swept:
        limit = sign * trials[best].mean + trials[best].standard_error
        near = [k for k in _line(trials, best, key) if sign * trials[k].mean <= limit]
        near = [k for k in near if is_unfinished[k] <= is_unfinished[best]]
        chosen = max(near, key=lambda k: float(trials[k].swept[key] or 0), default=best)
    unfinished = [trial.params for trial, is_so in zip(trials, is_unfinished, strict=True) if is_so]
    messages = [
        *_of_unfinished(
            unfinished, is_unfinished[best], any(x.settings.learning_rate for x in points)
        ),
        *_of_edges(points, trials, best, chosen),
    ]
    if (folds := len(trials[best].values)) < INNER_FOLDS - is_ordered:
        messages.append(
            f"Only {folds} of {INNER_FOLDS} inner folds could be scored, as the others lack rows "
            "or a label. The choice is the less sure for it."
        )
    findings = [Finding("selection", [], message) for message in messages]
    return Selection(metric, scope.select_rule, trials, best, chosen, findings)


def usual_choice(points: Sequence[GridPoint], selections: Sequence[Selection]) -> Selection:
    """One that chose what most did. Without such a majority, the middle one along the penalty."""
    ((commonest, times),) = Counter(x.chosen for x in selections).most_common(1)
    among = [x for x in selections if x.chosen == commonest or 2 * times <= len(selections)]
    key = path_key(points) or ""
    among.sort(key=lambda x: (float(x.trials[x.chosen].swept.get(key) or 0), x.chosen))
    return among[(len(among) - 1) // 2]


def _trials(points: Sequence[GridPoint], scores: Sequence[Sequence[FoldScore]]) -> list[Trial]:
    # A fold may define the metric for no point.
    is_used = [any(math.isfinite(x.value) for x in fold) for fold in zip(*scores, strict=True)]
    trials = []
    for point, folds in zip(points, scores, strict=True):
        used = [score for score, is_so in zip(folds, is_used, strict=True) if is_so]
        point, unconverged = point.at(folds[0].swept), sum(x.is_unconverged for x in folds)
        nonzero = statistics.fmean(x.nonzero for x in used) if used else math.nan
        trials.append(
            Trial(point.params, point.swept, [x.value for x in used], unconverged, nonzero)
        )
    return trials


def _is_unfinished(point: GridPoint, trial: Trial) -> bool:
    """Whether it was scored short of where it was meant to stop.

    With `tol: 0` that is after `max_iter`, and a kind without a solver need not stop by itself.
    """
    settings = point.settings
    return trial.unconverged > 0 and settings.tol != 0 and settings.solver_listing is not None


def _line(trials: list[Trial], through: int, key: str) -> list[int]:
    """The positions of the trials that differ from one of them in this key alone."""
    rest = trials[through].swept | {key: None}
    return [k for k, x in enumerate(trials) if key in x.swept and x.swept | {key: None} == rest]


def _of_unfinished(unfinished: list[str], is_best_too: bool, has_rates: bool) -> Iterator[str]:
    if unfinished:
        what = (
            "No point converged in all inner folds, so select chose by where the solver stopped."
            if is_best_too
            else f"select passed over {listing(unfinished)}: some inner fits did not converge."
        )
        first = "Lower a learning_rate that is too high; else raise" if has_rates else "Raise"
        yield f"{what} {first} max_iter or add a penalty; to stop early on purpose, set 'tol: 0'."


def _of_edges(
    points: Sequence[GridPoint], trials: list[Trial], best: int, chosen: int
) -> Iterator[str]:
    for key in trials[best].swept:
        along = [trials[k].swept[key] for k in _line(trials, best, key)]
        values = [x for x in along if isinstance(x, int | float) and not isinstance(x, bool)]
        if len(values) < max(len(along), 2 if key in PENALTIES else 3):
            continue
        for k in dict.fromkeys((chosen, best)):
            value, what = trials[k].swept[key], "The choice" if k == chosen else "The best score"
            if value not in (min(values), max(values)) or value in (0, _NATURAL_ENDS.get(key)):
                continue
            is_largest, is_auto = value == max(values), key in points[k].rungs
            advice = _advice(trials, k, is_largest, is_auto, k == best)
            end = "largest" if is_largest else "smallest"
            yield f"{what} lies at the grid's edge, at its {end} {key}. {advice}"


def _advice(trials: list[Trial], k: int, is_largest: bool, is_auto: bool, is_best: bool) -> str:
    if all(trial.nonzero == 0 for trial in trials):
        return "No point leaves a slope: list smaller values, or use auto."
    if is_largest and (is_auto or trials[k].nonzero == 0):
        if is_best or trials[k].nonzero < 1:
            return "It leaves nearly no slope, so the penalised terms predict little."
        return (
            "It shrinks the slopes nearly to zero, which this metric hardly sees. Select by a loss."
        )
    if is_auto:
        return "A weaker penalty, or none, may do better: try a list of values in place of auto."
    return f"A {'larger' if is_largest else 'smaller'} one may do better: list more values."
