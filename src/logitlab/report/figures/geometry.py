"""Where the predicted label changes, in the plane of two features."""

from typing import Any

from matplotlib.axes import Axes

from logitlab.report.figures import naming, scatter
from logitlab.report.figures.look import OTHER_COLOURS, cycled, mark
from logitlab.report.figures.scatter import SHARED, features, plain_models, plane_of
from logitlab.report.figures.sheet import Sheet
from logitlab.report.store.study import Study
from logitlab.report.thinning import spaced
lazy from logitlab.report.figures.plane import Plane


def boundaries(study: Study, sheet: Sheet) -> str | None:
    if len(names := features(study)) != 2 or not study.about.classes:
        return None
    shown, note = plain_models(study, lambda v: study.positive or v.target == "labels")
    if not (groups := scatter.alike(shown)):
        return None
    panels, planes = sheet.panels(len(groups), names, **SHARED), [plane_of(x[0]) for x in groups]
    for axes, variants, plane in zip(panels, groups, planes, strict=True):
        _regions(study, sheet, axes, plane, mark(variants[0], shown)["color"])
        sheet.title(axes, naming.together(variants), scatter.wrong(plane.is_wrong))
    scatter.ring_mistakes(panels, planes, lambda plane: plane.points[1])
    rows = scatter.state_rows(study, sheet, plane)
    return f"Each region is shaded as the label predicted there.{rows}{note}"


def perceptron_steps(study: Study, sheet: Sheet) -> str | None:
    if len(names := features(study)) != 2:
        return None
    shown, note = plain_models(
        study, lambda v: v.first.mistakes and v.first.brief.trace.path[2:], 1
    )
    if not shown:
        return None
    trace, final = shown[0].first.brief.trace, plane_of(shown[0])
    steps = spaced(range(1, len(trace.path)), 6)  # at the start all weights are zero
    panels, unit = sheet.panels(len(steps), names, **SHARED), naming.step_of(shown[0])
    planes = [final.with_coefficients(trace.path[step]) for step in steps]
    for axes, step, plane in zip(panels, steps, planes, strict=True):
        _regions(study, sheet, axes, plane, mark(shown[0])["color"])
        sheet.title(axes, f"{unit} {trace.steps[step]:,}: {scatter.wrong(plane.is_wrong)}")
    scatter.ring_mistakes(panels, planes, lambda plane: plane.points[1])
    sheet.state(shown[0].name)
    rows = scatter.state_rows(study, sheet, plane)
    return f"The boundary after each of {len(steps)} {unit}s.{rows}{note}"


def one_vs_rest(study: Study, sheet: Sheet) -> str | None:
    if len(names := features(study)) != 2 or len(study.about.classes) < 3:
        return None
    shown, note = plain_models(study, lambda v: v.first.brief.outcomes[1:], 1)
    if not shown:
        return None
    plane = plane_of(shown[0])
    labels = plane.model.classes[: scatter.MOST_PANELS]
    if len(labels) < len(plane.model.classes):
        note += f" The first {len(labels)} of {len(plane.model.classes)} classes are shown."
    x, y = scatter.grid_over(plane)
    on_grid = plane.model.scores_of_design(plane.design(x.ravel(), y.ravel()), None)
    on_rows = plane.model.scores_of_design(plane.split.train.X[plane.sample], None)
    for column, axes in enumerate(sheet.panels(len(labels), names, **SHARED)):
        k = study.about.classes.index(labels[column])
        scatter.region(axes, x, y, on_grid[:, column].reshape(x.shape), k, cycled(OTHER_COLOURS, k))
        is_own, look = plane.y == k, scatter.class_dots(study, k, len(plane.y))
        name = look.pop("label")
        rest: dict[str, Any] = {"color": "#AAAAAA", "marker": "o"}
        axes.plot(*plane.points[:, ~is_own], **look | rest)
        axes.plot(*plane.points[:, is_own], **look)
        scatter.name_levels(study, sheet, axes, plane)
        mistakes = scatter.wrong((on_rows[:, column] > 0) != is_own)
        sheet.title(axes, f"{name} vs the rest", mistakes)
    sheet.state(shown[0].name)
    return (
        "The problems of two labels that one-vs-rest solves, each with its own boundary. Its class "
        f"is predicted on the shaded side.{scatter.state_rows(study, sheet, plane)}{note}"
    )


def _regions(study: Study, sheet: Sheet, axes: Axes, plane: Plane, colour: str) -> None:
    x, y = scatter.grid_over(plane)
    for k, lead in enumerate(plane.leads(plane.design(x.ravel(), y.ravel())).T):
        scatter.region(axes, x, y, lead.reshape(x.shape), k, colour)
    scatter.points(study, axes, plane.points[0], plane.points[1], plane.y)
    scatter.name_levels(study, sheet, axes, plane)
