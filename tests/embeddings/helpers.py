from affectprep import embeddings
from affectprep.embeddings.cooccurrence import count_shard
from affectprep.embeddings.settings import TYPES
from affectprep.text.blocks import Corpus, write_shard
from affectprep.text.raw import in_blocks
from affectprep.text.tokenizer import tokenize


def corpus(folder, documents, shards=1, block=10**9):
    blocks = [
        (f"block-{i:06}", tokenize(part).written())
        for i, part in enumerate(in_blocks(documents, block))
    ]
    folders = [folder / f"shard-{shard}" for shard in range(shards)]
    for shard, path in enumerate(folders):
        path.mkdir(parents=True)
        write_shard(blocks[shard::shards], path)
    return Corpus(folders)


def job(folder, text, kind, seed=1, **settings):
    model = TYPES[kind](type=kind, **settings)
    folder.mkdir()
    prepared = []
    for shard in text.shards if kind == "glove" else ():
        prepared.append(folder / shard.name)
        prepared[-1].mkdir()
        count_shard(
            text, Corpus([shard]), prepared[-1], model.window, model.min_count, model.memory_mb
        )
    return embeddings.Training(
        model, text, seed, model.threads, folder, folder.parent / "checkpoints", prepared
    )


def trained(*arguments, **settings):
    """The embedding, and the facts of its training."""
    training = job(*arguments, **settings)
    facts = embeddings.module_of(training.settings).train(training)
    return embeddings.module_of(training.settings).load(training.settings, training.folder), facts
