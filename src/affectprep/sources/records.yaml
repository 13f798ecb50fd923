# The built-in sources. records.py says what each key means.

# Labelled data of the first paper

imdb:
  kind: dataset
  task: sentiment
  reader: imdb
  files: [aclImdb_v1.tar.gz]
  origin: https://ai.stanford.edu/~amaas/data/sentiment/
  repacked: [aclImdb_labelled.tar]
  members: "aclImdb/t*/[pn][oe][sg]/*.txt"
  count: 50000
  words: 11560000
  fingerprint: 8962c5dbafc2d830e6f87b25f4fce4dbfdee22f93c3afee4ba11df892c63475a
  makers: Maas, Daly, Pham, Huang, Ng and Potts (2011). The labels are the reviewers' own ratings.
  terms: No licence stated; citation requested.

semeval: &semeval
  kind: dataset
  task: sentiment
  reader: semeval
  options: {skip: [neutral]}
  files: [twitter-2016train-A.tsv, twitter-2016test-A.tsv]
  origin: https://raw.githubusercontent.com/cbaziotis/datastories-semeval2017-task4/faeee5fd1c2cf38e32179a4676dff53ae01adfa8/dataset/Subtask_A/downloaded/
  count: 14247
  words: 280000
  fingerprint: 7dd085eb6c6b1960a4b1b3d64e952c95d4c8df4f0a60c2ef5d5574973d0ceaee
  makers: Nakov, Rosenthal, Ritter and the other SemEval organisers (2013 to 2017). Labelled by crowd workers.
  terms: No licence stated; Twitter's terms apply to the text.

airline:
  kind: dataset
  task: sentiment
  reader: columns
  options: {text: text, label: airline_sentiment, skip: [neutral]}
  files: [Tweets.csv]
  origin: https://raw.githubusercontent.com/satyajeetkrjha/kaggle-Twitter-US-Airline-Sentiment-/3917cf4dd82acd1604b497d6001a9ea65e2a4b6d/
  count: 11541
  words: 215000
  fingerprint: 4597f020ea2b6a9417f513fd2fbdf8b57eeb70b40d04756085cf46ae75463a80
  makers: CrowdFlower (2015). Labelled by crowd workers.
  terms: Reported as CC BY-NC-SA 4.0.

iac:
  kind: dataset
  task: sarcasm
  reader: columns
  options: {text: text, label: class}
  files: [GEN-sarc-notsarc.csv]
  origin: https://raw.githubusercontent.com/soraby/sarcasm2/d14f736803d0720ca7f2df84b9f71b45d5b45777/sarcasm_v2/
  count: 6520
  words: 285000
  fingerprint: 642d1efd42ae287209ea4faa0fd1b5d6d4ef9d6e33cec8e6fa587d3e86de4c2a
  makers: Oraby, Harrison, Reed, Hernandez, Riloff and Walker (2016). Labelled by crowd workers.
  terms: No licence stated; citation requested.

onion:
  kind: dataset
  task: sarcasm
  reader: columns
  options: {text: headline, label: is_sarcastic}
  files: [Sarcasm_Headlines_Dataset.json]
  origin: https://raw.githubusercontent.com/rishabhmisra/News-Headlines-Dataset-For-Sarcasm-Detection/15c3b49bfdf018eb8f5961fdb4f511ba86cd531f/
  count: 28619
  words: 290000
  fingerprint: 3711871a3e78ebc3e3e1a62f37d49f43ebb7399579e5ce84d5c86903a0eb7ce6
  makers: Rishabh Misra. The label is the publisher, The Onion or HuffPost.
  terms: No licence stated; citation requested.

reddit: &reddit
  kind: dataset
  task: sarcasm
  reader: columns
  options: {text: comment, label: label}
  files: [train-balanced-sarcasm.csv]
  origin: https://huggingface.co/datasets/marcbishara/sarcasm-on-reddit/resolve/main/
  count: 1010826
  words: 10600000
  makers: Khodak, Saunshi and Vodrahalli (2018). Labelled by the commenters' own "/s".
  terms: No licence found; Reddit's terms apply.

reddit-10k:
  <<: *reddit
  stands_for: reddit
  files: [train-balanced-sarcasm-small.csv]
  origin: https://raw.githubusercontent.com/AitoDotAI/sarcasm-on-reddit/30f55134759f255f2d8825b861fb7ee924e561ce/
  count: 10000
  words: 105000
  fingerprint: 901813d67c8da3aa092ced64b4c3e4a3ba12a870bd44f8cdcc22992205c6d944

alm:
  kind: dataset
  task: emotion
  folds: 5
  reader: alm
  files: [GrimmsAll4labsagree.txt, Potter167All4labsagree.txt, hcand460All4labsagree.txt]
  origin: https://raw.githubusercontent.com/GihanMora/emo_detector_new/e040403acd90c2507cb2adbc1d827b20700a1403/datasets/
  count: 1207
  words: 28000
  fingerprint: a8c4a819787e3483ed9fe03dff1abb17233a545bffd973ca92e25bdd71d9016e
  makers: Cecilia Ovesdotter Alm. Sentences on which both annotators agree.
  terms: Any use, if the notice of its readme is kept.

isear:
  kind: dataset
  task: emotion
  folds: 5
  reader: isear
  options: {skip: [shame, guilt]}
  files: [isear.csv]
  origin: https://raw.githubusercontent.com/sinmaniphel/py_isear_dataset/948f4cf80161ea28e6dc5bfb4ad729f21ff47723/
  count: 5477
  words: 118000
  fingerprint: b82aaac017c223d7ac28ffd97f2065b032166d204ad3564cd44c79c75dfe55ad
  makers: Scherer and Wallbott. Respondents described an event for a given emotion.
  terms: Listed as CC BY-NC-SA 3.0.

ssec:
  kind: dataset
  task: emotion
  folds: 5
  reader: ssec
  options: {skip: [anticipation, disgust, trust]}
  files: [train-combined-0.99.csv, test-combined-0.99.csv]
  origin: https://raw.githubusercontent.com/Fireblossom/master_data_collection/15738e63306e4c105992190e1685731dc3f14b5b/data_collection/ssec-aggregated/
  count: 1017
  words: 18000
  fingerprint: ccaa49bd5261e482bc844adf7e9de1f925cdaf6e8e74105687da36ce09e3c766
  makers: Schuff, Barnes, Mohme, Padó and Klinger (2017), and their annotators.
  terms: No licence found; citation requested.

sst5:
  kind: dataset
  task: sentiment
  reader: sst
  files: [trainDevTestTrees_PTB.zip]
  origin: https://nlp.stanford.edu/sentiment/
  members: "trees/*.txt"
  count: 11855
  words: 220000
  fingerprint: 8f09be3ae1ee32f44534a7f0432fa5868e1aea0229680a866de69face5d8f5c6
  makers: Socher and others (2013). Labelled by crowd workers.
  terms: No licence stated.

# Labelled data of the second paper

ss-twitter:
  kind: dataset
  task: sentiment
  folds: 10
  reader: sentistrength
  files: [twitter4242.txt]
  origin: https://raw.githubusercontent.com/hoffmatteo/thesis_code/b70dc2a2837b4a17e6ed0a922339e4dec6e91e13/data/testing/
  count: 4242
  words: 68000
  fingerprint: 50bc3fe1c742941e83789b7a0cc5f8eaed774348c0266c7404fb1f811538b2ea
  makers: Thelwall, Buckley and Paltoglou (SentiStrength), and their coders.
  terms: No licence found.

semeval-3way:
  <<: *semeval
  folder: semeval
  folds: 10
  options: {}
  files:
    - twitter-2013train-A.tsv
    - twitter-2013dev-A.tsv
    - twitter-2013test-A.tsv
    - twitter-2014sarcasm-A.tsv
    - twitter-2014test-A.tsv
    - twitter-2015train-A.tsv
    - twitter-2015test-A.tsv
    - twitter-2016train-A.tsv
    - twitter-2016dev-A.tsv
    - twitter-2016devtest-A.tsv
    - twitter-2016test-A.tsv
    - SemEval2017-task4-test.subtask-A.english.txt
    - Semeval2013-sms_gold.csv
    - LiveJournal-2014_gold.csv
  addresses:
    SemEval2017-task4-test.subtask-A.english.txt: https://raw.githubusercontent.com/cbaziotis/datastories-semeval2017-task4/faeee5fd1c2cf38e32179a4676dff53ae01adfa8/dataset/Subtask_A/gold/SemEval2017-task4-test.subtask-A.english.txt
    Semeval2013-sms_gold.csv: https://raw.githubusercontent.com/xiaowh7/SemEval-2015-Task-10/7e296b62ba8f9204a02e905d738005446d95abe2/dataset/SemEval2013-Task2B/sms/Semeval2013-sms_gold.csv
    LiveJournal-2014_gold.csv: https://raw.githubusercontent.com/xiaowh7/SemEval-2015-Task-10/7e296b62ba8f9204a02e905d738005446d95abe2/dataset/SemEval2014-Task9/LiveJournal-2014/LiveJournal-2014_gold.csv
  count: 65854
  words: 1230000
  fingerprint: 260fd81c3bd22d8e9c78912bd9c6b785d513b83c8db114b965872c968d042c7b

# Corpora

news:
  kind: corpus
  reader: documents
  options: {text: content}
  files: ["articles{1..3}.csv"]
  login: https://www.kaggle.com/snapcrack/all-the-news
  count: 142000
  words: 110000000
  makers: '"All the news" on Kaggle.'
  terms: The articles remain their publishers'.

wikipedia:
  kind: corpus
  reader: documents
  files: [enwiki-20170820.db]
  login: https://www.kaggle.com/jkkphys/english-wikipedia-articles-20170820-sqlite
  count: 4000000
  words: 7000000000
  makers: Wikipedia's contributors.
  terms: CC BY-SA 3.0.

news-sample:
  kind: corpus
  stands_for: news
  reader: documents
  options: {text: content_original, first: 20000}
  files: [ced8111a720948e6a410e52031ace99c4e53f096.tar.gz]
  origin: https://github.com/ramybaly/Article-Bias-Prediction/archive/
  members: "*/data/jsons/*.json"
  count: 20000
  words: 19400000
  fingerprint: 3992cbec69343c3ce0cfa321e1d993a448f6e3f8e8c78c0a2e51ca559efa2ff0
  makers: Baly, Da San Martino, Glass and Nakov (2020), from allsides.com.
  terms: The repository is Apache-2.0; the articles remain their publishers'.

wikipedia-sample:
  kind: corpus
  stands_for: wikipedia
  reader: documents
  files: ["AA/wiki_{00..99}", "AB/wiki_{00..23}"]
  origin: https://raw.githubusercontent.com/JohanMadsen/02807_Project/acb54d6bfce26289b151b0b1a91ed74acbaf6774/Data/Dataset1/
  count: 7457
  words: 20000000
  fingerprint: 94eecde7dfa0c280db5f89722ba6d938dec6c706c89c02a72f261b37c6ad90fb
  makers: Wikipedia's contributors.
  terms: CC BY-SA 3.0.

# The first paper's pretrained baselines. Their files have not been tried, so none has a fingerprint,
# and each count is a little under the published size.

sswe:
  kind: vectors
  reader: text_vectors
  files: [sswe-u.txt]
  origin: https://raw.githubusercontent.com/bluemonk482/tdparse/cfbc5d04cb1c79c512b795ce6e7316252d066fe5/resources/wordemb/sswe/
  count: 137000
  makers: Sentiment-specific word embeddings, unified model, by Tang and others (2014).
  terms: No licence found.

ewe:
  kind: vectors
  reader: text_vectors
  files: [ewe_uni.txt]
  addresses: {ewe_uni.txt: "https://www.dropbox.com/s/wr5ovupf7yl282x/ewe_uni.txt?dl=1"}
  count: 183000
  makers: Emotion-enriched word embeddings, by Agrawal, An and Papagelis (2018).
  terms: No licence found.

deepmoji:
  kind: vectors
  reader: deepmoji
  files: [deepmoji_weights.hdf5, vocabulary.json]
  origin: https://raw.githubusercontent.com/bfelbo/DeepMoji/master/model/
  addresses: {deepmoji_weights.hdf5: "https://www.dropbox.com/s/xqarafsl6a8f9ny/deepmoji_weights.hdf5?dl=1"}
  count: 49000
  makers: DeepMoji, by Felbo and others (2017).
  terms: See its repository.

# NLTK's data: the text of the quick study, and what the factors are built from

nltk-text:
  kind: corpus
  reader: paragraphs
  folder: nltk
  files: [abc.zip, movie_reviews.zip, webtext.zip]
  origin: &nltk https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages/corpora/
  conda: [corpora/abc, corpora/movie_reviews, corpora/webtext]
  members: "*.txt"
  count: 8436
  words: 2460000
  fingerprint: 608affcf1c8a2208e49aa8963653a7565943d0a3157f52594bd3d6888073a7c3
  makers: NLTK's ABC news and web text, and the movie reviews of Pang and Lee.
  terms: The movie reviews are CC BY 4.0; no licence is stated for the rest.

sentence-polarity:
  kind: dataset
  task: sentiment
  reader: sentence_polarity
  folder: nltk
  files: [sentence_polarity.zip]
  origin: *nltk
  conda: [corpora/sentence_polarity]
  members: "*/rt-polarity.*"
  count: 10662
  words: 225000
  fingerprint: 559f72b076e18ce8444b7c94da2ce3de60aa34bc04f746f76c7966a147fe3f81
  makers: Pang and Lee (2005). The labels are the reviews' own verdicts.
  terms: CC BY 4.0.

pros-cons:
  kind: dataset
  task: sentiment
  reader: pros_cons
  folder: nltk
  files: [pros_cons.zip]
  origin: *nltk
  conda: [corpora/pros_cons]
  members: "*/Integrated*.txt"
  count: 45875
  words: 280000
  fingerprint: 1649d9b0cf5da5cef027ee7f355bd757507d3043197dcad4680e017e2cd0a09e
  makers: Ganapathibhotla and Liu (2008). Reviewers filed each remark as a pro or a con.
  terms: CC BY 4.0.

tagger:
  kind: language
  reader: tagger
  folder: nltk
  files: [averaged_perceptron_tagger_eng.zip]
  origin: https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages/taggers/
  conda: [taggers/averaged_perceptron_tagger]
  members: "*.json"
  count: 3
  fingerprint: 75bad097363ca9d6e6caaf0e2bd94c0da4ac05a37e3b83ef1d9f7bc350dc052c
  makers: NLTK's averaged perceptron tagger.
  terms: Listed as MIT, which NLTK's maintainers doubt.

wordnet:
  kind: language
  reader: contents
  folder: nltk
  files: [wordnet.zip]
  origin: *nltk
  conda: [corpora/wordnet]
  members: "wordnet/[a-z]*"
  count: 16
  fingerprint: 2da5bd12a5ec7de0d5049d89c12537a0004f02bf066de48ede946d432da68d72
  makers: WordNet 3.0, Princeton University.
  terms: WordNet licence.

stopwords:
  kind: language
  reader: stopwords
  folder: nltk
  files: [stopwords.zip]
  origin: *nltk
  conda: [corpora/stopwords]
  members: stopwords/english
  count: 171
  fingerprint: 970045f004cd5d59a6e99fec2ec7ba314bef7e32fff581e6e540431fedad10d0
  makers: NLTK's English stop words.
  terms: No licence stated.
