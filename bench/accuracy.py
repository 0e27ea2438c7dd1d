"""Error rates with the bundled models, and the compounding paper's experiment."""

import json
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


def pinyin_paper(places, steps=150, every=6):
    """The paper's tables, from equal short fine-tunes of one base on abbreviated pinyin."""
    base, texts = (
        places.shared / "pinyin" / "gpt-base",
        sorted((places.shared / "pinyin").glob("train*.txt.xz")),
    )
    cases = places.write(
        "paper-cases.jsonl", [line for n, line in files.read_lines(places.cases) if n % every == 0]
    )
    recipes = {
        "Embed, GPT fixed": "--style embed --constrained --freeze --batch 3",
        "Embed": "--style embed --constrained --batch 3",
        "Concat, GPT fixed": "--style concat --constrained --freeze --batch 12",
        "Concat": "--style concat --constrained --batch 12",
        "Concat, plain loss": "--style concat --batch 12",
        "Concat, 3 layers": "--style concat --constrained --layers 3 --batch 12",
    }
    systems = {"FST alone": ("--gpt", "none"), "GPT, frozen": ("--gpt", base, "--gpt-alone")}
    for number, (name, recipe) in enumerate(recipes.items()):
        folder = places.work / f"gpt-{number}"
        if not (folder / "config.json").exists():
            schedule = (
                "--steps",
                steps,
                "--warmup",
                10,
                "--rate",
                3e-3 if "--freeze" in recipe else 2e-4,
            )
            keyfst(
                "pinyin",
                "train",
                *texts,
                "--base",
                base,
                "--abbreviated",
                *recipe.split(),
                *schedule,
                "-o",
                folder,
            )
        systems[name] = "--gpt", folder, "--gpt-alone"
    systems["FST and frozen GPT (the default)"] = ()
    results = {
        name: json.loads(keyfst("pinyin", "eval", cases, "--abbreviate", "--json", *options).out)
        for name, options in systems.items()
    }

    def precision(summary):
        return " / ".join(f"{summary[f'p@{k}']:.1f}" for k in (1, 5, 10))

    show(
        "Models, abbreviated pinyin",
        ("system", "P@1 / P@5 / P@10", "ms a case"),
        [(n, precision(r), f"{r['ms_per_case']:.0f}") for n, r in results.items()],
    )
    shown = {
        name: results[name]
        for name in ("GPT, frozen", "Concat", "FST and frozen GPT (the default)")
    }
    cells = zip(*(result["lengths"] for result in shown.values()), strict=True)
    show(
        "By length",
        ("context", "target", *shown),
        [(c[0]["context"], c[0]["target"], *map(precision, c)) for c in cells],
    )
    domains = results["Concat"]["domains"]
    show(
        "By domain",
        ("domain", *shown),
        [(d, *(precision(r["domains"][d]) for r in shown.values())) for d in domains],
    )
