"""A dataset's part of the page: what it holds, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass

from logitlab.errors import listing
from logitlab.report.answer import Answer, answer
from logitlab.report.choices import in_sentence
from logitlab.report.page import estimates, facts, papers, scores, solvers
from logitlab.report.page.chosen import chosen
from logitlab.report.page.facts import Note
from logitlab.report.page.figure import Figure
from logitlab.report.page.table import Table
from logitlab.report.store.standing import standings_of
from logitlab.report.store.study import Study
from logitlab.report.wording import rows_of

Item = Answer | Table | Figure | Note | str

# A figure that is not listed goes with the scores.
_TOPICS = {
    "forest": ("forest",),
    "fits": ("fitted_curves", "far_point", "sigmoid", "boundaries", "one_vs_rest"),
    "estimates": ("response",),
    "sweep": ("learning_curve", "sweep", "heat_map", "selection", "l1_path", "l2_path"),
    "solvers": (
        *("convergence", "learning_rates", "update_counts", "mistakes", "perceptron_steps"),
        *("perceptron_update", "descent_paths", "sgd_path", "lms", "newton_steps", "agreement"),
    ),
}


@dataclass(frozen=True)
class Part:
    title: str
    items: list[Item]


@dataclass(frozen=True)
class Chapter:
    dataset: str
    name: str
    question: str
    answer: Answer
    parts: list[Part]


def chapter(study: Study, figures: list[Figure]) -> Chapter:
    """The answer and what qualifies it come first, and the solvers last unless they compete."""

    def drawn(topic: str | None) -> list[Figure]:
        listed = {name for names in _TOPICS.values() for name in names}
        if topic is None:
            return [figure for figure in figures if figure.name not in listed]
        return [figure for name in _TOPICS[topic] for figure in figures if figure.name == name]

    standings, races = standings_of(study), solvers.races(study)
    models = papers.finished(study, "models", None if standings else False)
    finished = [models, *drawn("forest"), estimates.comparisons(study)]
    scored = _part("Scores", *scores.all_metrics(study), scores.by_class(study), *drawn(None))
    swept = _part("Sweep", *chosen(study), *drawn("sweep"))
    details = [
        *drawn("estimates"),
        *estimates.effects_and_tests(study),
        *estimates.kept(study),
        *estimates.coefficients(study),
        estimates.likelihoods(study),
    ]
    descriptive = papers.finished(study, "descriptive", True if standings else None)
    data = _part("Data", facts.accounting(study), descriptive)
    if standings:
        answers = list(map(answer, standings))
        pairs = zip(answers, map(scores.ranking, standings), strict=True)
        lead: list[Item | None] = [item for pair in pairs for item in pair]
        rest = [swept, scored, _part("Estimates", *finished, *drawn("fits"), *details), data]
    else:
        answers = [_without_test_rows(study)]
        lead = [*answers, *finished, *drawn("fits")]
        rest = [_part("Estimates", *details), data, swept, scored]
    racing = [variant for race in races for variant in race]
    costs = [solvers.costs(study, racing), *drawn("solvers")]
    parts = [
        _part("Answer", *lead, *facts.choices(study)),
        _part("Notes", *facts.notes(study)),
        *([_part("Solvers", solvers.outcome(races[0]), *costs)] if races else []),
        *rest,
        *([] if races else [_part("Checks", *costs)]),
    ]
    parts = [part for part in parts if part.items]
    return Chapter(study.dataset, study.name, facts.question(study), answers[0], parts)


def _without_test_rows(study: Study) -> Answer:
    rows = {rows_of(variant.first) for variant in study.variants}
    fitted = f"Fitted to {rows.pop() if len(rows) == 1 else 'the rows that each model can use'}."
    said = [*_associations(study), f"{fitted} Without test rows, no model is ranked."]
    sound = [variant.is_sound for variant in study.variants]
    said += [facts.passed(study.fits)] * (not all(sound))
    call = "Estimates" if any(v.has_estimates for v in study.variants) else "Training rows only"
    return Answer(call if any(sound) else "No sound model", said[0], said[1:], not any(sound))


def _associations(study: Study) -> Iterator[str]:
    """Of the sound model with the most terms, as the table has it."""
    shown = [variant for variant in study.for_handing_in()[0] if variant.is_sound]
    if not (variant := max(shown, key=lambda v: len(v.first.tests()), default=None)):
        return
    if tests := [test for test in variant.first.tests() if test.p_value >= 0 and not test.label]:
        clear = [study.labels.term(test.term) for test in tests if test.p_value < 0.05]
        which = f"p < 0.05 for {listing(clear)}" if clear else "no term has p < 0.05"
        share = f" ({len(clear):,} of {len(tests):,} tested)" * (len(tests) > 1)
        yield f"In the model {in_sentence(variant)}, {which}{share}."


def _part(title: str, *items: Item | None) -> Part:
    return Part(title, [item for item in items if item])
