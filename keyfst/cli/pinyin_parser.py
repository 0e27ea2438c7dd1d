"""The options of `keyfst pinyin`."""

from argparse import ArgumentParser

from keyfst.cli.options import (
    Kind,
    commands_of,
    limit_options,
    output_option,
    output_options,
    rescore_option,
    text,
    worker_options,
)


def add_pinyin_commands(parser: ArgumentParser) -> None:
    command = commands_of(parser)
    convert = command("convert", "pinyin:convert", "convert pinyin to Chinese")
    convert.add_argument(
        "pinyin",
        nargs="*",
        type=text,
        metavar="PINYIN",
        help="by default standard input, line by line",
    )
    convert.add_argument(
        "--context", type=text, default="", metavar="TEXT", help="the text before it"
    )
    convert.add_argument("--cases", metavar="FILE", help="convert a file of cases instead")
    convert.add_argument(
        "--leading",
        action="store_true",
        help="with --format jsonl, add candidates for a leading part of the input",
    )
    output_options(convert)

    evaluate = command("eval", "pinyin:evaluate", "measure P@1, P@5 and P@10")
    evaluate.add_argument(
        "files", nargs="*", metavar="CASES", help="JSON Lines of cases, or the paper's JSON pairs"
    )
    evaluate.add_argument("--cases", metavar="FILE", help="the same, as an option")
    evaluate.add_argument(
        "--parallel",
        nargs=2,
        metavar=("PINYIN", "TEXT"),
        help="two parallel files, as in the PD benchmark",
    )
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")
    for added in (convert, evaluate):
        added.add_argument(
            "--model",
            "-m",
            default="zh",
            metavar="M",
            help="a pinyin model (default: the bundled zh)",
        )
        added.add_argument(
            "--gpt",
            metavar="NAME|DIR|none",
            help="a GPT-2 checkpoint; by default the bundled one, if the gpt extra is installed",
        )
        added.add_argument(
            "--gpt-alone",
            action="store_true",
            help="use the paper's beam search, without the first pass",
        )
        added.add_argument(
            "--gpt-threads",
            type=int,
            default=1,
            metavar="N",
            help="threads for the GPT (default: 1)",
        )
        added.add_argument(
            "--dictionary", metavar="FILE", help="personal phrases, from `keyfst words`"
        )
        added.add_argument(
            "--abbreviate", action="store_true", help="keep only each syllable's first letter"
        )
        added.add_argument(
            "--unspaced",
            action="store_true",
            help="run each case's syllables together, as people type them",
        )
        added.add_argument(
            "--fuzzy",
            action="append",
            default=[],
            metavar="RULES",
            help="any of z/zh, c/ch, s/sh, n/l, an/ang, en/eng, in/ing, with commas between",
        )
        added.add_argument("--shuangpin", metavar="SCHEME", help="xiaohe, ziranma or microsoft")
        added.add_argument(
            "--beam", type=float, metavar="NATS", help="wider is slower and more accurate"
        )
        rescore_option(added, "after any GPT, a pass with")
        worker_options(added)

    build = command(
        "build", "pinyin_building:build", "build a pinyin model from text, or around an ARPA file"
    )
    build.add_argument(
        "texts", nargs="*", metavar="CORPUS", help="Chinese text with a sentence on each line"
    )
    build.add_argument(
        "--arpa", metavar="FILE", help="import this language model instead of reading text"
    )
    build.add_argument(
        "--dictionary", metavar="FILE", help="words and readings in libime's or Rime's text form"
    )
    build.add_argument(
        "--words", action="append", default=[], metavar="FILE", help="a word list with counts"
    )
    build.add_argument(
        "--mix",
        action="append",
        default=[],
        nargs=2,
        metavar=("TEXT", "SHARE"),
        help="give a further text this share of the model, such as 0.3, whatever its size",
    )
    output_option(build, Kind.MODEL, required="the model file to write")
    limit_options(build, units=320_000, ngrams=2_700_000)
    build.add_argument(
        "--character-ngrams",
        type=int,
        default=750_000,
        metavar="N",
        help="of the character model; 0 mixes in neither it nor classes (default: %(default)s)",
    )

    dataset = command(
        "dataset", "pinyin_building:dataset", "make a test set from documents by the WD recipe"
    )
    dataset.add_argument(
        "documents", nargs="+", metavar="TEXT", help="each file is a domain, named after it"
    )
    dataset.add_argument(
        "--per-cell",
        type=int,
        default=2000,
        metavar="N",
        help="cases for each domain and pair of lengths (default: 2000)",
    )
    dataset.add_argument("--seed", type=int, default=0, metavar="N")
    output_option(dataset)

    train = command(
        "train",
        "pinyin_building:train",
        "train a character GPT, PinyinGPT-Concat or PinyinGPT-Embed",
    )
    train.add_argument(
        "texts", nargs="+", metavar="CORPUS", help="Chinese text with a sentence on each line"
    )
    train.add_argument(
        "--output",
        "-o",
        required=True,
        metavar="DIR",
        help="the checkpoint's folder; an interrupted run there goes on",
    )
    train.add_argument(
        "--base", metavar="NAME|DIR", help="start from this checkpoint, not from scratch"
    )
    train.add_argument(
        "--style",
        choices=("plain", "concat", "embed"),
        help="how pinyin is shown (default: plain, not at all)",
    )
    train.add_argument(
        "--abbreviated", action="store_true", help="show only each syllable's first letter"
    )
    train.add_argument("--constrained", action="store_true", help="use the pinyin-constrained loss")
    train.add_argument(
        "--freeze",
        action="store_true",
        help="fix the GPT's parameters, and learn only the pinyin's",
    )
    for name, meaning in {
        "layers": "layers, or how many of the base's to keep (default: 6, or all)",
        "width": "of a new model (default: 384)",
        "length": "tokens in a row of examples (default: 128)",
        "batch": "rows in a step (default: 512)",
        "steps": "(default: 6000)",
        "warmup": "steps (default: 100)",
        "seed": "(default: 0)",
    }.items():
        train.add_argument(f"--{name}", type=int, metavar="N", help=meaning)
    train.add_argument(
        "--rate", type=float, help="the peak learning rate (default: 4e-3, or 4e-4 with --base)"
    )
    train.add_argument(
        "--save-every",
        type=int,
        default=200,
        metavar="N",
        help="steps between saved states (default: 200)",
    )
    train.add_argument("--dropout", type=float, metavar="SHARE", help="(default: 0.1)")

    sample = command("sample", "pinyin_building:sample", "write new sentences with a plain GPT")
    sample.add_argument(
        "texts", nargs="+", metavar="CORPUS", help="sentences whose first characters open the new"
    )
    sample.add_argument(
        "--gpt", default="zh-gpt", metavar="NAME|DIR", help="(default: the bundled one)"
    )
    sample.add_argument("--count", type=int, default=1000, metavar="N", help="(default: 1000)")
    sample.add_argument("--seed", type=int, default=0, metavar="N")
    output_option(sample)
    for added in (train, sample):
        added.add_argument("--device", help="cpu or cuda (default: cuda if there is one)")

    quantize = command(
        "quantize", "pinyin_building:quantize", "store a checkpoint as one 8-bit file for --gpt"
    )
    quantize.add_argument("checkpoint", metavar="NAME|DIR")
    output_option(quantize, required="the file to write")
