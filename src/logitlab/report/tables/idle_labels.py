"""Display names of columns and levels that name nothing. Only the data can tell."""

import re
from collections.abc import Iterator

from logitlab.catalogue.metrics import METRICS
from logitlab.config.settings import Settings
from logitlab.errors import listing
from logitlab.report.store.result import Result
from logitlab.report.store.study import Study
from logitlab.spelling import slips_for


def idle_label_notes(studies: list[Study]) -> list[str]:
    """No error: a column may have been dropped, and one list of labels may serve many configs."""
    labels = studies[0].labels
    if not (labels.columns or labels.levels or labels.names):
        return []
    fits = {x.first.about.train: x.first for study in studies for x in study.variants}.values()
    levels: dict[str, list[str]] = {}
    for column, own in (pair for fit in fits for pair in _columns(fit)):
        levels[column] = [*dict.fromkeys([*levels.get(column, ()), *own])]
    swept = (key for study in studies for variant in study.variants for key in variant.swept)
    known = {*levels, *swept, *Settings.model_fields}
    terms = "\n".join({term for fit in fits for term in fit.about.terms})

    idle = {
        name: slips_for(name, levels)
        for name in (*labels.columns, *labels.levels)
        if name not in known and not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", terms)
    }
    # A level may be absent from these rows, and a bare key may be any word of ours. So of those,
    # only a misspelling of something that lacks a label is worth a word.
    for column, given in labels.levels.items():
        bare = [x for x in levels.get(column, ()) if labels.level(column, x) == x]
        unseen = (x for x in given if x not in levels.get(column, ()))
        idle |= {x: meant for x in unseen if (meant := slips_for(x, bare))}
    known |= {x for study in studies for fit in study.fits for x in (fit.dataset, fit.model)}
    known |= {*METRICS, *(x for own in levels.values() for x in own)}
    bare = [x for x in levels if labels.column(x) == x]
    idle |= {x: meant for x in labels.names if x not in known and (meant := slips_for(x, bare))}

    shown = (f"'{x}'" + (f" (is it '{meant[0]}'?)" if meant else "") for x, meant in idle.items())
    return [f"These labels name nothing that a model uses: {listing(shown)}."] * bool(idle)


def _columns(fit: Result) -> Iterator[tuple[str, list[str]]]:
    """Each with its levels."""
    contract, offsets = fit.split.encoder.contract, (x.rule.name for x in fit.split.offsets)
    yield fit.about.target, fit.about.classes
    yield from ((name, []) for name in (*contract.names, *offsets, fit.split.cluster) if name)
    yield from ((rule.name, [*rule.levels]) for rule in contract.factors)
