"""Error rates with the bundled models, and the compounding paper's experiment."""

from dataclasses import replace
from functools import cache
from itertools import accumulate

import keyfst as api
from bench.harness import keyfst, show
from keyfst import files
from keyfst.evaluation.error_rates import Tally, percent
from keyfst.fit import Sample, fit
from keyfst.spatial.parameters import Parameters

LANGUAGES = ("de", "nl", "da")


def row(name, decoders_and_utterances):
    tally = Tally()
    for decoder, utterance in decoders_and_utterances:
        tally.add(utterance.text, decoder.decode_utterance(utterance).text, utterance.user)
    summary = tally.summary()
    return (
        name,
        summary["words"],
        "{:.2f} ({:.2f} to {:.2f})".format(tally.wer, *summary["wer_interval"]),
        f"{summary['cased_wer']:.2f}",
    )


def fitted_on_others(model, utterances, development):
    """Each user's utterances, with a decoder that was fitted on the other development users."""

    @cache
    def without(user):
        others = [utterance for utterance in development if utterance.user != user]
        return api.Decoder(model, spatial=fit([Sample(model, others)], Parameters.load()))

    known = {utterance.user for utterance in development}
    return ((without(u.user if u.user in known else None), u) for u in utterances)


def accuracy(places):
    decoders = {language: api.Decoder(language) for language in (*LANGUAGES, "en")}
    logs = dict.fromkeys(("hws-enron", "hws-enron-first", "hws-random", "imk"), "en")
    logs |= {f"{language}-tap.sim": language for language in decoders}
    logs |= {f"{language}-swipe.sim": language for language in LANGUAGES}
    rows = []
    for name, language in logs.items():
        if not places.log(name).exists():  # First attempts have no test half.
            continue
        utterances, decoder = list(api.read_log(places.log(name))), decoders[language]
        rows.append(row(name, ((decoder, utterance) for utterance in utterances)))
        if name == "imk":
            development = list(api.read_log(replace(places, held_out=False).log(name)))
            fitted = fitted_on_others(decoder.model, utterances, development)
            rows.append(row("imk, fitted on other users", fitted))
    show("Default settings", ("log", "words", "WER (95% interval)", "cased WER"), rows)


def cuts(parts):
    return set(accumulate(map(len, parts[:-1])))


def splitting(places):
    from compound_split import char_split

    def charsplit(word):
        score, first, _ = char_split.split_compound(word)[0]
        return [word[: len(first)], word[len(first) :]] if score > 0 else [word]

    rows = []
    for language, name, split in [
        *((code, "keyfst", api.Model(code).split) for code in LANGUAGES),
        ("de", "CharSplit", charsplit),
    ]:
        gold = [
            line.split() for _, line in files.read_lines(places.gold(language, "compounds.tsv"))
        ]
        pairs = [(cuts(parts.split("+")), cuts(split(word))) for word, parts in gold]
        found = sum(len(wanted & got) for wanted, got in pairs)
        simple = files.read_text(places.gold(language, "not-compounds.txt")).split()
        shares = (
            f"{percent(found, sum(len(pair[side]) for pair in pairs)):.1f}" for side in (0, 1)
        )
        rows.append(
            (
                language,
                name,
                *shares,
                f"{sum(len(split(word)) > 1 for word in simple)} of {len(simple)}",
            )
        )
    show(
        "Splitting",
        (
            "language",
            "system",
            "gold boundaries found, %",
            "cuts that are gold, %",
            "non-compounds split",
        ),
        rows,
    )


def experiment(places):
    for language in LANGUAGES:
        logs = [places.log(f"{language}-{mode}.sim") for mode in ("tap", "swipe")]
        usage = keyfst(
            "compare",
            places.corpus(language),
            "--lang",
            language,
            "--logs",
            *logs,
            "--keep",
            places.work,
        )
        print(f"\n### The paper's comparison: {language}\n\n{usage.out}", end="", flush=True)
