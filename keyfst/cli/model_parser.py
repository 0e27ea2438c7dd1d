"""The options of the commands that build, adapt, export and describe models."""

import os

from keyfst.cli.options import (
    LAYOUT,
    MODEL,
    AddCommand,
    Kind,
    limit_options,
    memory_option,
    output_option,
    text,
    worker_options,
)

BUILD_THREADS = 4  # More would mostly wait for the one that reads and spills.


def add_model_commands(command: AddCommand) -> None:
    build = command("build", "building:build", "build a model from text, or around an ARPA file")
    compare = command(
        "compare", "building:compare", "build and compare the paper's word and subword systems"
    )
    for parser in (build, compare):
        parser.add_argument(
            "texts",
            nargs="*" if parser is build else "+",
            metavar="CORPUS",
            help="UTF-8 text, plain or compressed; each word of CORPUS:3 counts three times",
        )
        parser.add_argument(
            "--lang",
            required=True,
            metavar="LANG",
            help="da de el en es fi fr nb nl ru sv tr, or a language file",
        )
        parser.add_argument(
            "--words",
            action="append",
            default=[],
            metavar="FILE",
            help="a word list with or without counts, AOSP's .combined or Hunspell's .dic; "
            "may be repeated, and weighted as FILE:3",
        )
        parser.add_argument(
            "--vocabulary",
            metavar="FILE",
            help="a curated word list: nothing outside it is suggested",
        )
        parser.add_argument(
            "--dictionary",
            action="append",
            default=[],
            metavar="FILE",
            help="a Hunspell .dic file or a list of right words, to find typos by; may be repeated",
        )
        parser.add_argument(
            "--misspellings",
            action="append",
            default=[],
            metavar="FILE",
            help="a misspelling and its word on each line, to learn mistakes from; may be repeated",
        )
        parser.add_argument(
            "--held-out",
            action="append",
            default=[],
            metavar="FILE",
            help="text outside the corpus, by which to choose the weights that are not given",
        )
        parser.add_argument(
            "--order",
            type=int,
            default=3,
            metavar="N",
            help="of the n-grams (default: %(default)s)",
        )
        parser.add_argument(
            "--word-classes",
            type=int,
            default=0,
            metavar="N",
            help="smooth the n-grams with this many classes of words, such as 200",
        )
        limit_options(parser)
    output_option(build, Kind.MODEL, required="the model file to write")
    build.add_argument(
        "--arpa", metavar="FILE", help="import this language model instead of reading text"
    )
    build.add_argument(
        "--units",
        choices=("subword", "word"),
        default="subword",
        help="split compounds (the default), or keep words whole",
    )
    build.add_argument(
        "--annotated",
        action="store_true",
        help="the corpus is already written in units, as in `foot|1 1|ball`",
    )
    build.add_argument(
        "--no-renormalize",
        action="store_true",
        help="leave out the correction for each binding class",
    )
    memory_option(build)
    worker_options(build, jobs=min(os.cpu_count() or 1, BUILD_THREADS))
    compare.add_argument(
        "--logs", nargs="+", required=True, metavar="LOG", help="touch logs with references"
    )
    compare.add_argument("--layout", metavar="L", help=LAYOUT)
    compare.add_argument("--keep", metavar="DIR", help="keep the three models in this folder")

    adapt = command("adapt", "adapting:adapt_model", "mix your own text into a finished model")
    adapt.add_argument("texts", nargs="+", metavar="TEXT", help="UTF-8 text, plain or compressed")
    adapt.add_argument("--model", "-m", required=True, metavar="M", help=MODEL)
    adapt.add_argument(
        "--weight",
        type=float,
        metavar="SHARE",
        help="the text's share of the mixture; by default held-out lines choose it, up to 0.4",
    )
    output_option(adapt, Kind.MODEL, required="the model file to write")

    split = command("split", "models:split", "print the parts of compounds, joined by +")
    split.add_argument(
        "words", nargs="*", type=text, metavar="WORD", help="by default standard input"
    )
    split.add_argument("--model", "-m", required=True, metavar="M", help=MODEL)
    export = command("export", "building:export_model", "write a model as OpenFst and ARPA files")
    export.add_argument("model", metavar="M", help=MODEL)
    export.add_argument(
        "--output", "-o", required=True, metavar="DIR", help="the folder to write to"
    )
    prepare = command("prepare", "models:prepare", "write a model and a keyboard for C++ programs")
    prepare.add_argument("model", metavar="M", help=MODEL)
    prepare.add_argument("--layout", metavar="L", help=f"{LAYOUT}; by default the language's")
    prepare.add_argument("--spatial", metavar="FILE", help="parameters written by `keyfst fit`")
    output_option(prepare, required="the file to write")
    info = command("info", "models:info", "show what a model holds")
    info.add_argument("model", metavar="M", help=MODEL)
    info.add_argument("--json", action="store_true", help="print one JSON object")
