# Every table of both papers, on one machine: `make STUDY=laptop`.
# `affectprep plan --configfile studies/laptop.yaml` says how long it will take.

name: laptop
seed: 501 # no experiment used these seeds before the claims were fixed
replicates: 3 # but five for the static models, which are quick
classifier_seeds: 1 # in each replicate

corpora:
  news-sample: { words: 10000000, shards: 3 }
  wikipedia-sample: { words: 10000000, shards: 3, window: 10 }
  # Half of each, so that these three differ only in size.
  small-mix: { sources: &both [wikipedia-sample, news-sample], words: 2500000, window: 10 }
  medium-mix: { sources: *both, words: 10000000, shards: 3, window: 10 }
  large-mix: { sources: *both, words: 40000000, shards: 6, window: 10 }

datasets:
  imdb: &capped { train_rows: 8000 }
  semeval: *capped
  airline: *capped
  iac:
  onion: *capped
  reddit-10k:
  alm:
  isear:
  ssec:
  sst5: *capped
  ss-twitter: { validation: 0 } # plain 10-fold; a classifier that tunes does so within its training rows
  semeval-3way: { validation: 0 }
  # One for each task, cut to what fine-tuning gets through in a few core-hours.
  airline-small: { source: airline, train_rows: 1500 }
  onion-small: { source: onion, train_rows: 1500, test: 0.1, validation: 0.03 }
  isear-small: { source: isear, train_rows: 1500, folds: 0 }

models:
  cbow: { replicates: 5, dimensions: 100 }
  skipgram: { replicates: 5, dimensions: 100 }
  # The papers' rates suit far larger corpora. These were chosen by the probes.
  fasttext-cbow: { replicates: 5, dimensions: 100, learning_rate: 0.05, subsample: 0.0001 }
  fasttext-skipgram: { replicates: 5, dimensions: 100 }
  glove: { replicates: 5, dimensions: 100, epochs: 15, x_max: 10, learning_rate: 0.15 }
  # At this size, both need skip-gram's vectors to start from. See docs/benchmarks.md.
  elmo:
    from_skipgram: true
    first_layer: 0.67
    characters: 16
    filters: [8, 8, 16]
    highways: 1
    cells: 128
    projection: 96
    negatives: 256
    max_vocabulary: 50000
    dropout: 0 # it sees no text twice
    tokens: 3000000
  bert:
    from_skipgram: true
    head_start: true
    first_layer: 0.67
    feature_layers: 2
    layers: 2
    dimensions: 128
    heads: 2
    negatives: 512
    length: 64
    masking: 0.25
    next_sentence: false
    dropout: 0
    batch: 32
    tokens: 4000000
    learning_rate: 0.002
    warmup: 0.05

classifiers:
  # The second paper has scikit-learn's defaults. Left alone, ours tune their regularisation.
  linear-svc: { regularisation: 1 }
  naive-bayes: { regularisation: 1 }
  logistic-regression: { regularisation: 1 }
  tuned-svc: { type: linear-svc }
  tuned-bayes: { type: naive-bayes }
  tuned-logistic: { type: logistic-regression }
  lstm-paper: { units: 32, learning_rate: 0.004 } # the paper's 128 units take several times as long
  encoder: { name: sentence-transformers/all-MiniLM-L6-v2 } # the model that `finetuned` starts from

tables:
  # ---- The first paper ----
  table2:
    title: The corpora under each recipe
    kind: sizes
    texts:
      news-sample: [basic, spell, stem, punc, neg, stop, pos, all-punc, all-pos, all-stop, all, all-stem, all-spell, all-neg]
      wikipedia-sample: [basic, all-punc, all-pos, all-stop, all-stem, all-spell, all, all-neg]
  table4:
    title: The labelled datasets
    kind: datasets
    datasets: &nine [imdb, semeval, airline, iac, onion, reddit-10k, alm, isear, ssec]
  table5:
    title: Each Set A factor, and all but each, on the news corpus
    corpus: news-sample
    models: [cbow, skipgram]
    datasets: *nine
    recipes: [stop, spell, stem, punc, pos, neg, neg-negex, all, all-neg, all-pos, all-punc, all-spell, all-stop, all-stem]
  table6:
    title: All Set A factors but each, on Wikipedia
    corpus: wikipedia-sample
    models: &seven [cbow, skipgram, fasttext-cbow, fasttext-skipgram, glove, elmo, bert]
    replicates: &once { elmo: 1, bert: 1 } # more would take many hours, and 100 GB of features
    datasets: *nine
    recipes: [all, all-neg, all-pos, all-punc, all-spell, all-stop, all-stem]
  table7: &table7
    title: Set A on the corpus (pre), on the dataset (post) and on both
    corpus: wikipedia-sample
    models: *seven
    datasets: *nine
    recipes: [set-a] # each model's own `set_a`
    placements: [pre, post, both]
  figure2:
    title: Scores and relative gains under Set A, by dataset
    kind: gains
    table: table7
    row: pre
  table8: &table8
    title: Set B beside Set A, on the corpus
    corpus: wikipedia-sample
    models: *seven
    datasets: *nine
    replicates: *once
    recipes: [all, set-a, set-b]
  table9: &table9
    <<: *table7
    title: Set B on the corpus (pre), on the dataset (post) and on both
    replicates: *once
    recipes: [set-b]
  table10: &table10
    title: Set B on the corpus (pre), the task's Set C on the dataset (post), and both
    corpus: wikipedia-sample
    models: *seven
    datasets: *nine
    replicates: *once
    rows:
      pre: { corpus: set-b }
      post: { dataset: set-c } # for sarcasm and emotion, lemma or stem as validation decides
      both: { corpus: set-b, dataset: set-c }
  table11:
    title: Set B with Set C, beside vectors pretrained for affect
    corpus: wikipedia-sample
    models: [sswe, deepmoji, ewe, fasttext-cbow, fasttext-skipgram, cbow, skipgram, glove, elmo, bert]
    datasets: *nine
    replicates: *once
    rows:
      best: { corpus: set-b, dataset: set-c }
  table12: { <<: *table7, title: "SST-5: Set A in each placement", datasets: [sst5] }
  table13: { <<: *table8, title: "SST-5: Set B beside Set A", datasets: [sst5] }
  table14: { <<: *table9, title: "SST-5: Set B in each placement", datasets: [sst5] }
  table15: { <<: *table10, title: "SST-5: Set B with Set C", datasets: [sst5] }

  # ---- The second paper ----
  twitter-datasets:
    title: The two tweet datasets
    kind: datasets
    datasets: &tweets [ss-twitter, semeval-3way]
    habits: true
  twitter-tokens:
    title: Tokens and vocabulary under each technique
    kind: sizes
    texts:
      ss-twitter: &techniques
        - tweet-basic
        - tweet-numbers
        - tweet-repeats
        - tweet-caps
        - tweet-lowercase
        - tweet-slang
        - tweet-elongated
        - tweet-contractions
        - tweet-antonyms
        - tweet-not
        - tweet-stop
        - tweet-stem
        - tweet-lemma
        - tweet-urls
        - tweet-spell
        - tweet-punc
      semeval-3way: *techniques
  twitter-accuracy: &twitter-accuracy
    title: Each technique under three linear classifiers
    models: [linear-svc, naive-bayes, logistic-regression]
    datasets: *tweets
    baseline: tweet-basic
    recipes: *techniques
    placements: [post]
    metric: accuracy
  twitter-categories:
    title: The techniques, graded
    kind: categories
    table: twitter-accuracy

  # ---- Beyond the papers ----
  twitter-tuned:
    <<: *twitter-accuracy
    title: Each technique under the same three classifiers, tuned
    models: [tuned-svc, tuned-bayes, tuned-logistic]
  twitter-factorial:
    title: Five techniques in every combination
    kind: factorial
    models: [logistic-regression]
    datasets: *tweets
    baseline: tweet-basic
    factors: [tweet-lowercase, tweet-stem, tweet-not, stop, punc]
    metric: accuracy
  deletions:
    title: Every factor on either side, and deleting function words from the labelled data
    corpus: wikipedia-sample
    models: [cbow, skipgram, fasttext-cbow, fasttext-skipgram, glove]
    datasets: *nine
    rows:
      all-pre: { corpus: all }
      all-post: { dataset: all }
      stop-post: { dataset: stop }
      pos-post: { dataset: pos }
  deletions-by-task:
    title: The same, by task
    kind: tasks
    groups: { word vectors: deletions }
  encoders:
    title: The main factors on the labelled data, from n-grams to a fine-tuned transformer
    corpus: wikipedia-sample
    models: [ngrams, skipgram, encoder, finetuned]
    datasets: [airline-small, onion-small, isear-small]
    replicates: { finetuned: 1 } # a fit takes some minutes
    baseline: raw
    # Every factor also splits the text into tokens, which is all that tweet-basic does.
    recipes: [tweet-basic, basic, raw+punc, raw+spell, raw+neg, raw+pos, raw+stop, raw+stem]
    placements: [post]
  steps:
    title: Each step's effect, by task and by kind of model
    kind: tasks
    groups:
      n-grams: encoders:ngrams
      LSTM on word vectors: encoders:skipgram
      sentence encoder: encoders:encoder
      fine-tuned transformer: encoders:finetuned
  placements:
    title: Set A in each placement, by task
    kind: tasks
    groups:
      word vectors: { table: table7, models: [cbow, skipgram, fasttext-cbow, fasttext-skipgram, glove] }
      ELMo and BERT: { table: table7, models: [elmo, bert] }
  small-corpus: { <<: *table7, title: Table 7 on 2.5 M words, corpus: small-mix, models: [skipgram] }
  medium-corpus: { <<: *table7, title: Table 7 on 10 M words, corpus: medium-mix, models: [skipgram] }
  large-corpus: { <<: *table7, title: Table 7 on 40 M words, corpus: large-mix, models: [skipgram] }
  corpus-size:
    title: Whether Set A's effects shrink or grow with the corpus
    kind: tasks
    groups: { 2.5 M words: small-corpus, 10 M words: medium-corpus, 40 M words: large-corpus }
    trend: true
  vectors:
    title: Word similarity, and whether happy is nearer to joy than to sad
    kind: probes
    tables: [table5, table6, table7, table8, table9, table10, table11]
  authors:
    title: The unmasked classifier of the first paper's authors
    optional: true
    corpus: news-sample
    models: [cbow]
    datasets: *nine
    classifier: authors

second_classifier: lstm-paper
second_tables: [table7, table5:cbow]

# Each is one contrast, over the datasets and models that its two sides share.
claims:
  neg-is-best:
    says: Negation is the best single factor
    better: table5/neg
    worse: { table: table5, rows: [stop, spell, stem, punc, pos] }
    each: true
  all-stop-beats-all: { says: Keeping stop words beats using every factor, better: table6/all-stop, worse: table6/all }
  all-stem-beats-all: { says: Leaving out stemming beats using every factor, better: table6/all-stem, worse: table6/all }
  set-a-helps: { says: Set A on the corpus beats basic, better: table7/pre, worse: table7/basic }
  pre-beats-post: { says: Set A does more on the corpus than on the dataset, better: table7/pre, worse: table7/post }
  both-adds-little:
    says: Under Set A, both adds less than a point to pre
    better: table7/pre
    worse: table7/both
    margin: 1
  set-b-beats-set-a: { says: Set B beats Set A, better: table8/set-b, worse: table8/set-a }
  b-with-c-is-best:
    says: Set B with Set C beats either alone
    better: table10/both
    worse: { table: table10, rows: [pre, post] }
    each: true
  emotion-gains-most:
    says: Emotion gains more from Set A than sentiment and sarcasm do
    better: { table: table7, rows: [pre], minus: basic, tasks: [emotion] }
    worse: { table: table7, rows: [pre], minus: basic, tasks: [sentiment, sarcasm] }
  wikipedia-beats-news:
    says: Wikipedia beats news as a corpus
    better: { table: table6, rows: &shared [basic, all, all-neg, all-pos, all-punc, all-spell, all-stop, all-stem] }
    worse: { table: table5, rows: *shared }
  trained-beats-pretrained:
    says: The trained vectors beat those pretrained for affect
    better: { table: table11, rows: [best], models: *seven }
    worse: { table: table11, rows: [pretrained], models: [sswe, deepmoji, ewe] }
  tweet-stem-helps:
    says: On tweets, stemming helps
    better: twitter-accuracy/tweet-stem
    worse: twitter-accuracy/tweet-basic
  tweet-numbers-helps:
    says: On tweets, removing numbers helps
    better: twitter-accuracy/tweet-numbers
    worse: twitter-accuracy/tweet-basic
  tweet-repeats-helps:
    says: On tweets, marking repeated punctuation helps
    better: twitter-accuracy/tweet-repeats
    worse: twitter-accuracy/tweet-basic
  # No test can show a gain of exactly nothing, so "does not help" is a gain under a quarter point.
  tweet-punc-does-not-help:
    says: On tweets, removing punctuation does not help
    better: twitter-accuracy/tweet-basic
    worse: twitter-accuracy/tweet-punc
    margin: 0.25
  tweet-caps-does-not-help:
    says: On tweets, marking capitals does not help
    better: twitter-accuracy/tweet-basic
    worse: twitter-accuracy/tweet-caps
    margin: 0.25
  tweet-slang-does-not-help:
    says: On tweets, replacing slang does not help
    better: twitter-accuracy/tweet-basic
    worse: twitter-accuracy/tweet-slang
    margin: 0.25
  tweet-spell-does-not-help:
    says: On tweets, spelling correction does not help
    better: twitter-accuracy/tweet-basic
    worse: twitter-accuracy/tweet-spell
    margin: 0.25
  tweet-antonyms-does-not-help:
    says: On tweets, replacing negations by antonyms does not help
    better: twitter-accuracy/tweet-basic
    worse: twitter-accuracy/tweet-antonyms
    margin: 0.25
  # These three are ours. Earlier runs suggested them, on the same datasets.
  stem-helps-emotion:
    says: Stemming alone helps emotion
    better: { table: table5, rows: [stem], tasks: [emotion] }
    worse: { table: table5, rows: [basic], tasks: [emotion] }
  function-words-carry-sarcasm:
    says: Deleting function words hurts sarcasm
    better: { table: deletions, rows: [basic], tasks: [sarcasm] }
    worse: { table: deletions, rows: [stop-post, pos-post], tasks: [sarcasm] }
  all-pre-beats-post:
    says: Using every factor does better on the corpus than on the dataset
    better: deletions/all-pre
    worse: deletions/all-post
