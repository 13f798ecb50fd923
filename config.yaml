# The default study: a first answer in under ten minutes on two cores, from NLTK's small texts.
# Copy it to make your own, and run that with `snakemake --configfile mine.yaml --cores 4`.
# docs/config.md lists every key.

name: quick # the results go to results/quick
replicates: 3 # each retrains embedding and classifier; an interval needs at least two

corpora: # what the embeddings learn from
  nltk-text:

datasets: # labelled text
  sentence-polarity: { train_rows: 4000 }
  pros-cons: { train_rows: 4000 }

models:
  cbow: { dimensions: 100, set_a: all-stop }

classifiers:
  lstm: { units: 64 }

tables: # each name is also a target: `snakemake table7 --cores 4`
  main:
    title: Two recipes on the corpus (pre), on the labelled data (post) and on both
    recipes: [all-stop, set-b]
    placements: [pre, post, both]
    recommend: true

  # The first paper's tables, at this size. An optional table is built only when it is named.
  table5:
    title: Each Set A factor, and all but each, on the corpus
    optional: true
    models: [cbow]
    recipes:
      [stop, spell, stem, punc, pos, neg, neg-negex, all, all-neg, all-pos, all-punc, all-spell, all-stop, all-stem]
  table7:
    title: Set A on the corpus, on the labelled data and on both
    recipes: [set-a] # the model's own `set_a`
    placements: [pre, post, both]
