#!/usr/bin/env bash
# mixedlm is not on conda-forge, and a pin file cannot hold a pip package.
set -euo pipefail
"$CONDA_PREFIX/bin/python" -I -m pip install --quiet --no-cache-dir --no-deps mixedlm==1.3.0
