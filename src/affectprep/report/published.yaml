# Figures that the papers print, other than their scores.

# First paper, Table 2: vocabulary and tokens
sizes:
  news:
    basic: [155K, 123.2M]
    spell: [149K, 123.2M]
    stem: [137K, 123.2M]
    punc: [147K, 111.0M]
    neg: [152K, 90.7M]
    stop: [150K, 75.6M]
    pos: [154K, 70.7M]
    all-punc: [151K, 93.7M]
    all-pos: [140K, 90.5M]
    all-stop: [150K, 75.3M]
    all: [110K, 55.2M]
    all-stem: [110K, 58.1M]
    all-spell: [110K, 56.4M]
    all-neg: [110K, 54.3M]
  wikipedia:
    basic: [5.1M, 8.1B]
    all-punc: [4.9M, 7.2B]
    all-pos: [4.8M, 7.0B]
    all-stop: [4.9M, 6.8B]
    all-stem: [4.3M, 6.4B]
    all-spell: [4.6M, 6.1B]
    all: [4.6M, 5.6B]
    all-neg: [4.6M, 5.0B]

# First paper, Table 4 and section 5.6; second paper, Table 2
datasets:
  imdb: {rows: 50000}
  semeval: {rows: 14157}
  airline: {rows: 11541}
  iac: {rows: 3260}
  onion: {rows: 28619}
  reddit: {rows: 1010826}
  alm: {rows: 1206}
  isear: {rows: 5477}
  ssec: {rows: 1017}
  sst5: {rows: 11855}
  ss-twitter:
    rows: 4242
    tokens: 80246
    vocabulary: 22496
    emoticons and emoji: 3467
    slang: 622
    elongated words: 1543
    repeated exclamation marks: 325
    repeated question marks: 152
    repeated stops: 1118
    words in capitals: 2854
  semeval-3way:
    rows: 65854
    tokens: 1454723
    vocabulary: 176578
    emoticons and emoji: 34979
    slang: 5815
    elongated words: 17355
    repeated exclamation marks: 2834
    repeated question marks: 750
    repeated stops: 14115
    words in capitals: 52141
