checkpoint draw_figures:
    """A checkpoint, since the fits decide which figures apply."""
    input:
        computed=rules.provenance.output.computed,
        splits=rules.split.output.splits,
        fits=dataset_fits,
        scores=rules.score.output.scores,
        checks=rules.check.output,
    output:
        drawn=directory(DATASET / "drawn"),
        previews=report(
            directory(DATASET / "figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="Figures",
            subcategory=lambda w: names_in(w)[0],
            labels={"figure": "{figure}"},
        ),
    log:
        LOGS / "{dataset}/figures.log",
    priority: 1
    threads: min(1 + (internals.cores - 1) // len(DATASETS), 4)
    resources:
        mem_mb=needs.memory(copies=3),
        runtime=needs.minutes(per_fit=0.1),
    params:
        json=told(plan.figures),
        root=ROOT,
    shell:
        step(
            "figures --results {params.root:q} --fits {input.fits:q} --scores {input.scores:q}"
            " --checks {input.checks:q} --drawn {output.drawn:q} --previews {output.previews:q}"
        )


rule place_figure:
    input:
        original_if_foreign,
        drawn=in_work("drawn"),
    output:
        RESULTS / "figures/{name}/{figure}.{format}",
    wildcard_constraints:
        figure=one_of(FIGURES),
        format=one_of(experiment.figures.formats),
    localrule: True
    shell:
        copy_if_there(
            "{input.drawn:q}/{wildcards.figure}.{wildcards.format}",
            "the figure does not apply to this dataset, or figures.only leaves it out.",
        )


rule write_report:
    input:
        NAMED_TABLES,
        fits=all_fits,
        scores=per_dataset(rules.score.output.scores),
        checks=per_dataset(rules.check.output),
        previews=per_dataset(DATASET / "figures"),
        provenance=rules.provenance.output.provenance,
        margins=rules.write_tables.output.margins,
    output:
        report(
            RESULTS / "report.html",
            caption="../report/page.rst",
            category="Report",
            labels={"page": "Findings, tables and figures"},
        ),
    log:
        LOGS / "report.log",
    priority: 1
    params:
        json=told(plan.report),
    shell:
        step(
            "report --fits {input.fits:q} --scores {input.scores:q} --checks {input.checks:q}"
            " --previews {input.previews:q} --provenance {input.provenance:q} --report {output:q}"
            " --margins {input.margins:q}"
        )
