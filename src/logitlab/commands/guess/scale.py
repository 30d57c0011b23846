"""What kind of outcome a column is, which decides the models to offer."""

from typing import Literal

import numpy as np

from logitlab.commands.guess import words
from logitlab.commands.guess.columns import Profile
from logitlab.data.labels import is_number
from logitlab.data.table import Table

Scale = Literal["binary", "labels", "ratings", "counts", "amounts"]

_MOST_GRADES = 11  # as from 0 to 10
_SKEWED, _LARGE = 0.4, 100
_ROWS_PER_CLASS = 3


def looks_counted(profile: Profile) -> bool:
    """Whole numbers that are called a count, or that pile up near zero and trail off."""
    values = profile.known
    if not profile.is_whole or len(profile.distinct) < 3 or profile.distinct[0] < 0:
        return False
    if words.says(profile.name, words.RATING | words.CLASS):
        return False
    if words.says(profile.name, words.COUNT):
        return True
    if words.says(profile.name, words.DURATION) or np.median(values) > _LARGE:
        return False
    skewness = np.mean((values - values.mean()) ** 3) / values.std() ** 3
    least, is_long = profile.distinct[0], profile.distinct[-1] > _MOST_GRADES
    starts_low = (least == 0 and profile.distinct[-1] > 2) or (is_long and least <= 2)
    return bool(starts_low and skewness > _SKEWED)


def scale_of(profile: Profile | None, table: Table) -> Scale:
    if table.task == "binary":
        return "binary"
    if profile and looks_counted(profile):
        return "counts"
    if table.task == "regression" or _are_amounts(table):
        return "amounts"
    return "ratings" if words.in_scale_order(table.classes) or _are_grades(table) else "labels"


def _are_amounts(table: Table) -> bool:
    """Whole numbers that are read as labels, but are too many or too thinly spread for that."""
    count = len(table.classes)
    if not all(map(is_number, table.classes)) or words.says(table.target, words.CLASS):
        return False
    has_gaps = np.ptp([*map(float, table.classes)]) >= 2 * count
    return bool((count > _MOST_GRADES and has_gaps) or _ROWS_PER_CLASS * count > len(table.y))


def _are_grades(table: Table) -> bool:
    """Numbers that are called a rating, or whose frequencies rise to one peak and fall again."""
    if not all(map(is_number, table.classes)) or words.says(table.target, words.CLASS):
        return False
    steps = np.sign(np.diff(np.bincount(table.y.astype(int))))
    has_one_peak = len(steps) > 2 and steps[0] > 0 > steps[-1] and all(np.diff(steps) <= 0)
    return words.says(table.target, words.RATING) or bool(has_one_peak)
