import json
from pathlib import Path

from logitlab.catalogue.tables import table_files
from logitlab.errors import InputError, listing
from logitlab.pipeline.fingerprints import code_of
from logitlab.pipeline.internals import Internals
from logitlab.pipeline.launch import plain_exit, plan_for, step
from logitlab.pipeline.markers import BEGUN, COMPUTED
from logitlab.pipeline.needs import Needs
from logitlab.pipeline.solver_files import solver_hashes
from logitlab.pipeline.sources import File
from logitlab.config.style import FIGURES
from logitlab.pipeline.terminal import LinePerJob, print_summary
from logitlab.pipeline.wildcards import names_in, one_of, slug
from logitlab.pipeline.workspace import (
    WINNING_MARGINS,
    Outline,
    doubtful_outputs,
    everything_written,
    is_foreign,
    outdated_results,
)

internals = Internals(workflow)
plan = plan_for(config, internals)
experiment = plan.experiment
needs = Needs(experiment)

RESULTS = Path("results", experiment.name)
WORK = RESULTS / "work"
DATASET = WORK / "datasets/{dataset}"
LOGS = RESULTS / "logs"
DATASETS = [slug(name) for name in experiment.datasets]
NAMED_TABLES = [RESULTS / "tables" / file for file in plan.named_table_files]

# A module puts its prefix before inputs and outputs. Any other path must have it already.
PREFIX = internals.prefix
ROOT = PREFIX / RESULTS
STORE = ROOT.with_name(".downloads")  # shared by all experiments, and never emptied

HALF_THE_CORES = (internals.cores + 1) // 2


wildcard_constraints:
    dataset=one_of(DATASETS),
    model=one_of(map(slug, experiment.models)),
    name=one_of(experiment.datasets),


def told(arguments):
    """A step's arguments other than files, from the names of the job's dataset and model."""
    return lambda wildcards: json.dumps(arguments(*names_in(wildcards)))


def per_dataset(pattern):
    return expand(pattern, dataset=DATASETS)


# The data


def is_given(source):
    """Whether it is a file of the user's, and not a download or the output of another rule."""
    return isinstance(source, File) and not internals.is_made_by_a_rule(PREFIX / source.path)


def is_a_result(path):
    result = path.relative_to(RESULTS) if RESULTS in path.parents else Path("none")
    is_table = result.parent == Path("tables")
    return (is_table or result.parts[0] in ("splits", "predictions")) and plan.may_make(result)


def as_input(source):
    if isinstance(source, File) and is_a_result(source.path):
        with plain_exit():
            raise InputError(f"{source.config_key}: a result has this name, so would replace it.")
    if not is_given(source):
        return source.path if isinstance(source, File) else WORK / "downloads" / source.url.key
    if not (PREFIX / source.path).exists():
        with plain_exit():
            raise source.missing(PREFIX / source.path)
    # Its content counts, and not its time. Braces in its name would be taken for a wildcard.
    return [] if "{" in str(source.path) else ancient(source.path)


def contents(*names):
    """The hashes of the given files. Snakemake would judge a large one by its time alone."""
    return [
        plan.content(name, [PREFIX / s.path for s in plan.sources[name].values() if is_given(s)])
        for name in names or experiment.datasets
    ]


def source_of(key):
    def source(wildcards):
        given = plan.sources[names_in(wildcards)[0]].get(key)
        return as_input(given) if given else []

    return source


def made_sources(wildcards):
    """Those that other rules make. The given ones count by their `contents`."""
    every = (source for sources in plan.sources.values() for source in sources.values())
    return [source.path for source in every if isinstance(source, File) and not is_given(source)]


# The users' own solvers


def solvers_of(*names):
    """The files of a dataset's model, or else of all models."""
    return [file for model in names[1:] or experiment.models for file in plan.solvers[model]]


def solver_files(wildcards):
    return [path for path in map(as_input, solvers_of(*names_in(wildcards))) if path]


def solver_contents(*names):
    return solver_hashes([file.path for file in solvers_of(*names) if is_given(file)], PREFIX)


# Input functions that name no file, but make jobs due


def refuse_touch():
    if internals.is_touching():
        with plain_exit():
            raise InputError(
                "--touch would pass old results off as new. A plain run refits only what changed."
            )


def redo_doubtful_outputs(wildcards):
    refuse_touch()
    internals.force(doubtful_outputs(ROOT, internals))
    return []


def empty_if_its_rule_is_forced(wildcards):
    """Forcing a rule would do nothing while its results are cached."""
    if internals.is_forced(getattr(rules, wildcards.rule)):
        internals.force([ROOT / "work/cache" / wildcards.rule])
    return []


# What is known once a dataset is split


def outline(name):
    refuse_touch()
    return Outline.of(checkpoints.split.get(dataset=slug(name)).output.splits)


def fits_folder(name, model):
    return WORK / "datasets" / slug(name) / "fits" / slug(model)


def fits_of(name):
    return [fits_folder(name, model) for model in experiment.models_for(name, outline(name).task)]


def dataset_fits(wildcards):
    return fits_of(*names_in(wildcards))


def all_fits(wildcards):
    return [folder for name in experiment.datasets for folder in fits_of(name)]


def models_and_predictions(wildcards):
    for name in experiment.datasets:
        data = outline(name)
        for model in experiment.models_for(name, data.task):
            saved = plan.model_files(name, model, data.task)
            # Its job saves the others too, and naming each would cost the square of their number.
            yield f"{RESULTS}/models/{name}/{model}/{saved[0]}"
            if data.has_predictions(len(saved)):
                yield f"{RESULTS}/predictions/{name}/{model}.csv"


# What is known once its figures are drawn


def drawn_figures(wildcards):
    for name in experiment.datasets:
        drawn = Path(checkpoints.draw_figures.get(dataset=slug(name)).output.drawn)
        yield from (f"{RESULTS}/figures/{name}/{path.name}" for path in sorted(drawn.glob("[!.]*")))


def original_if_foreign(wildcards):
    """A job deletes its output first, so the user's file is claimed only for a figure that is drawn."""
    file = f"{wildcards.figure}.{wildcards.format}"
    if not is_foreign(ROOT, f"figures/{wildcards.name}/{file}"):
        return []
    return Path(checkpoints.draw_figures.get(dataset=slug(wildcards.name)).output.drawn, file)


# Results that are copied out of work/


def in_work(file):
    return lambda wildcards: WORK / "datasets" / slug(wildcards.name) / file


def copy_if_there(original, why_not):
    """The command for a file that exists only for some data."""
    complaint = f"echo Error: there is no {{output:q}}: '{why_not}' >&2"
    return f"test -e {original} || {{{{ {complaint}; exit 1; }}}}; cp {original} {{output:q}}"
