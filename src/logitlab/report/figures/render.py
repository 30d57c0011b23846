"""Draw a dataset's figures, side by side if the job has several cores."""

import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing import get_context

import numpy as np

from logitlab.config.maths import in_unicode
from logitlab.config.style import FIGURES, FigureStyle
from logitlab.errors import InputError
from logitlab.report.figures.sheet import Sheet
from logitlab.report.figures.theme import use_style
from logitlab.report.store.study import Study


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    files: dict[str, bytes]  # by format; always with a PNG, which the reports show
    warnings: list[str]


def draw_all(study: Study, style: FigureStyle) -> list[Drawing]:
    use_style(style)
    names = [name for name in FIGURES if style.only is None or name in style.only]
    cores = min(int(os.environ.get("OMP_NUM_THREADS", 1)), len(names))
    if cores < 2 or sys.platform != "linux":  # without fork, each process would import anew
        return list(filter(None, map(partial(_draw, study, style), names)))
    with ProcessPoolExecutor(cores, get_context("fork"), _adopt, (study, style)) as pool:
        return list(filter(None, pool.map(_draw_adopted, names)))


def sketch(study: Study, sheet: Sheet, name: str) -> str | None:
    """Draw one figure on the sheet. Returns its caption, or None if it does not apply."""
    return getattr(import_module(f"{__package__}.{FIGURES[name][0]}"), name)(study, sheet)


def _draw(study: Study, style: FigureStyle, name: str) -> Drawing | None:
    sheet = Sheet(style, study.name, style.look_of(name, study.dataset))
    # A diverged fit overflows, and a font may lack a letter: neither should stop the run.
    with np.errstate(all="ignore"), warnings.catch_warnings(record=True) as caught:
        try:
            if not (caption := sketch(study, sheet, name)):
                return None
            files = sheet.files(sorted({"png", *style.formats}))
        except InputError as error:
            raise InputError(f"figure {name}: {error}") from None
    return Drawing(
        name, in_unicode(caption), files, sorted({str(warning.message) for warning in caught})
    )


_adopted: tuple[Study, FigureStyle]


def _adopt(study: Study, style: FigureStyle) -> None:
    """A worker keeps its study, and so the records that it has opened, from figure to figure."""
    global _adopted
    _adopted = study, style
    os.environ["OMP_NUM_THREADS"] = "1"


def _draw_adopted(name: str) -> Drawing | None:
    return _draw(*_adopted, name)
