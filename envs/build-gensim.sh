#!/usr/bin/env bash
# Installs gensim for the Python that is named. It needs C and C++ compilers, and takes a minute.
# gensim 4.4 has no wheel for Python 3.14, and the C that its source ships is too old for it.
set -euo pipefail
pip=("${1:-python}" -m pip --quiet)
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

"${pip[@]}" download --no-deps --no-binary gensim --dest "$scratch" gensim==4.4.0
tar -xzf "$scratch"/gensim-*.tar.gz -C "$scratch" --strip-components 1
# Without those files, the build has Cython write new ones.
find "$scratch/gensim" \( -name '*.c' -o -name '*.cpp' \) -delete
# The search by edit distance has no source for Cython, and affectprep does not use it.
sed -i.old -e /fastss/d -e /Levenshtein/d "$scratch/setup.py" "$scratch/gensim/similarities/__init__.py"
"${pip[@]}" install "$scratch"
