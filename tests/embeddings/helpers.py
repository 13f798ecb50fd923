from affectprep.embeddings.base import Training, embedding_types
from affectprep.text.blocks import Corpus, in_blocks, write_shard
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
    model = embedding_types()[kind](type=kind, **settings)
    folder.mkdir()
    prepared = []
    for shard in text.shards if model.preparation else ():
        prepared.append(folder / shard.name)
        prepared[-1].mkdir()
        model.preparation.run(text, Corpus([shard]), prepared[-1])
    return Training(
        model, text, seed, model.threads, folder, folder.parent / "checkpoints", prepared
    )


def trained(*arguments, **settings):
    """The embedding, and the facts of its training."""
    training = job(*arguments, **settings)
    facts = training.settings.train(training)
    return training.settings.load(training.folder), facts
