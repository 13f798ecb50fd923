# The rules that fill the store, in the order of the flow. They differ only in their stage, which is
# a class in affectprep.store and says what its jobs read, ask for and do.

CHAIN = {
    # Download
    "fetch": "Download and verify a source. No other rule uses the network.",
    "lexicons": "Build the tagger's arrays, the antonyms and the other word lists.",
    "read": "Parse a corpus or dataset into blocks of raw text.",
    "split": "Fix a dataset's folds, for every run to share.",
    # Preprocess
    "annotate": "Tokenise and tag a shard, once for all recipes.",
    "apply": "Apply a recipe to a shard.",
    "measure": "Add up the shards' counts of what a recipe did.",
    "describe": "Count a dataset's tokens and habits.",
    # Embed
    "cooccur": "Count a shard's co-occurrences for GloVe.",
    "embed": "Train one replicate of an embedding, or take in a pretrained one.",
    "probe": "Score static vectors on word similarity and analogies.",
    "features": "Compute a contextual model's vector for each token of a dataset.",
    "convert": "Write a pretrained sentence encoder in the form that ONNX Runtime reads.",
    # Classify. From there on, results.smk tabulates.
    "classify": "Train one replicate of a classifier on each fold, and keep its predictions.",
}
ACCELERATED = ("embed", "features", "classify")  # each also as embed_gpu, embed_tpu and so on


for step, docstring in CHAIN.items():
    for device in ("cpu", "gpu", "tpu") if step in ACCELERATED else ("cpu",):
        rule_name = step if device == "cpu" else f"{step}_{device}"
        jobs = study.jobs(step, device)

        rule:
            name:
                rule_name
            input:
                jobs.input,
            output:
                directory(jobs.output),
            log:
                jobs.log,
            benchmark:
                jobs.benchmark
            wildcard_constraints:
                entry=jobs.keys,
            localrule: step == "fetch"
            conda:
                f"../../envs/{device}.yaml"
            threads: jobs.threads
            resources:
                **jobs.resources,
            params:
                entry=jobs.entry,
            script:
                "../scripts/build.py"

        workflow.get_rule(rule_name).docstring = docstring
