"""The languages whose models are not bundled, built by recipes/languages.sh."""

from functools import cache
from pathlib import Path

import regex

import keyfst as api
from bench.harness import run, show
from keyfst import files
from keyfst.evaluation.compounds import CompoundTally
from keyfst.evaluation.error_rates import Tally, percent
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.simulate import Simulator

RECIPE = Path(__file__).parents[1] / "recipes" / "languages.sh"
LANGUAGES, COMPOUNDING = ("es", "fi", "fr", "nb", "ru", "sv"), ("fi", "nb", "sv")
HUNSPELL = {"fr": "/usr/share/hunspell/fr.dic", "sv": "/usr/share/hunspell/sv_SE.dic"}
SWIPED = 500  # Sentences.
WORD = regex.compile(r"\p{L}+(?:['-]\p{L}+)*")


def model(places, language, variant="subword", options=""):
    path = places.work / f"languages-{variant}" / f"{language}.keyfst"
    if not path.exists():
        run("env", f"OPTIONS={options}", "bash", RECIPE, places.shared, path.parent, language)
    return api.Model(path)


def typed(places, language, layout, mode):
    """The development sentences that have no digits, without their marks, with their strokes."""
    lines = files.read_text(places.corpus(language, "dev.txt")).splitlines()
    texts = [" ".join(WORD.findall(line)) for line in lines if not regex.search(r"\d", line)]
    typist = Simulator(layout, Parameters.load())
    texts = texts if mode == "tap" else texts[:SWIPED]
    return [(text, typist.strokes(text, mode)) for text in texts if text]


def decoded(model, utterances):
    decoder = api.Decoder(model)
    return [(text, decoder.decode(strokes).text) for text, strokes in utterances]


def wer(pairs):
    tally = Tally()
    for pair in pairs:
        tally.add(*pair)
    return tally


def known_words(places, language):
    """In the training text or the word list."""
    paths = (
        places.corpus(language, name) for name in ("train.txt.xz", "words.opensubtitles.tsv.xz")
    )
    return {word for path in paths for word in WORD.findall(files.read_text(path).lower())}


def compound_row(places, language, subwords, taps, results):
    is_compound, known = cache(lambda w: len(subwords.split(w)) > 1), known_words(places, language)
    by_words, errors = decoded(model(places, language, "word", "--units word"), taps), []
    for pairs in (by_words, results):
        kinds = CompoundTally(is_compound, known)
        for pair in pairs:
            kinds.add(*pair)
        errors.append(kinds.errors["unseen"])
    fewer = f"{100 - percent(errors[1], errors[0]):.0f}%"
    rates = (f"{wer(pairs).wer:.2f}" for pairs in (by_words, results))
    return language, kinds.words["unseen"], *errors, fewer, *rates


def row(name, model, results, swipes):
    tapped, swiped = wer(results), wer(decoded(model, swipes))
    size, words = f"{model.path.stat().st_size / 1e6:.1f}", f"{tapped.summary()['words']:,}"
    return name, model.layout.name, size, words, f"{tapped.wer:.2f}", f"{swiped.wer:.2f}"


def languages(places):
    rows, compounds = [], []
    for language in LANGUAGES:
        built = model(places, language)
        taps, swipes = (typed(places, language, built.layout, mode) for mode in ("tap", "swipe"))
        results = decoded(built, taps)
        rows.append(row(language, built, results, swipes))
        if language in COMPOUNDING:
            compounds.append(compound_row(places, language, built, taps, results))
        if Path(HUNSPELL.get(language, "")).is_file():
            built = model(places, language, "hunspell", f"--words {HUNSPELL[language]}")
            rows.append(row(f"{language}, with Hunspell", built, decoded(built, taps), swipes))
    show(
        "Further languages", ("language", "layout", "MB", "words", "WER, taps", "WER, swipes"), rows
    )
    headings = "language", "unseen compounds", "wrong by words", "wrong by subwords", "fewer"
    show("Unseen compounds, on taps", (*headings, "WER, words", "WER, subwords"), compounds)
