rule download:
    output:
        temp(directory(WORK / "downloads/{key}")),
    log:
        LOGS / "download.{key}.log",
    wildcard_constraints:
        key=one_of(plan.downloads),
    localrule: True
    params:
        json=lambda w: json.dumps(plan.download(w.key)),
        store=STORE,
    shell:
        step("download --store {params.store:q} --folder {output:q}")


rule load:
    input:
        source=source_of("source"),
        test_source=source_of("test_source"),
        target_source=source_of("target_source"),
        test_target_source=source_of("test_target_source"),
    output:
        directory(DATASET / "table"),
    log:
        LOGS / "{dataset}/load.log",
    threads: needs.threads(fits=1)
    resources:
        mem_mb=needs.memory(copies=12),
        runtime=needs.minutes(per_fit=0.1),
    params:
        json=told(plan.load),
        content=told(contents),
        code=code_of("load"),
        store=STORE,
    shell:
        step(
            "load --source {input.source:q} --test-source {input.test_source:q}"
            " --target-source {input.target_source:q}"
            " --test-target-source {input.test_target_source:q}"
            " --store {params.store:q} --table {output:q}"
        )


checkpoint split:
    """A checkpoint, since the target's values decide which models suit the dataset."""
    input:
        rules.load.output,
    output:
        splits=directory(DATASET / "splits"),
        parts=DATASET / "parts.csv",
    log:
        LOGS / "{dataset}/split.log",
    resources:
        mem_mb=needs.memory(copies=4),
        runtime=needs.minutes(per_fit=0.1),
    params:
        json=told(plan.split),
        code=code_of("split"),
    shell:
        step("split --table {input:q} --splits {output.splits:q} --parts {output.parts:q}")
