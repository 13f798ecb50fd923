fetch_jobs = study.stage("sources")


rule fetch:
    """Download and verify a source. No other rule uses the network."""
    input:
        fetch_jobs.input,
    output:
        directory(fetch_jobs.output),
    log:
        fetch_jobs.log,
    benchmark:
        fetch_jobs.benchmark
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    threads: fetch_jobs.threads
    resources:
        **fetch_jobs.resources,
    params:
        entry=fetch_jobs.entry,
    script:
        "../scripts/build.py"


read_jobs = study.stage("texts")


rule read:
    """Parse a corpus or dataset into blocks of raw text."""
    input:
        read_jobs.input,
    output:
        directory(read_jobs.output),
    log:
        read_jobs.log,
    benchmark:
        read_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: read_jobs.threads
    resources:
        **read_jobs.resources,
    params:
        entry=read_jobs.entry,
    script:
        "../scripts/build.py"


split_jobs = study.stage("splits")


rule split:
    """Fix a dataset's folds, for every run to share."""
    input:
        split_jobs.input,
    output:
        directory(split_jobs.output),
    log:
        split_jobs.log,
    benchmark:
        split_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: split_jobs.threads
    resources:
        **split_jobs.resources,
    params:
        entry=split_jobs.entry,
    script:
        "../scripts/build.py"
