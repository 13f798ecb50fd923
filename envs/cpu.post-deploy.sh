#!/usr/bin/env bash
# Let the environment import the very affectprep that runs the workflow, which the Snakefile names.
set -euo pipefail
ln -sfn "$AFFECTPREP_PACKAGE" "$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/affectprep"
