"""One figure's page: its panels, heading and legend, and its bytes in each format."""

import math
import textwrap
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from logitlab.config.style import FigureStyle
from logitlab.report.figures.look import short

_NO_DATE: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SLANT: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
_LETTER = 0.58  # a letter's usual width, in lines


class Sheet:
    def __init__(self, style: FigureStyle, dataset: str) -> None:
        self.figure = Figure(dpi=style.dpi, layout="constrained")
        FigureCanvasAgg(self.figure)
        self._facts, self._rows, self._columns, self._legend_aside = [dataset], 1, 1, False
        self._width, self._line = style.width, style.font_size / 72  # in inches

    def panels(
        self, count: int, labels: Sequence[str] = (), aspect: float = 0.75, **grid: Any
    ) -> list[Axes]:
        """Up to three abreast, each `aspect` times as high as wide. `labels` name x and y."""
        x, y, *_ = *labels, "", ""
        most = min(grid.pop("columns", 3), max(1, int(self._width / self._line / 16)))
        self._rows = rows = math.ceil(count / most)
        self._columns = columns = math.ceil(count / rows)
        height = aspect * self._width / max(columns, min(most, 1.6))
        height = max(height, (16 if columns == 1 else 8) * self._line) + 4 * self._line
        self.figure.set_size_inches(self._width, rows * height)
        panels = list(self.figure.subplots(rows, columns, squeeze=False, **grid).flat)
        for spare in panels[count:]:
            spare.remove()
        for place, axes in enumerate(panels[:count]):
            if place + columns >= count:
                axes.set_xlabel(short(x, self.letters))
                axes.tick_params(labelbottom=True)
            axes.set_ylabel(short(y, 44) if place % columns == 0 else "")
        return panels[:count]

    def panel(self, x: str, y: str, square: bool = False) -> Axes:
        is_narrow = self._width < 40 * self._line
        (axes,) = self.panels(1, (x, y), aspect=0.7 if is_narrow else 0.46, columns=1)
        axes.set_box_aspect(1 if square else None)
        self._legend_aside = square and not is_narrow
        axes.grid()
        return axes

    def fit_rows(self, count: float) -> None:
        """Make each panel as high as so many labelled rows need."""
        self.figure.set_figheight(self._rows * (2 * count + 5) * self._line)

    def title(self, axes: Axes, *lines: str, raised: float = 0) -> None:
        """`raised` leaves so many lines free below it."""
        wrapped = [textwrap.fill(short(line, 90), self.letters - 4) for line in lines if line]
        axes.set_title("\n".join(wrapped), pad=6 + 72 * raised * self._line)

    def name_ticks(self, axis: Axis, texts: list[str], most: int = 0, share: float = 0.8) -> None:
        """Label places 0, 1, ... Labels slant if they need over `share` of a panel's width."""
        places = range(0, len(texts), math.ceil(len(texts) / (most or min(self.letters // 5, 12))))
        labels = [short(texts[place], 16) for place in places]
        longest = max(map(len, labels))
        is_crowded = longest > 2 and len(labels) * (longest + 1) > share * self.letters
        axis.set_ticks(places, labels, **_SLANT if is_crowded and isinstance(axis, XAxis) else {})

    def state(self, *facts: str) -> None:
        """Add to the heading, which lets the figure stand without its caption."""
        self._facts += filter(None, facts)

    def files(self, formats: list[str]) -> dict[str, bytes]:
        self.finish()
        files = {}
        for format in formats:
            buffer = BytesIO()
            self.figure.savefig(buffer, format=format, metadata=_NO_DATE[format])
            files[format] = buffer.getvalue()
        return files

    @property
    def letters(self) -> int:
        """How many fit across a panel."""
        return max(12, int(self._width / self._columns / self._line / _LETTER))

    def finish(self) -> None:
        """Add heading and legend, and lay the figure out once for all formats."""
        figure, letters = self.figure, self.letters * self._columns
        heading = textwrap.wrap("  ·  ".join(short(fact, 70) for fact in self._facts), letters)
        figure.suptitle("\n".join(heading), x=0.008, ha="left", color="#555555")
        lines = len(heading)
        entries = {
            artist.get_label(): artist
            for axes in figure.axes
            for artist in axes.lines
            if not str(artist.get_label()).startswith("_child") and not axes.get_legend()
        }
        labels = list(map(str, entries))
        if self._legend_aside and max(map(len, labels)) < 0.42 * letters:
            figure.axes[0].set_anchor("W")
            figure.axes[0].legend(entries.values(), labels, loc=(1.04, 0))
        elif entries:
            rows = math.ceil(len(labels) / max(1, letters // (max(map(len, labels)) + 6)))
            columns = math.ceil(len(labels) / rows)
            figure.legend(entries.values(), labels, loc="outside lower center", ncols=columns)
            lines += rows + 1
        figure.set_figheight(figure.get_figheight() + 1.4 * lines * self._line)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
