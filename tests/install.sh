#!/usr/bin/env bash
# Installs the base package in a clean environment, and runs its commands outside the checkout.
#   tests/install.sh [PYTHON] [git|wheel|minimums]
# git installs the last commit; wheel goes through an sdist; minimums builds and runs it, with every
# extra but `train`, on the oldest version of each dependency that pyproject.toml allows.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${1:-python3}" -m venv env
export PATH=$work/env/bin:$PATH KEYFST_CACHE=$work/cache
route=${2:-git}
if [ "$route" = git ]; then
    pip install -q "git+file://$root"
elif [ "$route" = minimums ]; then
    git clone -q "$root" source
    python - >minimums.txt <<'END'
import tomllib

with open("source/pyproject.toml", "rb") as file:
    declared = tomllib.load(file)
needs = declared["build-system"]["requires"] + declared["project"]["dependencies"]
for extra in ("build", "cluster", "gpt", "plot", "web"):
    needs += declared["project"]["optional-dependencies"][extra]
print("\n".join(need.replace(">=", "==") for need in needs))
END
    pip install -q --no-compile -r minimums.txt
    pip install -q --no-build-isolation --no-deps ./source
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
[ "$route" = minimums ] || exit 0

for suffix in gz bz2 zst; do
    keyfst decode "a log.jsonl.xz" -m en -o "text.$suffix"
    keyfst simulate "text.$suffix" --layout qwerty --mode tap >/dev/null
done
keyfst build source/data/samples/de.txt --lang de -o built.keyfst
keyfst export built.keyfst -o exported
keyfst pinyin build source/data/samples/zh.txt -o built-zh.keyfst
keyfst eval "a log.jsonl.xz" -m en --report page.html
same "$(keyfst pinyin convert --gpt zh-gpt 'wo men')" "我们"
python -c "import keyfst.cluster, keyfst.web.server, huggingface_hub"
