#!/usr/bin/env bash
# Builds models for languages that have none bundled: recipes/languages.sh SHARED FOLDER [LANG...]
# SHARED holds the corpora. Options for `keyfst build` may be given in $OPTIONS. Needs the build extra.
set -euo pipefail
shared=$1 folder=$2
shift 2
mkdir -p "$folder"

for language in ${*:-es fi fr nb ru sv}; do
    corpora=$shared/corpora/$language
    keyfst build "$corpora/train.txt.xz" --words "$corpora/words.opensubtitles.tsv.xz" \
        --lang "$language" ${OPTIONS:-} -o "$folder/$language.keyfst"
done
