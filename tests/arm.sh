#!/usr/bin/env bash
# Runs the engine on aarch64 under QEMU, and compares its fits with this x86-64 machine's.
# By hand, on Debian 12:  tests/arm.sh PYTHON FOLDER [words for pytest: -k '' runs all]
# PYTHON is that of the test environment. All that is fetched goes into FOLDER, and is reused.
set -euo pipefail
python=$1
mkdir -p "$2"
folder=$(cd "$2" && pwd)
shift 2
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$folder/root

# Debian's packages are unpacked, not installed, so the system stays as it is.
unpack() {
    local state=$folder/apt-$1
    local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    "${apt[@]}" update
    shift
    "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
}

if [ ! -e "$folder/ready" ]; then
    unpack arm64 python3.11 libstdc++6
    (cd "$folder" && apt-get -qq download qemu-user-static)
    dpkg-deb --fsys-tarfile "$folder"/qemu-user-static_*.deb |
        tar -x -C "$root" ./usr/bin/qemu-aarch64-static
    "$python" -m pip install --quiet --target "$folder/site" --upgrade --no-compile --no-warn-conflicts \
        --only-binary :all: --python-version 3.11 \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
        "$(grep -o 'numba=.*' envs/fit.yaml | sed 's/=/==/')" pandas scipy pyyaml jsonschema \
        simpleeval pooch tenacity charset-normalizer pytest hypothesis pypdf
    touch "$folder/ready"
fi

export VALEARN_TOOLS=$folder/tools OPENBLAS_NUM_THREADS=1
arm() {
    PYTHONPATH=workflow:$folder/site "$root/usr/bin/qemu-aarch64-static" -cpu cortex-a72 \
        -L "$root" "$root/usr/bin/python3.11" "$@"
}

PYTHONPATH=workflow "$python" tests/other_machine.py write "$folder/x86"
arm tests/other_machine.py compare "$folder/x86"
# Emulation is over ten times slower, so each kind of check runs on one model of each task.
some="go_pav_rho2-printed or two_rate-train or every_operation or cannot_move"
arm -m pytest -q -p no:cacheprovider tests/test_engine.py tests/test_survey.py -k "$some" "$@"
