classify_jobs = study.stage("runs")


rule classify:
    """Train one replicate of a classifier on each fold, and keep its predictions."""
    input:
        classify_jobs.input,
    output:
        directory(classify_jobs.output),
    log:
        classify_jobs.log,
    benchmark:
        classify_jobs.benchmark
    wildcard_constraints:
        entry=study.on("cpu"),
    conda:
        "../../envs/cpu.yaml"
    threads: classify_jobs.threads
    resources:
        **classify_jobs.resources,
    params:
        entry=classify_jobs.entry,
    script:
        "../scripts/build.py"


use rule classify as classify_gpu with:
    wildcard_constraints:
        entry=study.on("gpu"),
    conda:
        "../../envs/gpu.yaml"
    resources:
        **classify_jobs.resources,
        accelerator_jobs=1,
        gpu=classify_jobs.accelerators,


use rule classify as classify_tpu with:
    wildcard_constraints:
        entry=study.on("tpu"),
    conda:
        "../../envs/tpu.yaml"
    resources:
        **classify_jobs.resources,
        accelerator_jobs=1,
