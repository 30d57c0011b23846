"""`logitlab init`: a short commented config, for the user's file or for the default experiment."""

from pathlib import Path

from logitlab.commands.explain import explaining_models
from logitlab.commands.guess.draft import SEED, Draft, UnknownTargetError
from logitlab.commands.guess.wording import dataset_lines, description, quoted
from logitlab.commands.schema import schema_text
from logitlab.config.experiment import folder_name
from logitlab.errors import InputError
from logitlab.files import write_text
from logitlab.paths import snakefile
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
{models}"""

_HELD_OUT = f"""\
# This compares predictions. For estimates to report, from all rows: logitlab init FILE --explain
seed: {SEED} # fixes the split; a list repeats the experiment
"""
_USUAL_SPLIT = "split: {test: 0.4} # the share of rows held out; 0 fits all rows"
_COPIES_TOGETHER = (
    "split: {test: 0.4, method: copies} # the share held out; equal rows stay together"
)
_ALL_CELLS = "split: {test: 0} # fit all rows: a table of counts has no cell to spare"
_ALL_ROWS = """\
# The tables to hand in are tables/models and tables/descriptive, as .tex, .docx, .html and .md.
split: {test: 0} # fit all rows"""
_UNREAD = ("# drop: [id] # columns to leave out", "# categorical: [zone] # numbers that are levels")
_COMPLETE_ROWS = "missing: drop # leave out the rows that lack a column of the formula"
_FOR_ESTIMATES = {
    "cluster": "school # rows that share its value are not independent",
    "weight": "w # with 'weight_type' frequency or sampling",
}

_GRID = "l2: [0.001, 0.01, 0.1]"
_MODELS = {
    "binary": f"""
models:
  logistic: {{kind: logistic}}
  ridge: {{kind: logistic, {_GRID}, select: log_loss}} # picked by cross-validation
  # firth: {{kind: firth}} # finite estimates where a column separates the labels
""",
    "labels": f"""
models:
  softmax: {{kind: softmax}}
  ridge: {{kind: softmax, {_GRID}, select: log_loss}} # picked by cross-validation
  # ordinal: {{kind: ordinal}} # if the labels have an order; list text labels under 'classes'
""",
    "ratings": f"""
models:
  ordinal: {{kind: ordinal}} # one slope for each term, as the labels have an order
  softmax: {{kind: softmax, {_GRID}, select: log_loss}} # ignores the order
""",
    "counts": """
models:
  poisson: {kind: glm, family: poisson}
  negative_binomial: {kind: glm, family: negative_binomial} # for counts that vary more
  linear: {kind: linear}
""",
    "amounts": f"""
models:
  linear: {{kind: linear}}
  ridge: {{kind: linear, {_GRID}, select: rmse}} # picked by cross-validation
""",
}
_MAYBE_COUNTS = "  # poisson: {kind: glm, family: poisson} # if these are counts\n"


def main(data: str | None, target: str | None, explain: bool) -> None:
    if explain and not data:
        raise InputError("--explain needs a file: logitlab init my.csv --explain")
    if CONFIG.exists() or CONFIG.is_symlink():
        raise InputError(f"{CONFIG} is already here, and is left as it is. Edit it, or move it.")
    default = snakefile().parent / CONFIG
    text = config_for(data, target, explain) if data else default.read_text("utf-8")
    with CONFIG.open("x", encoding="utf-8") as file:
        file.write(text)
    if not SCHEMA.exists():
        write_text(SCHEMA, schema_text())
    print(f"Wrote {CONFIG}. Look it over, then: logitlab run")


def config_for(data: str, target: str | None = None, explain: bool = False) -> str:
    if not (is_url(data) or data.startswith("builtin:") or Path(data).exists()):
        raise InputError(f"There is no file '{data}'.")
    draft = None
    try:
        if not is_url(data):
            guessed = Draft.of(data, target)
            target = guessed.spec.target
            print(*description(guessed), sep="\n")
            draft = guessed
    except UnknownTargetError:
        raise
    except InputError as error:  # most such faults are mended by a key of the config
        print(f"Before running, note: {error}")
    unread = [f"target: {quoted(target)}" if target else "# target: outcome", *_UNREAD]
    about = list(dataset_lines(draft, explain)) if draft else unread
    if explain:
        given = {line.removeprefix("# ").partition(":")[0] for line in about}
        about += [f"# {key}: {rest}" for key, rest in _FOR_ESTIMATES.items() if key not in given]
        about.append(_COMPLETE_ROWS)
    file_name = Url(data).file_name if is_url(data) else Path(data.removeprefix("builtin:")).name
    return _TEMPLATE.format(
        schema=SCHEMA,
        split=_ALL_ROWS if explain else _HELD_OUT + _split(draft),
        name=quoted(folder_name(file_name.split(".")[0])),
        source=quoted(data),
        about="\n".join(f"    {line}" for line in about),
        models=explaining_models(draft) if explain else _models(draft),
    )


def _split(draft: Draft | None) -> str:
    if draft and draft.spec.weight:
        return _ALL_CELLS
    if not (draft and (count := draft.copied_test_rows)):
        return _USUAL_SPLIT
    print(f"{count:,} test rows would also be training rows, so the split keeps copies together.")
    return _COPIES_TOGETHER


def _models(draft: Draft | None) -> str:
    if not draft:
        return ""
    y = draft.table.y
    may_be_counts = draft.scale == "amounts" and bool(((y >= 0) & (y % 1 == 0)).all())
    return _MODELS[draft.scale] + _MAYBE_COUNTS * may_be_counts
