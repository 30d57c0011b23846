"""A figure of the page, which holds the image itself."""

import struct
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

from logitlab.config.maths import in_unicode
from logitlab.config.style import FIGURES


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str  # HTML, escaped when it was written
    image: str  # a PNG, in Base64
    width: int
    height: int


def figures_in(previews: Path) -> list[Figure]:
    """The folder has each figure as PNG, and its caption as HTML."""
    paths = (previews / f"{name}.png" for name in FIGURES)
    return [_figure(path) for path in paths if path.exists()]


def _figure(path: Path) -> Figure:
    content, caption = path.read_bytes(), path.with_suffix(".html").read_text(encoding="utf-8")
    width, height = struct.unpack(">II", content[16:24])  # in the PNG's first chunk
    title, image = FIGURES[path.stem][1], b64encode(content).decode()
    return Figure(path.stem, title, in_unicode(caption), image, width, height)
