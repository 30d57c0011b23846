"""Small made-up datasets for teaching, each with its target as the last column.

NumPy keeps the stream of `RandomState` fixed for good, and values are rounded, so every machine
gets the same rows.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from logitlab.arrays import Array

Columns = dict[str, Array]


def _tumours() -> Columns:
    """Large ones are malignant, with a little overlap."""
    random = RandomState(3)
    size = np.append(random.normal(2.0, 0.8, 16), random.normal(4.4, 0.9, 9))
    return {"size_cm": size.round(2), "diagnosis": np.repeat(["benign", "malignant"], [16, 9])}


def _tumours_far() -> Columns:
    """The same, and one huge tumour that is as malignant as one would expect."""
    far = {"size_cm": np.array(20.0), "diagnosis": np.array("malignant")}
    return {name: np.append(values, far[name]) for name, values in _tumours().items()}


def _dose() -> Columns:
    """Drawn from a logistic model with intercept −1.5 and slope 2."""
    random = RandomState(1)
    dose = random.normal(1, 1.3, 200).round(2)
    return {"log_dose": dose, "responds": 1.0 * (random.logistic(size=200) < 2 * dose - 1.5)}


def _exams() -> Columns:
    """A line separates the admitted from the rejected, by a narrow margin."""
    first, second = RandomState(9).uniform(30, 100, (2, 90)).round()
    lead = first + 1.6 * second - 185
    columns = {"exam_1": first, "exam_2": second, "admitted": np.where(lead > 0, "yes", "no")}
    return {name: values[np.abs(lead) > 1.5] for name, values in columns.items()}


def _signs() -> Columns:
    """A few rows, which a line through the origin separates."""
    x, y = RandomState(2).uniform(-2, 2, (2, 26)).round(1)
    columns = {"x1": x, "x2": y, "sign": np.where(x + 1.5 * y > 0, "positive", "negative")}
    return {name: values[np.abs(x + 1.5 * y) > 0.3] for name, values in columns.items()}


def _bands() -> Columns:
    """Three classes side by side: no line cuts the middle one off from the rest."""
    random, place = RandomState(4), np.repeat([0, 1, 2], 50)
    centres = np.array([[-2.4, -1], [0, 0.4], [2.4, 0.6]])
    x, y = random.normal(centres[place], [0.7, 1.2]).round(2).T
    return {"x1": x, "x2": y, "group": np.array(["left", "middle", "right"])[place]}


def _corners() -> Columns:
    """Three classes in a triangle: a line cuts each off from the rest."""
    random, place = RandomState(10), np.repeat([0, 1, 2], 30)
    x, y = random.normal(np.array([[-2, -1], [0, 2.2], [2, -1]])[place], 0.95).round(2).T
    return {"x1": x, "x2": y, "group": np.array(["A", "B", "C"])[place]}


def _ring() -> Columns:
    """Parts pass within a blurred ellipse."""
    random = RandomState(5)
    x, y = random.uniform(-1, 1, (2, 150)).round(2)
    is_inside = x * x + y * y - 0.6 * x * y + random.normal(0, 0.12, 150) < 0.52
    return {"test_1": x, "test_2": y, "passes": np.where(is_inside, "yes", "no")}


def _houses() -> Columns:
    random = RandomState(6)
    area = random.uniform(50, 300, 50).round()
    return {
        "area_m2": area,
        "price_thousands": (70 + 1.5 * area + random.normal(0, 40, 50)).round(),
    }


def _homes() -> Columns:
    """Larger ones have more bedrooms, so the two slopes can stand in for each other."""
    random = RandomState(12)
    area = random.uniform(50, 250, 50).round()
    bedrooms = np.maximum(1, (area / 50 + random.normal(0, 0.9, 50)).round())
    price = 40 + 1.6 * area + 12 * bedrooms + random.normal(0, 35, 50)
    return {"area_m2": area, "bedrooms": bedrooms, "price_thousands": price.round()}


def _wave() -> Columns:
    random = RandomState(7)
    x = random.uniform(0, 10, 120).round(2)
    return {"x": x, "y": (np.sin(x) + 0.2 * x + random.normal(0, 0.3, 120)).round(2)}


def _genes() -> Columns:
    """More columns than rows. Five of them matter: gene_001, gene_002, ..., gene_005."""
    random = RandomState(8)
    levels = (random.normal(size=(300, 600)) + 0.4 * random.normal(size=(300, 1))).round(2)
    is_ill = random.logistic(size=300) < levels[:, :5] @ [2, -2, 1.5, -1.5, 1]
    columns = {f"gene_{j + 1:03}": column for j, column in enumerate(levels.T)}
    return columns | {"ill": np.where(is_ill, "yes", "no")}


SYNTHETIC: dict[str, Callable[[], Columns]] = {
    f"synthetic{make.__name__}": make
    for make in (
        *(_tumours, _tumours_far, _dose, _signs, _exams, _corners, _bands, _ring),
        *(_houses, _homes, _wave, _genes),
    )
}
