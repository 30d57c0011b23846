"""Code is loaded on first use, so that reading a config waits for neither NumPy nor numba."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

_module = cache(import_module)


@dataclass(frozen=True)
class Listing:
    place: str  # a module of this package and a name in it, such as "core.solvers.gd:GD"

    def load(self) -> Any:
        module, name = self.place.split(":")
        return getattr(_module(f"logitlab.{module}"), name)
