"""Cross-validate a grid within the training rows of each split. It never opens the test rows."""

from itertools import product
from pathlib import Path

from logitlab.config.grid import GridPoint, paths_in
from logitlab.config.sweep import Scope
from logitlab.data.about import Round
from logitlab.data.splits import INNER_FOLDS
from logitlab.files import digest
from logitlab.models.selection import FoldScore, Selection
from logitlab.pipeline.cache import Cache
from logitlab.pipeline.fingerprints import code_of
from logitlab.selection.choice import choose, scores_by_point
lazy from logitlab.pipeline.prepared import prepared


def select(
    rounds: list[Round],
    points: list[GridPoint],
    scope: Scope,
    cache: Cache,
    solvers: dict[str, str],
) -> dict[Round, Selection]:
    """`solvers` are the hashes of the files of the user's own."""

    def key(one: Round, fold: int, path: list[GridPoint]) -> str:
        # A rival formula matters only where it has other rows.
        own = one.abouts[path[0].settings.design_formula]
        rows = list(dict.fromkeys(about.rows[0] for about in one.abouts.values()))
        given = (
            own.train,
            own.inner_folds,
            own.seed,
            fold,
            [point.identity for point in path],
            scope.select,
        )
        return digest([code_of("fit"), code_of("select"), given, rows, solvers])

    def selection(one: Round) -> Selection:
        scores = scores_by_point(points, lambda *at: cache.read(key(one, *at), list[FoldScore]))
        return choose(points, scores, scope, one.about.ordered)

    paths = [[points[k] for k in path] for path in paths_in(points)]
    cache.fill(
        {
            key(one, fold, path): (_scores, one.folders, fold, path, scope.select)
            for one, fold, path in product(rounds, range(INNER_FOLDS), paths)
        }
    )
    return {one: selection(one) for one in rounds}


def _scores(
    folders: dict[str | None, Path], fold: int, path: list[GridPoint], metric: str
) -> list[FoldScore]:
    settings = path[0].settings
    rows = prepared(folders[settings.design_formula], settings)
    return rows.folds(tuple(folders.values())).scores(fold, path, metric, rows.split.seed)
