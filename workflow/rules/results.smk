# Nothing outside work/ and logs/ changes until every fit is scored and checked. Then `provenance`
# withdraws the older results, and the rules after it write the new ones.


rule begin:
    """Runs whenever anything has changed. Every result comes after it, so none is ever stale."""
    input:
        made_sources,
        solver_files,
        redo_doubtful_outputs,
    output:
        RESULTS / BEGUN,
    log:
        LOGS / "begin.log",
    priority: 1
    localrule: True
    params:
        json=told(dict),
        experiment=plan.fingerprint(),
        content=told(contents),
        solvers=told(solver_contents),
        root=ROOT,
    shell:
        step("begin --results {params.root:q} --begun {output:q}")


rule provenance:
    input:
        begun=rules.begin.output,
        fits=all_fits,
        parts=per_dataset(rules.split.output.parts),
        predictions=per_dataset(rules.score.output.predictions),
        checks=per_dataset(rules.check.output),
    output:
        provenance=RESULTS / "provenance.json",
        resolved=RESULTS / "config.yaml",
        computed=RESULTS / COMPUTED,
    log:
        LOGS / "provenance.log",
    localrule: True
    params:
        json=told(plan.provenance),
    shell:
        step(
            "provenance --begun {input.begun:q} --fits {input.fits:q} --parts {input.parts:q}"
            " --predictions {input.predictions:q} --provenance {output.provenance:q}"
            " --resolved {output.resolved:q} --computed {output.computed:q}"
        )


rule write_tables:
    input:
        rules.provenance.output.computed,
        fits=all_fits,
        scores=per_dataset(rules.score.output.scores),
        checks=per_dataset(rules.check.output),
    output:
        tables=[RESULTS / "tables" / file for file in table_files()],
        summary=RESULTS / "summary.txt",
        margins=RESULTS / WINNING_MARGINS,
    log:
        LOGS / "tables.log",
    priority: 2  # before the figures, which may fail for want of a font
    resources:
        mem_mb=needs.memory(copies=20),
        runtime=needs.minutes(per_fit=0.01),
    params:
        json=told(plan.written_tables),
    shell:
        step(
            "tables --fits {input.fits:q} --scores {input.scores:q} --checks {input.checks:q}"
            " --tables {output.tables:q} --summary {output.summary:q} --margins {output.margins:q}"
        )


if NAMED_TABLES:

    rule write_named_tables:
        """Apart from the others, so that a mistake in one of these costs none of those."""
        input:
            rules.write_tables.output.summary,
            fits=all_fits,
            scores=per_dataset(rules.score.output.scores),
            checks=per_dataset(rules.check.output),
        output:
            NAMED_TABLES,
        log:
            LOGS / "named_tables.log",
        priority: 2
        resources:
            mem_mb=needs.memory(copies=20),
            runtime=needs.minutes(per_fit=0.01),
        params:
            json=told(plan.named_tables),
            root=ROOT,
        shell:
            step(
                "named_tables --results {params.root:q} --fits {input.fits:q}"
                " --scores {input.scores:q} --checks {input.checks:q} --files {output:q}"
            )


rule verdict:
    """Fails on a mismatch, once the tables are written."""
    input:
        fits=all_fits,
        checks=per_dataset(rules.check.output),
        table=RESULTS / "tables/verification.csv",
    output:
        touch(WORK / "verdict"),
    log:
        LOGS / "verdict.log",
    localrule: True
    params:
        json=told(dict),
    shell:
        step("verdict --fits {input.fits:q} --checks {input.checks:q} --table {input.table:q}")


rule place_split:
    input:
        rules.provenance.output.computed,
        parts=in_work("parts.csv"),
    output:
        RESULTS / "splits/{name}.csv",
    localrule: True
    shell:
        "cp {input.parts:q} {output:q}"


rule place_predictions:
    input:
        rules.provenance.output.computed,
        folder=in_work("predictions"),
    output:
        RESULTS / "predictions/{name}/{entry}.csv",
    wildcard_constraints:
        entry=one_of(experiment.models),
    localrule: True
    shell:
        copy_if_there(
            "{input.folder:q}/{wildcards.entry:q}.csv",
            "the model does not suit the dataset, or its predictions are too many or in Spark.",
        )


# One job saves a whole sweep, so there is a rule for each list of file names. Most entries have
# only model.json.
for number, (files, entries) in enumerate(plan.entries_by_model_files.items(), 1):

    rule:
        name:
            f"save_models_{number}" if number > 1 else "save_models"
        input:
            rules.provenance.output.computed,
            fits=lambda w: fits_folder(*Path(w.entry).parts),
        output:
            [RESULTS / "models/{entry}" / file for file in files],
        log:
            LOGS / "{entry}/models.log",
        wildcard_constraints:
            entry=one_of(entries),
        localrule: True
        params:
            json=lambda w: json.dumps(dict(zip(("dataset", "model"), Path(w.entry).parts))),
            folder=lambda w, output: Path(output[0]).parent,
            root=ROOT,
        shell:
            step(
                "models --results {params.root:q} --fits {input.fits:q} --folder {params.folder:q}"
            )


if OUTDATED := outdated_results(ROOT, plan.may_make):

    rule refuse_outdated:
        """A file that no rule makes would be handed on as it is."""
        input:
            rules.provenance.output.computed,
        output:
            [RESULTS / file for file in OUTDATED],
        localrule: True
        params:
            names=lambda w: listing(OUTDATED),
        shell:
            "echo Error: a file that was asked for is among those that the config no longer makes:"
            " {params.names:q} >&2; false"
