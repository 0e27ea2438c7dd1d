#!/usr/bin/env bash
# Installs the base package in a clean environment, and runs its commands outside the checkout.
#   tests/install.sh [PYTHON] [git|wheel]    git installs the last commit; wheel goes through an sdist
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${1:-python3}" -m venv env
export PATH=$work/env/bin:$PATH KEYFST_CACHE=$work/cache
if [ "${2:-git}" = git ]; then
    pip install -q "git+file://$root"
else
    git clone -q "$root" source
    pip install -q build
    python -m build source -o dist >/dev/null
    pip install -q dist/*.whl
fi

same() { [ "$1" = "$2" ] || { echo "expected '$2', got '$1'" >&2 && exit 1; }; }
echo "see you at the station" | keyfst simulate - --layout qwerty --mode swipe -o "a log.jsonl.xz"
same "$(keyfst decode "a log.jsonl.xz" -m en)" "See you at the station"
same "$(keyfst correct -m de 'die gartenschaukrl')" "Die Gartenschaukel"
same "$(keyfst split -m de Schulbus)" "Schul+bus"
same "$(keyfst pinyin convert nihao)" "你好"
same "$(printf 'x,y\n0.1,0.37\n' | keyfst convert - --from csv | keyfst decode - -m en)" "A"
keyfst eval "a log.jsonl.xz" -m en
keyfst fit "a log.jsonl.xz" -m en -o fitted.toml
keyfst words learn personal Zorblax
keyfst info en >/dev/null
keyfst --completion bash >/dev/null
keyfst --version
