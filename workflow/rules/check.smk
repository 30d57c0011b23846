# Each of these takes at most half the cores, so that neither core idles while one imports.


rule score:
    input:
        splits=rules.split.output.splits,
        fits=dataset_fits,
        cache=WORK / "cache/score",
    output:
        scores=DATASET / "scores.msgpack",
        predictions=directory(DATASET / "predictions"),
    log:
        LOGS / "{dataset}/score.log",
    threads: needs.threads(most=HALF_THE_CORES)
    resources:
        mem_mb=needs.memory(copies=2),
        runtime=needs.minutes(per_fit=0.5),
    params:
        json=told(lambda name: {"dataset": name}),
        code=code_of("score"),
    shell:
        step(
            "score --splits {input.splits:q} --fits {input.fits:q} --cache {input.cache:q}"
            " --scores {output.scores:q} --predictions {output.predictions:q}"
        )


rule check:
    input:
        splits=rules.split.output.splits,
        fits=dataset_fits,
        cache=WORK / "cache/check",
    output:
        DATASET / "checks.msgpack",
    log:
        LOGS / "{dataset}/check.log",
    threads: needs.threads(most=HALF_THE_CORES)
    resources:
        mem_mb=needs.memory(copies=5),
        runtime=needs.minutes(per_fit=2),
    params:
        json=told(lambda name: {"dataset": name}),
        code=code_of("check"),
    shell:
        step("check --fits {input.fits:q} --cache {input.cache:q} --checks {output:q}")
