"""The fonts, sizes and line widths of all figures."""

from typing import Any

import matplotlib
from matplotlib.font_manager import font_family_aliases, fontManager

from logitlab.config.style import FigureStyle
from logitlab.errors import InputError, suggestion

_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "PingFang SC"),
    *("Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei"),
    *("Droid Sans Fallback", "Arial Unicode MS"),
)


def use_style(style: FigureStyle) -> None:
    """Start from matplotlib's own defaults, so that a matplotlibrc changes nothing."""
    installed = sorted({font.name for font in fontManager.ttflist})
    if style.font not in (*installed, *font_family_aliases):
        hint = suggestion(style.font, installed)
        raise InputError(f"figures.font: '{style.font}' is not installed. {hint}")
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]
    settings: dict[Any, Any] = {
        "font.family": list(dict.fromkeys([style.font, "DejaVu Sans", *chinese])),
        "font.size": style.font_size,
        "text.parse_math": False,  # a $ in a label is a dollar
        "mathtext.fontset": _maths_font(style.font),
        "text.hinting": "no_hinting",  # text is as wide in each format, so one layout serves all
        "figure.constrained_layout.w_pad": 0.06,
        "figure.constrained_layout.h_pad": 0.05,
        "pdf.fonttype": 42,  # TrueType: some publishers refuse the default, Type 3
        "svg.hashsalt": "logitlab",
        "figure.titlesize": "small",
        "figure.labelsize": "medium",
        "axes.titlesize": "medium",
        "axes.titley": 1.0,  # spares a search for what the title might overlap
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": "#E8E8E8",
        "grid.linewidth": 0.6,
        "lines.linewidth": 1.3,
        "lines.markersize": 4.5,
        "legend.frameon": False,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0.4,
        "legend.columnspacing": 1.2,
        "legend.handlelength": 2.4,
        "legend.handletextpad": 0.6,
        "legend.labelspacing": 0.4,
        "legend.fontsize": "small",
        **{f"{axis}tick.labelsize": "small" for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    }
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(settings)


def _maths_font(font: str) -> str:
    """The one of matplotlib's own that goes best with the text."""
    kin = {
        "sans": "dejavusans",
        "times": "stix",
        "stix": "stix",
        "roman": "cm",
        "serif": "dejavuserif",
    }
    return next((maths for word, maths in kin.items() if word in font.lower()), "dejavusans")
