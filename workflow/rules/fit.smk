rule cache:
    """Holds each fit, score or verdict under a hash of all that it depends on.

    Snakemake empties a job's outputs before it runs, so the cache is the output of this rule.
    """
    input:
        empty_if_its_rule_is_forced,
    output:
        directory(WORK / "cache/{rule,fit|score|check}"),
    localrule: True
    shell:
        "mkdir -p {output:q}"


rule fit:
    input:
        splits=rules.split.output.splits,
        cache=WORK / "cache/fit",
        solvers=solver_files,
    output:
        directory(DATASET / "fits/{model}"),
    log:
        LOGS / "{dataset}/{model}/fit.log",
    threads: needs.threads()
    resources:
        mem_mb=needs.memory(copies=2),
        runtime=needs.minutes(per_fit=5),
    params:
        json=told(plan.fit),
        code=[code_of("fit"), code_of("select")],
        solvers=told(solver_contents),
        root=PREFIX,
    shell:
        step(
            "fit --splits {input.splits:q} --cache {input.cache:q} --fits {output:q}"
            " --root {params.root:q}"
        )
