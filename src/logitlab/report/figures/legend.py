"""One legend for all panels, which never covers what they show."""

import math
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from logitlab.report.figures.lettering import set_maths, width_of, wrapped

SIZE = "small"
_HANDLE, _GAP = 3.0, 1.2  # beside a label, and between columns, in the legend's letters


class Entries:
    """The labelled lines of the panels that have no legend of their own."""

    def __init__(self, panels: list[Axes]) -> None:
        lines = (line for axes in panels if not axes.get_legend() for line in axes.lines)
        labelled = ((str(line.get_label()), line) for line in lines)
        self._lines: dict[str, Line2D] = {
            label: line for label, line in labelled if label and not label.startswith("_child")
        }
        self._letter = FontProperties(size=SIZE).get_size_in_points() / 72

    def __bool__(self) -> bool:
        return bool(self._lines)

    def fit_in(self, width: float, height: float) -> bool:
        """As one column, in which no label takes over three lines."""
        lines = [label.count("\n") + 1 for label in self._labels(width)]
        return max(lines) <= 3 and (1.2 * sum(lines) + 0.4 * len(lines)) * self._letter <= height

    def beside(self, axes: Axes, width: float) -> None:
        """Of a lone square panel, which then makes way so that both are centred."""
        legend = _set(axes.legend(self._lines.values(), self._labels(width), loc=(1.04, 0)))
        page, box = axes.figure.bbox, axes.get_position()
        left, right = axes.yaxis.get_tightbbox(), legend.get_window_extent()
        assert left
        axes.set_position(box.translated((page.x1 - right.x1 - left.x0) / page.width / 2, 0))

    def within(self, figure: Figure, width: float, centre: tuple[float, float]) -> Legend:
        lines, labels = self._lines.values(), self._labels(width)
        return _set(figure.legend(lines, labels, loc="center", bbox_to_anchor=centre))

    def below(self, figure: Figure) -> Legend:
        """In as few rows as fit."""
        room = figure.get_figwidth() - 0.12
        labels = self._labels(room)
        widths = [width_of(x, SIZE) + (_HANDLE + _GAP) * self._letter for x in labels]
        for rows in range(1, len(labels) + 1):
            columns = math.ceil(len(labels) / rows)
            size, longer = divmod(len(labels), columns)  # as matplotlib fills them
            starts = [k * size + min(k, longer) for k in range(columns + 1)]
            needed = sum(max(widths[a:b]) for a, b in pairwise(starts))
            if needed - _GAP * self._letter <= room:
                break
        lines = self._lines.values()
        return _set(figure.legend(lines, labels, loc="outside lower center", ncols=columns))

    def _labels(self, width: float) -> list[str]:
        return [wrapped(label, width - _HANDLE * self._letter, SIZE) for label in self._lines]


def _set(legend: Legend) -> Legend:
    for text in legend.get_texts():
        set_maths(text)
    return legend
