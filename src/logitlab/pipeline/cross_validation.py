"""Cross-validate a grid within the training rows of each split. It never opens the test rows."""

from itertools import product
from pathlib import Path

from logitlab.config.grid import GridPoint, paths_in
from logitlab.config.sweep import Scope
from logitlab.data.about import About
from logitlab.data.splits import INNER_FOLDS
from logitlab.files import digest
from logitlab.models.selection import FoldScore, Selection
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.selection.choice import choose, scores_by_point


def select(
    splits: dict[Path, About], points: list[GridPoint], scope: Scope, cache: Cache
) -> dict[Path, Selection]:
    def key(about: About, fold: int, path: list[GridPoint]) -> str:
        given = about.train, about.seed, fold, [point.identity for point in path], scope.select
        return digest([code_of("fit"), code_of("select"), given])

    def selection(about: About) -> Selection:
        scores = scores_by_point(points, lambda *at: cache.read(key(about, *at), list[FoldScore]))
        return choose(points, scores, scope)

    paths = [[points[k] for k in path] for path in paths_in(points)]
    cache.fill(
        {
            key(about, fold, path): (_scores, folder, fold, path, scope.select)
            for (folder, about), fold, path in product(splits.items(), range(INNER_FOLDS), paths)
        }
    )
    return {folder: selection(about) for folder, about in splits.items()}


def _scores(folder: Path, fold: int, path: list[GridPoint], metric: str) -> list[FoldScore]:
    from logitlab.pipeline.prepared import prepared  # numba loads only if there is work

    rows = prepared(folder, path[0].settings)
    return rows.folds.scores(fold, path, metric, rows.split.seed)
