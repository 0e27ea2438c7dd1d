#!/usr/bin/env bash
# Rebuilds bundled models: recipes/models.sh SHARED [NAME...]
# SHARED holds the corpora that data/CREDITS.md lists. Needs the build and gpt extras.
# All but zh-gpt need wordfreq 3.1.1 from PyPI, and the keyboard models Debian's
# aspell-{da,de,en,nl} and hunspell-{da,en-gb}.
set -euo pipefail
shared=$1
shift
models=$(dirname "$0")/../data/models

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

aspell_words() {
    aspell --encoding=utf-8 -d "$1" dump master |
        aspell --encoding=utf-8 -l "${1%_*}" expand | tr ' ' '\n' >"$scratch/$1.txt"
}

# keyboard LANG ASPELL_DICTIONARY OPTION...
keyboard() {
    local language=$1 corpora=$shared/corpora/$1 lists=()
    aspell_words "$2"
    python "$(dirname "$0")/word_frequencies.py" "$language" >"$scratch/words.wordfreq.tsv"
    for list in "$corpora"/words.*.tsv.xz "$scratch/words.wordfreq.tsv"; do lists+=(--words "$list"); done
    keyfst build "$corpora"/train*.txt.xz "$corpora"/everyday/*.txt.xz "${lists[@]}" \
        --held-out "$corpora/dev.txt" --held-out "$corpora/chat.dev.txt" \
        --dictionary "$scratch/$2.txt" --lang "$language" --order 4 --word-classes 200 --memory 3G \
        "${@:3}" -o "$models/$language.keyfst"
}

for name in ${*:-da de en nl zh zh-gpt}; do
    case $name in
    da) keyboard da da --dictionary /usr/share/hunspell/da_DK.dic --max-units 400000 --max-ngrams 2900000 ;;
    de) keyboard de de_DE --max-units 400000 --max-ngrams 2900000 ;;
    nl) keyboard nl nl --max-units 400000 --max-ngrams 2900000 ;;
    en) keyboard en en_US --dictionary /usr/share/hunspell/en_GB.dic --max-units 330000 --max-ngrams 2900000 \
        --misspellings "$shared/corpora/en/misspellings.fit.tsv" ;;
    zh)
        python "$(dirname "$0")/word_frequencies.py" zh >"$scratch/words.wordfreq.tsv"
        keyfst pinyin build "$shared"/pinyin/train{,-extra}.txt.xz \
            --words "$scratch/words.wordfreq.tsv" -o "$models/zh.keyfst"
        ;;
    zh-gpt) keyfst pinyin quantize "$shared/pinyin/gpt-base" -o "$models/zh-gpt.safetensors" ;;
    *) echo "no bundled model is called $name" >&2 && exit 2 ;;
    esac
done
