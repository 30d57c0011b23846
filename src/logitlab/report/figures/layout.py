"""Lay a figure out: break its texts to fit, and make it as high as its panels need."""

import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from logitlab.config.maths import has_maths
from logitlab.errors import InputError
from logitlab.report.figures.lettering import set_maths, wrapped

_PAGE = 8.5  # inches; panels are squeezed to stay within it


class Layout:
    def __init__(self, figure: Figure, panels: list[Axes], rows: int) -> None:
        self._figure, self._panels, self._rows = figure, panels, rows
        # Those that are as long as a panel allows, as they were written.
        self._texts = {
            text: (axes, text.get_text())
            for axes in panels
            for text in (axes.title, axes.xaxis.label, axes.yaxis.label)
        }
        for axis in (axis for axes in panels for axis in (axes.xaxis, axes.yaxis)):
            formatter = axis.get_major_formatter()
            if any(map(has_maths, getattr(formatter, "seq", ()))):
                for label in (labels := axis.get_ticklabels()):
                    set_maths(label)
                if labels:
                    axis.set_ticklabels([label.get_text() for label in labels])
        for text in (text for axes in panels for text in axes.texts):
            set_maths(text)

    def around_panels(self, height: float, least: float) -> None:
        """Each panel gets this height, or less on a full page or if it is square."""
        figure = self._figure
        self._break_texts(figure.get_figwidth(), height)
        for _ in range(4):
            if not self._execute():
                figure.set_figheight(figure.get_figheight() + 2 * self._rows)
                continue
            wide, high = self._room
            rest = figure.get_figheight() - self._rows * high
            wanted = max(min(height, (_PAGE - rest) / self._rows), min(least, height))
            if is_square := bool(self._panels[0].get_box_aspect()):
                wanted = min(wanted, wide)
            is_near = abs(high / wanted - 1) < (0.03 if is_square or least >= height else 0.12)
            if not self._break_texts(wide, wanted) and is_near:
                return
            figure.set_figheight(rest + self._rows * wanted)
        if not self._execute():
            warnings.warn("its labels leave no room for the panels", stacklevel=1)

    def within(self, height: float) -> None:
        self._figure.set_figheight(height)
        self._break_texts(self._figure.get_figwidth(), height)
        has_room = self._execute()
        if has_room and self._break_texts(*self._room):
            has_room = self._execute()
        if not has_room:
            raise InputError(f"height: {height:.3g} inches leave no room for the panels.")

    @property
    def _room(self) -> tuple[float, float]:
        """The width and height that the narrowest panel may take, in inches."""
        boxes = [axes.get_position(original=True) for axes in self._panels]
        width, height = self._figure.get_size_inches()
        return min(box.width for box in boxes) * width, min(box.height for box in boxes) * height

    def _break_texts(self, wide: float, high: float) -> bool:
        """Returns whether any has changed."""
        before = [text.get_text() for text in self._texts]
        for text, (axes, written) in self._texts.items():
            room = high + 0.25 if text is axes.yaxis.label else wide + 0.1
            _write(text, wrapped(written, room, text.get_fontsize()))
        return before != [text.get_text() for text in self._texts]

    def _execute(self) -> bool:
        """Returns whether the panels had room."""
        engine = self._figure.get_layout_engine()
        assert isinstance(engine, ConstrainedLayoutEngine)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            engine.execute(self._figure)
        return not any("collapsed" in str(warning.message) for warning in caught)


def _write(text: Text, words: str) -> None:
    text.set(text=words, parse_math=False)
    set_maths(text)
