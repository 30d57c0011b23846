"""Fit one model entry's grid on every split of one dataset."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from logitlab import archives
from logitlab.config.grid import GridPoint, formulas_of, path_through, paths_in
from logitlab.config.own import ROOT_VARIABLE
from logitlab.config.settings import Settings
from logitlab.config.sweep import Rival, model_entry
from logitlab.data.about import POOL_FOLDER, About, Round, first_split, rounds_in
from logitlab.data.store import open_split
from logitlab.errors import InputError
from logitlab.files import digest
from logitlab.grouping import grouped
from logitlab.models.selection import Selection
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.cross_validation import select
from logitlab.pipeline.fingerprints import code_of, content_of
from logitlab.pipeline.model_files import MODELS, model_file
from logitlab.pipeline.solver_files import solver_files, solver_hashes
from logitlab.pipeline.wildcards import slug
from logitlab.records.entry import RECORDS, Entry, ListedFit
from logitlab.records.fit import FitRecord, PackedFit
from logitlab.records.saving import Saver
from logitlab.records.storage import unpacked
from logitlab.selection.choice import usual_choice
lazy from logitlab.pipeline.recording import recorded_path


@dataclass(frozen=True)
class _Job:
    """A path on one split. It is cached whole, so no number depends on what was cached before."""

    round: Round
    path: list[GridPoint]
    chosen: int | None = None  # the one point of the path that is kept, if `select` chose it
    selection: Selection | None = None
    params: str | None = None  # of a choice made on other rows, spelt as it is there
    more: str = ""  # a hash of what else it depends on

    @property
    def folder(self) -> Path:
        return self.round.folders[self.path[0].settings.design_formula]

    @property
    def about(self) -> About:
        return self.round.abouts[self.path[0].settings.design_formula]

    @cached_property
    def key(self) -> str:
        identities = [point.identity for point in self.path]
        rows = self.about.train, self.about.seed
        return digest([code_of("fit"), rows, identities, self.chosen, self.more])

    @property
    def kept(self) -> list[GridPoint]:
        return self.path if self.chosen is None else [self.path[self.chosen]]


class _Shelves(NamedTuple):
    """Where an entry's records and saved models go."""

    folder: Path
    put_record: archives.Put
    put_model: archives.Put
    has_seeds: bool  # several, so that a model's name holds its own


def run(
    splits: Path,
    cache: Path,
    fits: Path,
    dataset: str,
    model: str,
    keys: dict[str, Any],
    against: dict[str, Any] | None,
    root: Path = Path(),
) -> None:
    entry = model_entry(keys, ("models", model))
    first = About.of(first_split(splits))
    if not (points := entry.points_for(dataset, first.suited_task)):
        raise InputError(f"This model is not fitted on this {first.task} task, so has no files.")
    rounds = [
        x for x in rounds_in(splits, formulas_of(points)) if entry.scope.refit or not x.is_final
    ]
    for point in points:
        _require_labels(point.settings, rounds[0].about)

    rival = None if against is None else Rival(str(entry.scope.against), Settings(**against))
    nested = [GridPoint(rival.settings)] if rival else []
    solvers = solver_hashes(solver_files([*points, *nested]), root)
    os.environ[ROOT_VARIABLE] = str(root)

    cache, label = cache / slug(dataset) / slug(model), f"fit {dataset} {model}"
    if entry.scope.select:
        tested = [one for one in rounds if not one.is_final]
        selections = select(tested, points, entry.scope, Cache(cache / "select", label), solvers)
        jobs = [_chosen(one, points, selections) for one in rounds]
    else:
        paths = [[points[k] for k in path] for path in paths_in(points)]
        jobs = [_Job(one, path) for one in rounds for path in paths]
    if rival or any(point.settings.effects for point in points):  # they read the typed columns
        more = digest([content_of(splits / POOL_FOLDER), entry.scope.against, against])
        jobs = [replace(job, more=more) for job in jobs]
    for k, job in enumerate(jobs):
        if solver_files([job.path[0], *nested]):
            jobs[k] = replace(job, more=digest([job.more, solvers]))
    done = Cache(cache, label)
    done.fill({job.key: (_fit, job.folder, job.path, job.chosen, rival) for job in jobs})

    has_seeds = any(x.about.seed != rounds[0].about.seed for x in rounds)
    with archives.writing(fits / RECORDS) as records, archives.writing(fits / MODELS) as models:
        listed = list(_listed(jobs, points, done, _Shelves(fits, records, models, has_seeds)))
    Entry(dataset, model, listed, solvers).save(fits)


def _listed(
    jobs: list[_Job], points: list[GridPoint], done: Cache, shelves: _Shelves
) -> Iterator[ListedFit]:
    """Split by split, in the grid's order."""
    place = {point.identity: number for number, point in enumerate(points)}
    saver_of = lru_cache(8)(lambda folder: Saver(open_split(folder)))
    for of_round in grouped(jobs, lambda job: job.round).values():
        found = {}
        for job in of_round:
            saver = saver_of(job.about.home(job.folder))
            for point, fit in zip(job.kept, done.read(job.key, list[PackedFit]), strict=True):
                found[place.get(point.identity, 0)] = _kept(job, point, fit, saver, shelves)
        yield from (found[number] for number in sorted(found))


def _chosen(one: Round, points: list[GridPoint], selections: dict[Round, Selection]) -> _Job:
    if selection := selections.get(one):
        return _Job(one, *path_through(points, selection.chosen), selection)
    # All rows take the setting that was usually chosen, with the very values that it had then.
    swept = one.about.swept.items()
    alike = [x for other, x in selections.items() if swept <= other.about.swept.items()]
    usual = usual_choice(points, alike)
    trial = usual.trials[usual.chosen]
    return _Job(one, [points[usual.chosen].fixed(trial.swept)], 0, params=trial.params)


def _fit(
    folder: Path, path: list[GridPoint], chosen: int | None, rival: Rival | None
) -> list[PackedFit]:
    return recorded_path(folder, path, chosen, rival)


def _kept(
    job: _Job, point: GridPoint, fit: PackedFit, saver: Saver, shelves: _Shelves
) -> ListedFit:
    """Write its record and its saved model."""
    about, point, is_chosen = job.about, point.at(fit.swept), job.chosen is not None
    params = f"{about.params} {job.params or point.params}".strip()
    setting = about.params if is_chosen else f"{about.params} {point.setting}".strip()
    key = digest([job.key, point.identity, about.test])
    words = about.params if is_chosen else f"{about.params} {point.file_words}"
    name = model_file(words, about.seed if shelves.has_seeds else None, about.fold)
    shelves.put_record(record := f"{key}-{Path(name).stem}", fit.record)
    shelves.put_model(name, saver.content(unpacked(fit.record, FitRecord)))
    return ListedFit(
        params,
        about.swept | point.swept,
        params if about.is_final else setting,
        about.seed,
        about.fold,
        job.folder,
        shelves.folder / RECORDS / record,
        key,
        job.key,
        job.selection and replace(job.selection, path=fit.path),
        about.is_final,
        {} if is_chosen else point.rungs,
    )


def _require_labels(settings: Settings, split: About) -> None:
    if split.task == "regression" != settings.task and not settings.takes_proportions:
        raise InputError(
            f"'{settings.kind}' needs labels, but the target '{split.target}' was read as "
            "amounts. Use 'kind: linear', or give the dataset a 'task' of binary or multiclass."
        )
