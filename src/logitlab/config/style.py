"""The keys under `figures`, and the list of figures."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from logitlab.config.schema import Section, Text, as_list
from logitlab.config.sweep import MetricName

# In the report's order: a function's name, its module in report/figures, and its title.
FIGURES = {
    "scores": ("quality", "Precision and recall"),
    "errors": ("quality", "Prediction error"),
    "boundaries": ("geometry", "Decision boundaries"),
    "fitted_curves": ("geometry", "Fitted curves"),
    "confusion": ("quality", "Confusion matrices"),
    "roc": ("quality", "ROC curves"),
    "precision_recall": ("quality", "Precision-recall curves"),
    "calibration": ("quality", "Calibration"),
    "forest": ("coefficients", "Forest plot"),
    "response": ("response", "Predicted response"),
    "agreement": ("coefficients", "Agreement with statsmodels"),
    "sweep": ("sweeps", "Sweep"),
    "heat_map": ("sweeps", "Sweep over two keys"),
    "selection": ("selection", "Cross-validation"),
    "l1_path": ("paths", "Lasso paths"),
    "l2_path": ("paths", "Coefficient paths"),
    "convergence": ("progress", "Convergence"),
    "convergence_time": ("progress", "Convergence in time"),
    "learning_rates": ("progress", "Convergence by learning rate"),
    "mistakes": ("progress", "Perceptron mistakes"),
    "perceptron_steps": ("geometry", "The perceptron as it learns"),
    "descent_paths": ("landscape", "Paths on the loss contours"),
    "newton_steps": ("landscape", "Newton's tangent steps"),
}

FigureName: TypeAlias = Literal[tuple(FIGURES)]  # type: ignore[valid-type]


class FigureStyle(Section):
    """How figures look. Changing it redraws them and refits nothing."""

    formats: Annotated[list[Literal["png", "pdf", "svg"]], BeforeValidator(as_list)] = Field(
        ["png", "pdf"], min_length=1, description="File formats."
    )
    width: float = Field(6.5, ge=3, le=20, description="In inches; heights follow from it.")
    dpi: int = Field(200, ge=50, le=600, description="Pixels per inch of a PNG.")
    font: Text = Field("DejaVu Sans", description="An installed font, or serif or sans-serif.")
    font_size: float = Field(9.0, ge=4, le=30, description="In points.")
    only: Annotated[list[FigureName], BeforeValidator(as_list)] | None = Field(
        None, description="The figures to draw; by default all that apply."
    )
    metric: MetricName | None = Field(
        None, description="What ranks models; by default auc (two labels), accuracy or rmse."
    )
