#!/usr/bin/env bash
# Runs the seeded fuzz tests under AddressSanitizer and UBSan, and the threaded ones under
# ThreadSanitizer. Needs GCC and the test extra.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python -c 'import nanobind' 2>/dev/null || python -m pip install -q nanobind

run() { # sanitizers, their library, pytest's arguments
    local copy=$work/$2
    mkdir "$copy"
    cp -r "$root"/{keyfst,tests,pyproject.toml} "$copy"
    ln -s "$root/data" "$copy/keyfst/data"
    cmake -S "$root" -B "$copy/build" -DCMAKE_BUILD_TYPE=Debug -DPython_EXECUTABLE="$(command -v python)" \
        -Dnanobind_DIR="$(python -m nanobind --cmake_dir)" \
        -DCMAKE_CXX_FLAGS="-fsanitize=$1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" >/dev/null
    cmake --build "$copy/build" --parallel 2 >/dev/null
    cp "$copy"/build/_native*.so "$copy/keyfst"
    local preload
    preload="$(c++ -print-file-name="$2.so") $(c++ -print-file-name=libstdc++.so)"
    # The sanitizers need the addresses that randomisation may take.
    (cd "$copy" && setarch -R env LD_PRELOAD="$preload" python -m pytest -q --capture=sys "${@:3}")
}

export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1 OPENBLAS_NUM_THREADS=1
run address,undefined libasan tests/model tests/decoder tests/test_fuzz.py -k 'crash or any_ or wrong or entirely'
run thread libtsan tests/test_fuzz.py -k threads
