lexicons_jobs = study.stage("lexicons")


rule lexicons:
    """Build the tagger's arrays, the antonyms and the other word lists."""
    input:
        lexicons_jobs.input,
    output:
        directory(lexicons_jobs.output),
    log:
        lexicons_jobs.log,
    benchmark:
        lexicons_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: lexicons_jobs.threads
    resources:
        **lexicons_jobs.resources,
    params:
        entry=lexicons_jobs.entry,
    script:
        "../scripts/build.py"


annotate_jobs = study.stage("annotated")


rule annotate:
    """Tokenise and tag a shard, once for all recipes."""
    input:
        annotate_jobs.input,
    output:
        directory(annotate_jobs.output),
    log:
        annotate_jobs.log,
    benchmark:
        annotate_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: annotate_jobs.threads
    resources:
        **annotate_jobs.resources,
    params:
        entry=annotate_jobs.entry,
    script:
        "../scripts/build.py"


apply_jobs = study.stage("tokens")


rule apply:
    """Apply a recipe to a shard."""
    input:
        apply_jobs.input,
    output:
        directory(apply_jobs.output),
    log:
        apply_jobs.log,
    benchmark:
        apply_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: apply_jobs.threads
    resources:
        **apply_jobs.resources,
    params:
        entry=apply_jobs.entry,
    script:
        "../scripts/build.py"


measure_jobs = study.stage("audits")


rule measure:
    """Add up the shards' counts of what a recipe did."""
    input:
        measure_jobs.input,
    output:
        directory(measure_jobs.output),
    log:
        measure_jobs.log,
    benchmark:
        measure_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: measure_jobs.threads
    resources:
        **measure_jobs.resources,
    params:
        entry=measure_jobs.entry,
    script:
        "../scripts/build.py"


describe_jobs = study.stage("statistics")


rule describe:
    """Count a dataset's tokens and habits."""
    input:
        describe_jobs.input,
    output:
        directory(describe_jobs.output),
    log:
        describe_jobs.log,
    benchmark:
        describe_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: describe_jobs.threads
    resources:
        **describe_jobs.resources,
    params:
        entry=describe_jobs.entry,
    script:
        "../scripts/build.py"
