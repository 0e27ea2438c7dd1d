#!/usr/bin/env bash
# Rebuilds bundled models: recipes/models.sh SHARED [NAME...]
# SHARED holds the corpora that data/CREDITS.md lists. Needs the build and gpt extras.
set -euo pipefail
shared=$1
shift
models=$(dirname "$0")/../data/models

keyboard() {
    local lists=()
    for list in "$shared/corpora/$1"/words.*.tsv.xz; do lists+=(--words "$list"); done
    keyfst build "$shared/corpora/$1"/train*.txt.xz "${lists[@]}" --lang "$1" --units "$2" \
        --max-units "$3" --max-ngrams 2400000 -o "$models/$1.keyfst"
}

for name in ${*:-da de en nl zh zh-gpt}; do
    case $name in
    da | de | nl) keyboard "$name" subword 400000 ;;
    en) keyboard en word 200000 ;;
    zh) keyfst pinyin build "$shared"/pinyin/train{,-extra}.txt.xz -o "$models/zh.keyfst" ;;
    zh-gpt) keyfst pinyin quantize "$shared/pinyin/gpt-base" -o "$models/zh-gpt.safetensors" ;;
    *) echo "no bundled model is called $name" >&2 && exit 2 ;;
    esac
done
