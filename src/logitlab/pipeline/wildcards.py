"""Names as the values of wildcards."""

import re
from collections.abc import Iterable
from typing import Any


def slug(name: str) -> str:
    """A name as work/ and logs/ spell it. Cluster executors cut a wildcard's value at a comma."""
    return name.replace(",", "~")  # no name has a tilde


def name_of(slug: str) -> str:
    return slug.replace("~", ",")


def names_in(wildcards: Any) -> list[str]:
    """The job's dataset and then its model, as far as it is about one."""
    return [name_of(wildcards[key]) for key in ("dataset", "model") if hasattr(wildcards, key)]


def one_of(values: Iterable[str]) -> str:
    """A constraint. It keeps our rules from claiming the files of the user's rules."""
    return "|".join(map(re.escape, values)) or "(?!)"
