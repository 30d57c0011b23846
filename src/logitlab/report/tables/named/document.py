"""From the keys of a named table to what is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from logitlab.catalogue.tables import TABLES
from logitlab.config.experiment import Experiment
from logitlab.config.maths import marked
from logitlab.config.tables import NamedTable
from logitlab.errors import InputError
from logitlab.report.store.study import Study
from logitlab.report.tables.named.grid import grid_of
from logitlab.report.tables.named.pivot import Pivot
from logitlab.report.tables.named.readings import Sources
from logitlab.report.tables.names import Names
from logitlab.report.tables.rounding import blocks_of
from logitlab.report.tables.typeset.block import Block, Document


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"tables.{name}: {error}") from None


def check_names(experiment: Experiment) -> None:
    """Of the columns and keys of its named tables, before anything is fitted."""
    for name, spec in experiment.tables.items():
        if not (spec.source and TABLES[spec.source].is_finished):
            with _about(name):
                Sources([], spec).check_names(experiment.swept_keys)


def document_of(name: str, spec: NamedTable, studies: list[Study]) -> Document:
    with _about(name):
        blocks = _blocks(spec, studies)
    if spec.caption:
        own = [f": {block.title}" * (len(blocks) > 1) for block in blocks]
        blocks = [
            replace(x, title=marked(spec.caption) + y) for x, y in zip(blocks, own, strict=True)
        ]
    if spec.note is not True:
        blocks = [replace(block, note=marked(spec.note or "")) for block in blocks]
    return Document(name, blocks, spec.width, may_shrink=True)


def _blocks(spec: NamedTable, studies: list[Study]) -> list[Block]:
    names, source = Names(studies), spec.source or ""
    if spec.cells:
        return [Pivot(grid_of(spec, Sources(studies, spec).readings()), names).block()]
    if TABLES[source].is_finished:
        return blocks_of(TABLES[source].load()(_chosen(studies, spec)), names, ())
    sources = Sources(studies, spec)
    sources.check([source], kept := sources.kept(source))
    table = replace(sources.tables[source], rounded_rows=[reading.row for reading in kept])
    return blocks_of(table, names, TABLES[source].key)


def _chosen(studies: list[Study], spec: NamedTable) -> list[Study]:
    """With only the datasets and models under `where`, in its order."""
    chosen, models = [], spec.where.get("model")
    by_name = {study.dataset: study for study in studies}
    for study in map(by_name.__getitem__, spec.where.get("dataset", by_name)):
        fits = [
            replace(fit, place=place)
            for place, model in enumerate(models or ())
            for fit in study.fits
            if fit.model == model
        ]
        chosen += [replace(study, fits=fits)] * bool(fits) if models else [study]
    return chosen
