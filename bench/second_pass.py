"""Rescoring with public models, which are downloaded, and adapting to a narrow text."""

import time
from functools import cache
from itertools import product

import keyfst as api
from bench.harness import keyfst, show
from keyfst import files
from keyfst.evaluation.error_rates import Tally
from keyfst.language import Language
from keyfst.pinyin import Converter, read_cases
from keyfst.text.tokens import tokeniser

SMOL, XLM_R = "HuggingFaceTB/SmolLM2-135M", "FacebookAI/xlm-roberta-base"
BERT, DISTIL = "google-bert/bert-base-chinese", "distilbert/distilgpt2"
# The last number takes every so-manyth utterance, since some models are slow.
RESCORED = (
    ("hws-enron", "en", SMOL, 1),
    ("hws-enron", "en", DISTIL, 1),
    ("imk", "en", SMOL, 1),
    *((f"{language}-swipe.sim", language, XLM_R, 2) for language in ("de", "nl", "da")),
)
PINYIN_STEP = 2
TIMED = ("hws-enron", "en", SMOL, "Causal", 3), ("nl-swipe.sim", "nl", XLM_R, "Masked", 8)
READINGS = 8
COMPARED = "before", "after", "points (95% interval)", "fewer errors"
NARROW = "casino", "crd3", "changelog"
BROAD = "chitchat", "goemotions", "meetings", "self-dialogue"
ADAPTED_WORDS, TRIED_LINES = 50_000, 500
ELSEWHERE = "hws-enron", "en-chat-swipe.sim", "en-tap.sim"


@cache
def rescorer(name):
    from keyfst.rescore import Rescorer

    return Rescorer(name)


def tally_of(references, texts):
    tally = Tally()
    for reference, text in zip(references, texts, strict=True):
        tally.add(reference, text)
    return tally


def timed(decoder, utterances):
    """The errors, and the processor's milliseconds for each utterance."""
    start = time.process_time()
    texts = [result.text for result in decoder.decode_all(utterances)]
    milliseconds = 1000 * (time.process_time() - start) / len(utterances)
    return tally_of((u.text for u in utterances), texts), milliseconds


def change(before, after):
    paired = after.against(before)
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(
        paired["difference"], *paired["difference_interval"]
    )


def compared(before, after):
    fewer = 100 * (1 - after.wer / before.wer) if before.wer else 0
    return f"{before.wer:.2f}", f"{after.wer:.2f}", change(before, after), f"{fewer:.0f}%"


def rescoring(places):
    rows = []
    for log, language, name, step in RESCORED:
        utterances = list(api.read_log(places.log(log)))[::step]
        before, _ = timed(api.Decoder(language), utterances)
        after, milliseconds = timed(api.Decoder(language, rescore=rescorer(name)), utterances)
        rows.append(
            (
                log,
                len(utterances),
                rescorer(name).name,
                *compared(before, after),
                f"{milliseconds:.0f}",
            )
        )
    rows.append(_pinyin_row(list(read_cases(places.cases))[::PINYIN_STEP]))
    headings = "input", "utterances", "model", *COMPARED, "ms"
    show("Rescoring", headings, rows)


def _pinyin_row(cases):
    """A case counts as one word, so its error rate is 100 less P@1."""
    tallies = []
    for converter in (Converter(), Converter(rescore=BERT)):
        start = time.process_time()
        right = [converter.convert_case(case).text == case.text for case in cases]
        tallies.append(tally_of(["True"] * len(cases), map(str, right)))
    milliseconds = 1000 * (time.process_time() - start) / len(cases)
    return (
        "full pinyin",
        len(cases),
        converter.models[-1],
        *compared(*tallies),
        f"{milliseconds:.0f}",
    )


def rescoring_speed(places):
    from bench.peers import plain_rescoring

    rows = []
    for log, language, name, kind, step in TIMED:
        utterances = list(api.read_log(places.log(log)))[::step]
        first, _ = timed(api.Decoder(language), utterances)
        ours, ours_time = timed(api.Decoder(language, rescore=rescorer(name)), utterances)
        peer = getattr(plain_rescoring, kind)(name)
        plain, plain_time = _plainly(peer, api.Decoder(language), utterances)
        rates = (f"{tally.wer:.2f}" for tally in (first, plain, ours))
        times = f"{plain_time:.0f}", f"{ours_time:.1f}", f"{plain_time / ours_time:.1f}"
        rows.append((log, len(utterances), *rates, change(plain, ours), *times))
    rates = "first pass", "plain", "keyfst", "keyfst less plain"
    show("Rescoring speed", ("log", "utterances", *rates, "plain ms", "keyfst ms", "ratio"), rows)


def _plainly(peer, decoder, utterances):
    """The peer gets the weights that are best on these very utterances."""
    start = time.process_time()
    lists = [result.candidates for result in decoder.decode_all(utterances, READINGS)]
    scores = [peer.costs([candidate.text for candidate in each]) for each in lists]
    milliseconds = 1000 * (time.process_time() - start) / len(utterances)

    def chosen(own, first_pass):
        for candidates, costs in zip(lists, scores, strict=True):
            pairs = zip(candidates, costs, strict=True)
            yield min((c.spatial + first_pass * c.language + own * s, c.text) for c, s in pairs)[1]

    references, steps = [u.text for u in utterances], [step / 10 for step in range(11)]
    tallies = (tally_of(references, chosen(*weights)) for weights in product(steps, steps))
    return min(tallies, key=lambda tally: tally.wer), milliseconds


def adaptation(places):
    base = places.work / "en-broad.keyfst"
    if not base.exists():
        texts = [places.corpus("en"), *(places.corpus("en", f"everyday/{n}.txt.xz") for n in BROAD)]
        words = places.corpus("en", "words.opensubtitles.tsv.xz")
        keyfst("build", *texts, "--words", words, "--lang", "en", "-o", base)
    others = [list(api.read_log(places.log(log))) for log in ELSEWHERE]
    before = [timed(api.Decoder(base), utterances)[0] for utterances in others]
    rows = []
    for name in NARROW:
        text, swipes = _narrow(places, name)
        usage = keyfst("adapt", text, "--model", base, "-o", places.work / "adapted.keyfst")
        decoder = api.Decoder(places.work / "adapted.keyfst")
        own = compared(timed(api.Decoder(base), swipes)[0], timed(decoder, swipes)[0])
        changes = (
            change(old, timed(decoder, log)[0]) for old, log in zip(before, others, strict=True)
        )
        rows.append((name, *own, *changes, f"{usage.seconds:.1f}"))
    headings = "text", *COMPARED, *ELSEWHERE, "s"
    show("Adaptation", headings, rows)


def _narrow(places, name):
    """The source's first words, and simulated swipes of later lines that are not among them."""
    lines = [line for _, line in files.read_lines(places.corpus("en", f"everyday/{name}.txt.xz"))]
    count = words = 0
    while words < ADAPTED_WORDS:
        count, words = count + 1, words + len(lines[count].split())
    known, words_of = set(lines[:count]), tokeniser(Language.load("en")).words
    later = [" ".join(words_of(line)) for line in lines[count : 2 * count] if line not in known]
    tried = [line for line in later if line and line.isascii()]
    references = places.write(
        f"{name}.tried.txt", tried[:: len(tried) // TRIED_LINES][:TRIED_LINES]
    )
    log = places.work / f"{name}.jsonl"
    keyfst("simulate", references, "--layout", "qwerty", "--mode", "swipe", "-o", log)
    return places.write(f"{name}.txt", lines[:count]), list(api.read_log(log))
