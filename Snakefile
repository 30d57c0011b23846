# logitlab: load, split, fit, check against statsmodels, then write tables, figures and a report.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/check.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/report.smk"


NUMBERS = [
    *rules.provenance.output,
    *rules.write_tables.output,
    *NAMED_TABLES,
    *rules.verdict.output,
    *expand(rules.place_split.output, name=experiment.datasets),
    *per_dataset(rules.split.output.splits),
    models_and_predictions,
]
PICTURES = [*per_dataset(rules.draw_figures.output.drawn), drawn_figures]
EVERYTHING = [*NUMBERS, *PICTURES, *rules.write_report.output]


if internals.is_deleting_all_output:

    include: "workflow/rules/delete.smk"


rule all:
    default_target: not internals.has_default_target
    input:
        EVERYTHING,


rule tables:
    input:
        NUMBERS,


rule figures:
    input:
        NUMBERS,
        PICTURES,


rule report:
    input:
        EVERYTHING,


onstart:
    internals.filter_local_log(LinePerJob(internals))


onsuccess:
    print_summary(RESULTS)
    internals.cancel_timers()
