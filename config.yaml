# The default study: a first answer in a few minutes on two cores, from NLTK's small texts.
# Copy it to make your own, and run that with `snakemake --configfile mine.yaml --cores 4`.
# docs/settings.md lists every key.

name: quick # the results go to results/quick
replicates: 3 # each retrains the embedding; an interval needs at least two
classifier_seeds: 2 # classifiers on each of those embeddings

corpora: # what the embeddings learn from
  nltk-text:

datasets: # labelled text
  sentence-polarity: { folds: 3 } # every row is tested once
  pros-cons: { train_rows: 4000 }

models:
  skipgram: { dimensions: 100, window: 10, epochs: 10 }
  cbow: { dimensions: 100, set_a: all-stop } # for the optional tables

tables: # each name is also a target: `snakemake factors --cores 4`
  main:
    title: Set A but for stop words, on the corpus (pre), on the labelled data (post) and on both
    models: [skipgram]
    recipes: [all-stop]
    placements: [pre, post, both]
  factors:
    title: Each factor alone on the labelled data, for a classifier that needs no corpus
    models: [ngrams]
    recipes: [raw, stop, punc, pos, neg, spell, stem, basic+lemma]
    placements: [post]

  # The first paper's tables, at this size. An optional table is built only when it is named.
  table5:
    title: Each Set A factor, and all but each, on the corpus
    optional: true
    models: [cbow]
    recipes: [stop, spell, stem, punc, pos, neg, all, all-neg, all-pos, all-punc, all-spell, all-stop, all-stem]
  table7:
    title: Set A on the corpus, on the labelled data and on both
    optional: true
    models: [cbow]
    recipes: [set-a] # the model's own `set_a`
    placements: [pre, post, both]

claims: # each is one contrast, fixed before the study runs
  vectors-help: { says: Trained vectors beat random ones, better: main/basic, worse: main/random }
  pre-helps: { says: Cleaning the corpus helps the LSTM, better: main/pre, worse: main/basic }
  post-helps: { says: Cleaning the labelled data helps the LSTM, better: main/post, worse: main/basic }
  pre-beats-post: { says: Cleaning the corpus beats cleaning the labelled data, better: main/pre, worse: main/post }
  stop-helps: { says: Removing stop words helps n-grams, better: factors/stop, worse: factors/basic, negligible: 0.5 }
  punc-helps: { says: Removing punctuation helps n-grams, better: factors/punc, worse: factors/basic, negligible: 0.5 }
  spell-helps: { says: Correcting spelling helps n-grams, better: factors/spell, worse: factors/basic, negligible: 0.5 }
  stem-helps: { says: Stemming helps n-grams, better: factors/stem, worse: factors/basic, negligible: 0.5 }
