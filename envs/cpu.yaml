# For `--sdm conda`: every job that uses no accelerator.
# The post-deploy script adds affectprep itself.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - gensim=4.4.0 # pip has no build of it for this Python
  - pip
  - pip:
      # With the constraints' digest 1774137cccbd here, Snakemake builds this anew when they change.
      - -c "${AFFECTPREP_ROOT}/constraints.txt"
      - beautifulsoup4
      - demoji
      - filelock
      - ftfy
      - nltk
      - numba
      - numpy
      - onnx
      - onnxruntime
      - platformdirs
      - pydantic
      - pyspellchecker
      - python-calamine
      - pyyaml
      - rapidfuzz
      - regex
      - requests
      - scikit-learn
      - scipy
      - tabulate
      - threadpoolctl
      - tqdm
      - vadersentiment
      - wordfreq
      - h5py
      - jinja2
      - matplotlib
      - mwparserfromhell
      - py-rattler
      - huggingface-hub
      - keras
      - keras-hub
      - safetensors
      - tensorflow
      - tokenizers
      - negspacy
      - spacy
      - pyarrow
      - jax
