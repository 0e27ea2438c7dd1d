"""Error rates with the bundled models, and the compounding paper's experiment."""

from collections import defaultdict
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


def leaving_one_user_out(model, utterances):
    users = defaultdict(list)
    for utterance in utterances:
        users[utterance.user].append(utterance)
    for user, own in users.items():
        others = [utterance for utterance in utterances if utterance.user != user]
        decoder = api.Decoder(model, spatial=fit([Sample(model, others)], Parameters.load()))
        yield from ((decoder, utterance) for utterance in own)


def accuracy(places):
    decoders = {language: api.Decoder(language) for language in (*LANGUAGES, "en")}

    def log_row(name, language, lines=slice(None), note=""):
        return row(
            name + note,
            ((decoders[language], u) for u in list(api.read_log(places.log(name)))[lines]),
        )

    rows = [log_row(name, "en") for name in ("hws-enron", "hws-enron-first", "hws-random", "imk")]
    rows.append(
        row(
            "imk, fitted on the other users",
            leaving_one_user_out(decoders["en"].model, list(api.read_log(places.log("imk")))),
        )
    )
    for language in decoders:
        rows.append(log_row(f"{language}-tap.sim", language))
        rows.append(
            log_row(f"{language}-tap.sim", language, slice(0, None, 2), ", the half not fitted on")
        )
    rows += [log_row(f"{language}-swipe.sim", language) for language in LANGUAGES]
    show(
        "Bundled models, default settings",
        ("log", "words", "WER (95% interval)", "cased WER"),
        rows,
    )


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
            line.split() for _, line in files.read_lines(places.corpus(language, "compounds.tsv"))
        ]
        pairs = [(cuts(parts.split("+")), cuts(split(word))) for word, parts in gold]
        found = sum(len(wanted & got) for wanted, got in pairs)
        simple = files.read_text(places.corpus(language, "not-compounds.txt")).split()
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
