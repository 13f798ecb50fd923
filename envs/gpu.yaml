# For `--sdm conda`: jobs with `device: gpu`, under TensorFlow or JAX.
# The post-deploy script adds affectprep itself.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      # With the constraints' digest 1774137cccbd here, Snakemake builds this anew when they change.
      - -c "${AFFECTPREP_ROOT}/constraints.txt"
      - beautifulsoup4
      - demoji
      - filelock
      - ftfy
      - jinja2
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
      - huggingface-hub
      - keras
      - keras-hub
      - safetensors
      - tokenizers
      - tensorflow[and-cuda]
      - jax[cuda12]
