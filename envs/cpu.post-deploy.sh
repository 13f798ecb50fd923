#!/usr/bin/env bash
# Let the environment import whichever affectprep runs the workflow. The Snakefile says where it is.
set -euo pipefail
packages="$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
echo 'import os, sys; sys.path += filter(None, [os.getenv("AFFECTPREP_PATH")])' >"$packages/affectprep.pth"
