# For `--sdm conda`: jobs with `device: gpu`, under TensorFlow or JAX.
# The pins are those of pyproject.toml. The post-deploy script adds affectprep itself.
channels:
  - conda-forge
dependencies:
  - python=3.13 # it reads the jobs that Snakemake pickles under any supported Python
  - pip
  - pip:
      - beautifulsoup4>=4.13,<5
      - filelock>=3.16
      - ftfy==6.3.1
      - gensim==4.4.0
      - keras==3.15.1
      - keras-hub==0.32.0
      - numba==0.68.1
      - numpy==2.4.6
      - platformdirs>=4,<5
      - pydantic==2.14.4
      - pyyaml>=6,<7
      - rapidfuzz>=4,<5
      - regex==2026.12.32
      - safetensors>=0.8,<1
      - scipy==1.17.1
      - threadpoolctl>=3.5,<4
      - tokenizers==0.23.3
      - tensorflow[and-cuda]==2.22.1
      - jax[cuda12]==0.10.2
