"""The page's table of what `select` chose."""

from collections.abc import Iterator

from logitlab.errors import listing
from logitlab.grouping import grouped
from logitlab.report.choices import choice_of
from logitlab.report.page.scores import with_spread
from logitlab.report.page.table import Cells, Table, table
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.report.store.variant import Variant, by_model


def chosen(study: Study) -> Iterator[Table | None]:
    """For each model with `select`, a row for each choice that it made on any split."""
    selected = (variant for variant in study.variants if variant.first.listed.selection)
    for model, variants in by_model(selected).items():
        rows = [
            _choice_row(study, variant, fits)
            for variant in variants
            for fits in sorted(grouped(variant.fits, choice_of).values(), key=len, reverse=True)
        ]
        has_means = len(rows) < sum(len(variant.fits) for variant in variants)
        note = "Scores are means ± SD over the splits that made the choice." * has_means
        title = f"What select chose for {study.labels.model(model)}"
        yield table(title, "selection", rows, note, is_folded=False)


def _choice_row(study: Study, variant: Variant, fits: list[Result]) -> Cells:
    selections = [fit.listed.selection for fit in fits if fit.listed.selection]
    trials, by = [x.trials[x.chosen] for x in selections], selections[0].metric
    metric, word = study.metric([variant]), study.labels.word
    settings = [study.labels.setting(key, variant.text(key)) for key in variant.swept]
    is_repeated = len(variant.fits) > 1
    return {
        "Choice": ", ".join([*settings, choice_of(fits[0]) or "its only setting"]),
        "Times": f"{len(fits):,} of {len(variant.fits):,}" * is_repeated,
        "On": listing(map(_split_name, fits), 4) * (len(fits) < len(variant.fits)),
        f"Cross-validated {word(by)}": with_spread((trial.mean for trial in trials), by),
        f"{'Test' if variant.part == 'test' else 'Training'} {word(metric)}": with_spread(
            (fit.judged.of(metric).value for fit in fits), metric
        ),
    }


def _split_name(fit: Result) -> str:
    listed = fit.listed
    return f"seed {listed.seed}" + f" fold {listed.fold}" * (listed.fold is not None)
