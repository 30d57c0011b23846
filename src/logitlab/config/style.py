"""The keys under `figures`, and the list of figures."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from logitlab.config.look import FigureLook, Heading, Look, Width
from logitlab.config.schema import Section, Text, as_list
from logitlab.config.sweep import MetricName

# In the report's order: a function's name, its module in report/figures, and its title.
FIGURES = {
    "scores": ("quality", "Precision and recall"),
    "errors": ("quality", "Prediction error"),
    "boundaries": ("geometry", "Decision boundaries"),
    "one_vs_rest": ("geometry", "Each class against the rest"),
    "fitted_curves": ("fitted", "Fitted curves"),
    "far_point": ("fitted", "The pull of a far point"),
    "sigmoid": ("sigmoid", "The sigmoid and the step"),
    "confusion": ("confusion", "Confusion matrices"),
    "roc": ("curves", "ROC curves"),
    "precision_recall": ("curves", "Precision-recall curves"),
    "calibration": ("curves", "Calibration"),
    "forest": ("forest", "Forest plot"),
    "response": ("response", "Predicted response"),
    "agreement": ("agreement", "Agreement with statsmodels"),
    "sweep": ("sweeps", "Sweep"),
    "learning_curve": ("learning", "Learning curves"),
    "heat_map": ("sweeps", "Sweep over two keys"),
    "selection": ("selection", "Cross-validation"),
    "l1_path": ("paths", "Lasso paths"),
    "l2_path": ("paths", "Coefficient paths"),
    "convergence": ("progress", "Convergence"),
    "convergence_time": ("progress", "Convergence in time"),
    "learning_rates": ("rates", "Convergence by learning rate"),
    "mistakes": ("progress", "Perceptron mistakes"),
    "update_counts": ("updates", "Updates over the seeds"),
    "perceptron_steps": ("geometry", "The perceptron as it learns"),
    "perceptron_update": ("correction", "One correction of the perceptron"),
    "descent_paths": ("landscape", "Paths on the loss contours"),
    "sgd_path": ("landscape", "SGD, row by row"),
    "lms": ("landscape", "Routes to least squares"),
    "newton_steps": ("tangents", "Newton's tangent steps"),
}

type FigureName = Literal[tuple(FIGURES)]  # type: ignore[valid-type]


class FigureStyle(Section):
    """How figures look. Changing it redraws them and refits nothing."""

    formats: Annotated[list[Literal["png", "pdf", "svg"]], BeforeValidator(as_list)] = Field(
        ["png", "pdf"], min_length=1, description="File formats."
    )
    width: Width = Field(6.5, description="In inches, or such as 229pt; heights follow from it.")
    heading: Heading = Field(True, description="none leaves out the grey line on top.")
    dpi: int = Field(200, ge=50, le=600, description="Pixels per inch of a PNG.")
    font: Text = Field("DejaVu Sans", description="An installed font, or serif or sans-serif.")
    font_size: float = Field(9.0, ge=4, le=30, description="In points.")
    only: Annotated[list[FigureName], BeforeValidator(as_list)] | None = Field(
        None, description="The figures to draw; by default all that apply."
    )
    metric: MetricName | None = Field(
        None, description="What ranks models; by default auc (two labels), accuracy or rmse."
    )
    each: dict[FigureName, FigureLook] = Field({}, description="By figure: heading, size and axes.")

    @model_validator(mode="before")
    @classmethod
    def _under_each(cls, given: Any) -> Any:
        for name in FIGURES.keys() & given if isinstance(given, dict) else ():
            raise ValueError(f"a figure's own keys go under 'each', as in each: {{{name}: ...}}.")
        return given

    @model_validator(mode="after")
    def _costs_have_curves(self) -> Self:
        able = [name for name, (module, _) in FIGURES.items() if module in ("progress", "rates")]
        for name, look in self.each.items():
            if name not in able and any(x.cost for x in (look, *look.datasets.values())):
                raise ValueError(f"each.{name}: 'cost' is for {', '.join(able)}.")
        return self

    def look_of(self, name: str, dataset: str) -> Look:
        return self.each[name].on(dataset) if name in self.each else Look()
