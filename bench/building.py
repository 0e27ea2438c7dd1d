"""How long building takes, and how much memory. `lmplz` has to be on the PATH, or in WORK/bin."""

import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench.harness import keyfst, peer, run, show
from keyfst import files
from keyfst.arrays import gathered, offsets
from keyfst.build.material import Sources, read_material
from keyfst.language import Language
from keyfst.lm_build.corpus import read_corpus
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN
from keyfst.lm_build.runs import distinct_runs
from keyfst.lm_build.windows import Text
from keyfst.lm_build.workspace import Workspace

ORDER, MEGABYTES, CORES = 4, 500, 2
PRUNING = 0, 2, 3, 3  # lmplz's thresholds, which leave about as many n-grams as a build keeps.
HEADINGS = "processor seconds", "clock seconds", "peak MB", "load"
NEW_WORD_SHARE = 0.02


def english(places):
    """All the English training text, in one plain file."""
    path, folder = places.work / "en-18M.txt", places.corpus("en", "")
    if not path.exists():
        with files.replacing(path) as file:
            for part in (folder / "train.txt.xz", *sorted(folder.glob("everyday/*.xz"))):
                file.write(files.read_bytes(part))
    return path


def english_words(places):
    """The same as a build cuts and cases it, but without commas: lmplz cannot do that itself."""
    path = places.work / "en-18M.words.txt"
    if not path.exists():
        corpus = read_material(Sources([english(places)]), Language.load("en")).corpus
        words = np.array([{",": "", "\n": "\n"}.get(w, f"{w} ") for w in corpus.words], object)
        with files.write_text(path) as file:
            file.writelines("".join(words[block]) for block in corpus.blocks)
    return path


def estimate_alone(text, max_ngrams):
    """lmplz's part of the work: from a file of words to a pruned model."""
    workspace = Workspace(MEGABYTES << 20, CORES)
    corpus = read_corpus([text], _as_it_stands, workspace)
    texts = (Text.plain(np.where(block, block + UNKNOWN, END)) for block in corpus.blocks)
    vocabulary = Vocabulary.plain(len(corpus.words) + UNKNOWN, UNKNOWN)
    estimate(Counts(texts, ORDER, workspace=workspace), vocabulary).pruned(int(max_ngrams))


def _as_it_stands(run):
    return [word] if (word := run.strip(" ")) else []


def build(text, language, memory, folder):
    options = "--lang", language, "--order", ORDER, "--memory", memory, "--jobs", CORES
    return keyfst("build", text, *options, "-o", Path(folder, "built.keyfst"))


def row(name, usage):
    """The load is the machine's over the last minute. Clock times hold only if it is low."""
    figures = f"{usage.seconds:.1f}", f"{usage.wall:.1f}", f"{usage.megabytes:.0f}"
    return name, *figures, f"{os.getloadavg()[0]:.1f}"


def building(places):
    lmplz = shutil.which("lmplz") or shutil.which("lmplz", path=places.work / "bin")
    if not lmplz:
        sys.exit(f"build kenlm's lmplz, and put it on the PATH or in {places.work / 'bin'}")
    text, words, memory = english(places), english_words(places), f"{MEGABYTES}M"
    with TemporaryDirectory(dir=places.work) as folder:
        arpa = Path(folder, "lm.arpa")
        options = "-o", ORDER, "-S", memory, "-T", folder, "--prune", *PRUNING
        rows = [row("`lmplz`", run(lmplz, *options, "--text", words, "--arpa", arpa))]
        ngrams = sum(map(int, re.findall(rb"ngram \d=(\d+)", files.opening(arpa, 200))))
        alone = run(sys.executable, "-m", "bench.building", words, ngrams)
        rows.append(row("keyfst, counting and estimating alone", alone))
        rows.append(row("Kaldi's graph, from `lmplz`'s file", peer("kaldi", "build", folder)[1]))
        rows.append(row("`keyfst build`, from the raw text", build(text, "en", memory, folder)))
        german = build(places.corpus("de"), "de", memory, folder)
        rows.append(row("the same for 11 million German words", german))
    title = f"Building from 18 million English words; `lmplz` keeps {ngrams:,} n-grams"
    show(title, ("work", *HEADINGS), rows)


def invented_text(model, millions, path):
    """Text that does not repeat: a walk along a real text's pairs of words, with new words in it.

    Its trigrams are more often new than a real text's are.
    """
    runs, text = distinct_runs(model.read_bytes().replace(b"\n", b" \n "))
    syllables = [f"{a}{b}" for a in "bcdfghklmnprstvw" for b in "aeiou"]
    prefixes = [f"{a}{b}".encode() for a in ("", *syllables) for b in syllables]
    pieces = [run + b" " for run in runs.split(b" ")] + prefixes
    letters, sizes = np.frombuffer(b"".join(pieces), np.uint8), np.array([*map(len, pieces)])
    line_end, is_word = pieces.index(b"\n "), np.array([p.rstrip().isalpha() for p in pieces])
    followers, counts = np.roll(text, -1)[np.argsort(text, kind="stable")], np.bincount(text)
    starts, chance, written = offsets(counts), np.random.default_rng(0), 0
    with path.open("wb") as file:
        while written < millions * 10**6:
            walks = np.full((200, 2500), line_end)  # Many at once, each of which ends a line.
            for step in range(len(walks) - 1):
                last = walks[step - 1]
                walks[step] = followers[starts[last] + chance.integers(counts[last])]
            block = walks.T.ravel()
            written += np.count_nonzero(block != line_end)
            new = np.flatnonzero(is_word[block] & (chance.random(len(block)) < NEW_WORD_SHARE))
            by_zipf = (len(prefixes) ** chance.random(len(new))).astype(int)
            file.write(gathered(letters, sizes, np.insert(block, new, len(pieces) - by_zipf)))


def scaling(places):
    rows = []
    with TemporaryDirectory(dir=places.work) as folder:
        for millions in (20, 200):
            invented_text(english(places), millions, text := Path(folder, "text"))
            rows.append(row(f"{millions} million", build(text, "en", "2G", folder)))
    show("Building from invented text, with `--memory 2G`", ("words", *HEADINGS), rows)


if __name__ == "__main__":
    estimate_alone(*sys.argv[1:])
