cooccur_jobs = study.stage("cooccurrences")


rule cooccur:
    """Count a shard's co-occurrences for GloVe."""
    input:
        cooccur_jobs.input,
    output:
        directory(cooccur_jobs.output),
    log:
        cooccur_jobs.log,
    benchmark:
        cooccur_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: cooccur_jobs.threads
    resources:
        **cooccur_jobs.resources,
    params:
        entry=cooccur_jobs.entry,
    script:
        "../scripts/build.py"


embed_jobs = study.stage("embeddings")


rule embed:
    """Train one replicate of an embedding, or take in a pretrained one."""
    input:
        embed_jobs.input,
    output:
        directory(embed_jobs.output),
    log:
        embed_jobs.log,
    benchmark:
        embed_jobs.benchmark
    wildcard_constraints:
        entry=study.on("cpu"),
    conda:
        "../../envs/cpu.yaml"
    threads: embed_jobs.threads
    resources:
        **embed_jobs.resources,
    params:
        entry=embed_jobs.entry,
    script:
        "../scripts/build.py"


probe_jobs = study.stage("probes")


rule probe:
    """Score static vectors on word similarity."""
    input:
        probe_jobs.input,
    output:
        directory(probe_jobs.output),
    log:
        probe_jobs.log,
    benchmark:
        probe_jobs.benchmark
    conda:
        "../../envs/cpu.yaml"
    threads: probe_jobs.threads
    resources:
        **probe_jobs.resources,
    params:
        entry=probe_jobs.entry,
    script:
        "../scripts/build.py"


features_jobs = study.stage("features")


rule features:
    """Compute a contextual model's vector for each token of a dataset."""
    input:
        features_jobs.input,
    output:
        directory(features_jobs.output),
    log:
        features_jobs.log,
    benchmark:
        features_jobs.benchmark
    wildcard_constraints:
        entry=study.on("cpu"),
    conda:
        "../../envs/cpu.yaml"
    threads: features_jobs.threads
    resources:
        **features_jobs.resources,
    params:
        entry=features_jobs.entry,
    script:
        "../scripts/build.py"


use rule embed as embed_gpu with:
    wildcard_constraints:
        entry=study.on("gpu"),
    conda:
        "../../envs/gpu.yaml"
    resources:
        **embed_jobs.resources,
        accelerator_jobs=1,
        gpu=embed_jobs.accelerators,


use rule embed as embed_tpu with:
    wildcard_constraints:
        entry=study.on("tpu"),
    conda:
        "../../envs/tpu.yaml"
    resources:
        **embed_jobs.resources,
        accelerator_jobs=1,


use rule features as features_gpu with:
    wildcard_constraints:
        entry=study.on("gpu"),
    conda:
        "../../envs/gpu.yaml"
    resources:
        **features_jobs.resources,
        accelerator_jobs=1,
        gpu=features_jobs.accelerators,


use rule features as features_tpu with:
    wildcard_constraints:
        entry=study.on("tpu"),
    conda:
        "../../envs/tpu.yaml"
    resources:
        **features_jobs.resources,
        accelerator_jobs=1,
