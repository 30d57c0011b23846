"""Give a figure's axes the scales, limits and labels that the config asks for."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator

from logitlab.config.look import AxisLook
from logitlab.config.maths import marked
from logitlab.errors import InputError
from logitlab.report.figures.look import log_scale


def adjust(panels: list[Axes], which: str, wanted: AxisLook, named: set[Axis]) -> None:
    """`which` is x or y. An axis that is `named` has no numbers, and takes only the label."""
    every: list[Axis] = [getattr(axes, f"{which}axis") for axes in panels]
    if wanted.label is not None:
        for axis in [axis for axis in every if axis.get_label_text()] or every[:1]:
            axis.set_label_text(marked(wanted.label))
    for axes, axis in zip(panels, every, strict=True):
        if axis not in named and (wanted.scale or wanted.limits):
            _rescale(axes, axis, which, wanted)


def _rescale(axes: Axes, axis: Axis, which: str, wanted: AxisLook) -> None:
    scale = wanted.scale or axis.get_scale()
    is_new = scale != axis.get_scale()
    ends = [end for end in wanted.limits or () if end is not None]
    if scale == "log" and min(ends, default=1) <= 0:
        raise InputError(f"{which}.limits: on a log scale they are above 0. Or set scale: linear.")
    if scale == "log" and is_new and not max(axis.get_data_interval()) > 0:
        raise InputError(f"{which}.scale: no value is above 0, so it cannot be log.")
    if is_new or (ends and isinstance(axis.get_major_locator(), FixedLocator)):
        if scale == "log":
            log_scale(axes, which)
        else:
            axes.set(**{f"{which}scale": scale})
    if is_new:
        top = max(axis.get_view_interval())  # below the data's, if a fit diverged
        axes.autoscale(axis=which)  # type: ignore[arg-type]
        if max(axis.get_data_interval()) > top > (low := min(axis.get_view_interval())):
            axes.set(**{f"{which}lim": (low if scale == "log" else min(0, top), top)})
    if ends:
        axes.set(**{f"{which}lim": wanted.limits})
        for line in axes.lines:
            line.set_clip_on(line.get_clip_on() or line.get_transform() is axes.transData)
