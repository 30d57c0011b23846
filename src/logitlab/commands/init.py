"""`logitlab init`: a short commented config, for the user's file or for the default experiment."""

import json
from pathlib import Path

from logitlab.commands.schema import schema_text
from logitlab.config.dataset import Dataset
from logitlab.config.experiment import folder_name
from logitlab.errors import InputError, listing
from logitlab.files import write_text
from logitlab.paths import snakefile
from logitlab.report.text import one_line
from logitlab.urls import Url, is_url

CONFIG, SCHEMA = Path("config.yaml"), Path("config.schema.json")

_TEMPLATE = """\
# yaml-language-server: $schema={schema}
# Run with `logitlab run`. Results go to results/default/.

{split}

datasets:
  {name}:
    source: {source}
{about}
    # drop: [id] # columns to leave out
    # categorical: [zone] # numbers that are really levels
{models}"""

_HELD_OUT = """\
# This compares predictions. For estimates to report, from all rows: logitlab init FILE --explain
seed: 11 # fixes the split; a list repeats the experiment
split: {test: 0.4} # the share of rows held out; 0 fits all rows"""
_ALL_ROWS = """\
# The tables to hand in are tables/models and tables/descriptive, as .md, .tex and .csv.
split: {test: 0} # fit all rows"""
_FOR_ESTIMATES = (
    "missing: drop # leave out the rows that lack a column of the formula",
    "# cluster: school # rows that share its value are not independent",
    "# weight: w # with 'weight_type' frequency or sampling",
)

_MODELS = {
    "binary": """
models:
  logistic: {kind: logistic}
  ridge: {kind: logistic, l2: [0.001, 0.01, 0.1], select: log_loss} # picked by cross-validation
  # firth: {kind: firth} # finite estimates where a column separates the labels
""",
    "multiclass": """
models:
  softmax: {kind: softmax}
  ridge: {kind: softmax, l2: [0.001, 0.01, 0.1], select: log_loss} # picked by cross-validation
""",
    "regression": """
models:
  linear: {kind: linear}
  ridge: {kind: linear, l2: [0.001, 0.01, 0.1], select: rmse} # picked by cross-validation
  # poisson: {kind: glm, family: poisson} # for counts
""",
}


def main(data: str | None, target: str | None, explain: bool) -> None:
    if explain and not data:
        raise InputError("--explain needs a file: logitlab init my.csv --explain")
    if CONFIG.exists() or CONFIG.is_symlink():
        raise InputError(f"{CONFIG} is already here, and is left as it is. Edit it, or move it.")
    default = snakefile().parent / CONFIG
    text = _config_for(data, target, explain) if data else default.read_text("utf-8")
    with CONFIG.open("x", encoding="utf-8") as file:
        file.write(text)
    if not SCHEMA.exists():
        write_text(SCHEMA, schema_text())
    print(f"Wrote {CONFIG}. Look it over, then: logitlab run")


def _config_for(data: str, target: str | None, explain: bool) -> str:
    from logitlab.commands.explain import explaining_models
    from logitlab.data.load import load_table

    if not (is_url(data) or data.startswith("builtin:") or Path(data).exists()):
        raise InputError(f"There is no file '{data}'.")
    about, models = [f"target: {_quoted(target)}" if target else "# target: outcome"], ""
    try:
        table = None if is_url(data) else load_table(Dataset(source=data, target=target), data)
    except InputError as error:  # most such faults are mended by a key of the config
        print(f"Before running, note: {error}")
        table = None
    if table:
        labels = f": {listing(table.classes)}" if table.classes else ""
        print(one_line(f"{table.rows_read:,} rows. Target '{table.target}', {table.task}{labels}."))
        about, models = (
            [f"target: {_quoted(table.target)} # the column to predict"],
            _MODELS[table.task],
        )
        if table.task == "binary":
            about.append(
                f"positive: {_quoted(table.classes[1])} # the label whose probability is modelled"
            )
        elif not explain:  # there the model decides between labels and counts
            about.append(f"task: {table.task} # binary, multiclass or regression")
    if explain:
        about, models = [*about, *_FOR_ESTIMATES], explaining_models(table)
    file_name = Url(data).file_name if is_url(data) else Path(data.removeprefix("builtin:")).name
    return _TEMPLATE.format(
        schema=SCHEMA,
        split=_ALL_ROWS if explain else _HELD_OUT,
        name=_quoted(folder_name(file_name.split(".")[0])),
        source=_quoted(data),
        about="\n".join(f"    {line}" for line in about),
        models=models,
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
