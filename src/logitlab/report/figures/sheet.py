"""One figure's page: its panels, heading and legend, and its bytes in each format."""

import math
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FixedFormatter

from logitlab.arrays import Array
from logitlab.config.look import Look
from logitlab.config.maths import marked, words_of
from logitlab.config.style import FigureStyle
from logitlab.report.figures.adjust import adjust
from logitlab.report.figures.layout import Layout
from logitlab.report.figures.legend import Entries
from logitlab.report.figures.lettering import Size, in_lines, set_maths, short, width_of, wrapped

_NO_DATE: dict[str, Any] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_SLANT: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
_LETTER = 0.58  # a letter's usual width, in lines


class Sheet:
    def __init__(self, style: FigureStyle, dataset: str, look: Look) -> None:
        self.figure = Figure(dpi=style.dpi, layout="constrained")
        FigureCanvasAgg(self.figure)
        self.look, self._heading = look, style.heading if look.heading is None else look.heading
        self.width, self.line = look.width or style.width, style.font_size / 72  # in inches
        self._facts, self._panels, self._named = [dataset], list[Axes](), set[Axis]()
        self._rows, self._columns, self._legend_aside = 1, 1, False
        self._height, self._least = 0.0, 6 * self.line  # of a panel

    @property
    def is_narrow(self) -> bool:
        return self.width < 40 * self.line

    @property
    def letters(self) -> int:
        """How many fit across a panel."""
        return max(12, int(self.width / self._columns / self.line / _LETTER))

    @property
    def panel_size(self) -> tuple[float, float]:
        """The width and height of a panel with its labels, in inches."""
        return self.width / self._columns, self._height + 4 * self.line

    def panels(
        self, count: int, labels: Sequence[str] = (), aspect: float = 0.75, **grid: Any
    ) -> list[Axes]:
        """Each about `aspect` times as high as wide. `labels` name x and y."""
        x, y, *_ = *labels, "", ""
        roomy = max(1, min(int(self.width / self.line / 16), 3))
        most = grid.pop("columns", None) or self._abreast(count, roomy)
        self._rows = rows = math.ceil(count / min(most, max(1, int(self.width / self.line / 11))))
        self._columns = columns = math.ceil(count / rows)
        height = aspect * self.width / max(columns, min(most, roomy, 1.6))
        if roomy == columns == 1 < count and aspect < 0.85:  # a stack would fill the page
            height = min(height, 0.48 * self.width)
        self._height = max(height, (14 if count == 1 else 8) * self.line)
        self.figure.set_size_inches(self.width, rows * (self._height + 4 * self.line))
        cells = list(self.figure.subplots(rows, columns, squeeze=False, **grid).flat)
        self._panels = cells[:count]
        for spare in cells[count:]:
            spare.remove()
        for place, axes in enumerate(self._panels):
            if place + columns >= count:
                axes.set_xlabel(short(x))
                axes.tick_params(labelbottom=True)
            axes.set_ylabel(short(y) if place % columns == 0 else "")
        return self._panels

    @staticmethod
    def _abreast(count: int, roomy: int) -> int:
        """One more than is roomy, where a panel would be alone in its row or the page too long."""
        return roomy + ((roomy == 1 and count > 3) or (count, roomy) in ((3, 2), (7, 3)))

    def panel(self, x: str, y: str, square: bool = False) -> Axes:
        square &= not (self.is_narrow and self.look.height)  # it would waste the little room
        aspect = 1.0 if square and self.is_narrow else 0.62 if self.is_narrow else 0.46
        (axes,) = self.panels(1, (x, y), aspect, columns=1)
        axes.set_box_aspect(1 if square else None)
        self._legend_aside = square and not self.is_narrow
        axes.grid()
        return axes

    def title(self, axes: Axes, *lines: str, raised: float = 0) -> None:
        """`raised` leaves so many lines free below it."""
        size = "small" if self.letters < 36 else "medium"
        text = "\n".join(short(line, 120) for line in lines if line)
        axes.set_title(text, pad=5 + 72 * raised * self.line, size=size)

    def name(self, axis: Axis, places: Any, texts: Sequence[str], **look: Any) -> None:
        """Fix its ticks, which the config's scale and limits then leave alone."""
        axis.set_ticks(places)
        axis.set_major_formatter(FixedFormatter(list(texts)))
        for label in axis.get_ticklabels():
            label.set(**look)
        self._named.add(axis)

    def name_ticks(self, axis: Axis, texts: list[str], most: int = 0, share: float = 0.8) -> None:
        """Label places 0, 1, ... Labels slant if they need over `share` of a panel's width."""
        places = range(0, len(texts), math.ceil(len(texts) / (most or min(self.letters // 3, 12))))
        labels, panel = [short(texts[place], 60) for place in places], self.panel_size[0]
        is_across = isinstance(axis, XAxis)
        room = share * (panel - 2 * self.line) / len(labels) if is_across else 0.35 * panel
        words = [word for label in labels for word in words_of(label)]
        if is_across and max(width_of(word.strip(), "small") for word in words or [""]) > room:
            lines, room, look = max(1, int(room / self.line / 1.5)), 10 * self.line, _SLANT
        else:
            lines, look = (
                4 if is_across else max(1, int(self._height / len(labels) / self.line)),
                {},
            )
        self.name(axis, places, [in_lines(label, lines, room, "small") for label in labels], **look)

    def name_rows(self, labels: list[str], least: Any = 1.8, size: Size = "small") -> Array:
        """Label rows from the top, each at `least` so many lines high. Returns their middles."""
        leading = 1.2 * FontProperties(size=size).get_size_in_points() / 72 / self.line
        heights = np.maximum(least, [leading * (x.count("\n") + 1) + 0.4 for x in labels])
        middles = np.cumsum(heights) - heights / 2
        for axes in self._panels:
            self.name(axes.yaxis, middles, labels, size=size)
            axes.set_ylim(heights.sum() + 0.2, -0.2)
            axes.tick_params(axis="y", length=0)
            axes.grid(True, axis="x")
        self._height = self._least = (heights.sum() + 0.4) * self.line
        self.figure.set_figheight(self._rows * (self._height + 5 * self.line))
        return middles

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

    def finish(self) -> None:
        """Apply the config, add heading and legend, and lay the figure out once for all formats."""
        figure, panels, entries = self.figure, self._panels, Entries(self._panels)
        adjust(panels, "x", self.look.x, self._named)
        adjust(panels, "y", self.look.y, self._named)
        more = self._add_heading()
        tall = self.look.height - 4 * self.line if self.look.height else self._height
        aside, cell = self.width - tall - 0.9, self.width / self._columns - 0.25
        has_spare = len(panels) < self._rows * self._columns and not self.look.height
        in_spare = bool(entries) and has_spare and entries.fit_in(cell, 0.8 * self._least + 0.2)
        is_aside = bool(entries) and self._legend_aside and entries.fit_in(aside, tall)
        if entries and not (is_aside or in_spare):
            more += entries.below(figure).get_window_extent().height / figure.dpi + 0.1
        figure.set_figheight(figure.get_figheight() + more)
        layout = Layout(figure, panels, self._rows)
        if self.look.height:
            layout.within(self.look.height)
        else:
            layout.around_panels(self._height, self._least)
        figure.set_layout_engine(None)
        if is_aside:
            entries.beside(panels[0], aside)
        elif in_spare:
            above, last = panels[-self._columns].get_position(), panels[-1].get_position()
            entries.within(figure, cell, (above.x0 + above.width / 2, last.y0 + 0.3 * last.height))

    def _add_heading(self) -> float:
        """Returns its height."""
        room = self.width - 0.12
        if isinstance(self._heading, str):
            text = self.figure.suptitle(wrapped(marked(self._heading), room), size="medium")
        elif self._heading:
            lines = [short(self._facts[0])]
            for fact in map(short, self._facts[1:]):
                fits = width_of(longer := f"{lines[-1]}  ·  {fact}", "small") <= room
                lines[-1:] = [longer] if fits else [lines[-1], fact]
            facts = wrapped("\n".join(lines), room, "small")
            text = self.figure.suptitle(facts, x=0.05 / self.width, ha="left", color="#555555")
        else:
            return 0
        set_maths(text)
        return 1.3 * self.line * (text.get_text().count("\n") + 1)
