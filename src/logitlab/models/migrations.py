"""From each earlier version of a saved model to the next. What it predicts does not change."""

from collections.abc import Callable
from typing import Any

Saved = dict[str, Any]


def _from_1(saved: Saved) -> Saved:
    """Version 1 knew no units, ranges or shares, and gave an unseen level the reference's score."""
    old = saved["encoding"]
    if old is None:
        return saved | {"encoder": None}
    form = {"missing_values": old["missing_values"], "unnamed_columns": None}
    contract = {
        "rules": [_rule_from_1(column) for column in old["columns"] if "fill" in column],
        "sparse_columns": [column["name"] for column in old["columns"] if "fill" not in column],
        "form": form | {"bare_na_is_missing": False},
    }
    encoder = {"contract": contract, "polynomial": old["polynomial"], "sparse": old["sparse"]}
    return saved | {"encoder": encoder}


def _rule_from_1(column: Saved) -> Saved:
    if "levels" in column:
        return column | {"unseen": [float(x == column["reference"]) for x in column["levels"]]}
    if "unit" not in column:
        return column
    notation = {"day_first": column["day_first"], "first_year": 1969, "first_year_by_name": 1977}
    return {"name": column["name"], "kind": "date", "fill": column["fill"], "notation": notation}


def _from_2(saved: Saved) -> Saved:
    return saved | {"offsets": [], "ancillary": []}


MIGRATIONS: dict[int, Callable[[Saved], Saved]] = {1: _from_1, 2: _from_2}
