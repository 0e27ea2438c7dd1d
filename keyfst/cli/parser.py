"""Every command's options. This imports nothing heavy, so that `--help` is instant."""

from argparse import Action, ArgumentParser, Namespace

from keyfst import __version__
from keyfst.cli.options import (
    LAYOUT,
    LOGS,
    MODEL,
    AddCommand,
    Kind,
    commands_of,
    decoder_options,
    limit_options,
    output_option,
    output_options,
    rescore_option,
    text,
    worker_options,
)
from keyfst.cli.pinyin_parser import add_pinyin_commands
from keyfst.cli.study_parser import add_measuring_commands, add_serve_options, breakdown_options


class _Completion(Action):
    def __call__(
        self, parser: ArgumentParser, _: Namespace, shell: object, __: str | None = None
    ) -> None:
        import shtab

        print(shtab.complete(parser, str(shell)))
        parser.exit()


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="keyfst", description="Turns taps, swipes and pinyin into text.")
    parser.add_argument("--version", action="version", version=f"keyfst {__version__}")
    parser.add_argument(
        "--completion",
        action=_Completion,
        choices=("bash", "zsh", "tcsh"),
        help="print a script that completes commands in this shell",
    )
    command = commands_of(parser)
    _decoding(command)
    add_measuring_commands(command)
    _models(command)
    _logs(command)
    add_pinyin_commands(
        command("pinyin", "", "convert pinyin, and build, train and measure its models")
    )
    _words(commands_of(command("words", "", "keep a dictionary of personal and blocked words")))
    add_serve_options(command("serve", "serve:serve", "open a keyboard page, or run a study on it"))
    return parser


def _decoding(command: AddCommand) -> None:
    decode = command("decode", "decoding:decode", "turn touch logs into text")
    evaluate = command(
        "eval", "scoring:evaluate", "measure error rates against the logs' references"
    )
    for parser in (decode, evaluate):
        parser.add_argument("logs", nargs="+", metavar="LOG", help=LOGS)
        decoder_options(parser)
        output_options(parser)
        worker_options(parser)
        parser.add_argument(
            "--skip-bad",
            action="store_true",
            help="count bad lines and give each an empty result, instead of stopping",
        )
    decode.add_argument(
        "--lattices",
        type=Kind.OTHER.output,
        metavar="FILE.far",
        help="also write each utterance's first-pass word lattice to this OpenFst archive",
    )
    evaluate.add_argument(
        "--against",
        metavar="M2",
        help="also give the paired difference to this model, parameter file (or `default`) "
        "or rescorer (or `none`)",
    )
    breakdown_options(evaluate)
    evaluate.add_argument(
        "--show", action="store_true", help="print each decoded text before the rates"
    )
    evaluate.add_argument(
        "--suggestions",
        action="store_true",
        help="also type the references faultlessly, for keystroke savings and false corrections",
    )
    evaluate.add_argument(
        "--report",
        type=Kind.PAGE.output,
        metavar="FILE.html",
        help="write a page that shows what went wrong",
    )

    correct = command(
        "correct", "decoding:correct", "correct typed text, read as taps on key centres"
    )
    correct.add_argument(
        "text", nargs="*", type=text, metavar="TEXT", help="by default standard input, line by line"
    )
    correct.add_argument(
        "--context", type=text, default="", metavar="TEXT", help="the text before it"
    )
    decoder_options(correct)
    output_options(correct)


def _models(command: AddCommand) -> None:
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
            "--lang", required=True, metavar="LANG", help="da, de, en, nl, sv or a language file"
        )
        parser.add_argument(
            "--words",
            action="append",
            default=[],
            metavar="FILE",
            help="a word list, with or without counts; may be repeated, and weighted as FILE:3",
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
    worker_options(build)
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


def _logs(command: AddCommand) -> None:
    simulate = command("simulate", "logs:simulate", "make a touch log from text")
    simulate.add_argument(
        "text", metavar="TEXTFILE", help="an utterance on each line; - is standard input"
    )
    simulate.add_argument("--layout", required=True, metavar="L", help=LAYOUT)
    simulate.add_argument("--mode", choices=("tap", "swipe"), required=True)
    simulate.add_argument(
        "--by-words", action="store_true", help="swipe Chinese by words, not by syllables"
    )
    simulate.add_argument("--seed", type=int, default=0, metavar="N")
    simulate.add_argument("--spatial", metavar="FILE", help="parameters written by `keyfst fit`")
    output_option(simulate, Kind.LOG)

    fit = command(
        "fit",
        "logs:fit_parameters",
        "learn spatial parameters and weights from logs with references",
    )
    fit.add_argument("logs", nargs="+", metavar="LOG", help=LOGS)
    fit.add_argument("--model", "-m", required=True, metavar="M", help=MODEL)
    fit.add_argument("--layout", metavar="L", help=LAYOUT)
    fit.add_argument(
        "--spatial", metavar="FILE", help="start from these parameters instead of the defaults"
    )
    fit.add_argument("--user", help="make a profile from this user's utterances alone")
    rescore_option(fit, "also choose the weights for")
    output_option(fit)

    convert = command(
        "convert", "logs:convert", "turn other formats of touch data into a touch log"
    )
    convert.add_argument("logs", nargs="+", metavar="LOG", help="files in their makers' format")
    convert.add_argument(
        "--from",
        dest="source",
        required=True,
        choices=("hws", "futo", "tsi", "imk", "vertanen", "csv"),
    )
    output_option(convert, Kind.LOG)
    convert.add_argument(
        "--layout", metavar="L", help="the layout to name in the log; for vertanen, its layout file"
    )
    _table_options(convert)

    plot = command("plot", "decoding:plot", "draw one utterance with its best and true readings")
    plot.add_argument("log", metavar="LOG")
    plot.add_argument(
        "--id", type=text, required=True, help="the utterance's id, or its line if it has none"
    )
    output_option(plot, Kind.PICTURE, required="a .png, .svg or .pdf file")
    decoder_options(plot)


def _table_options(convert: ArgumentParser) -> None:
    table = convert.add_argument_group("for csv, where the table leaves it in doubt")
    for name, (form, meaning) in {
        "column": (
            "FIELD=HEADING",
            "the column that holds x, y, t, stroke, finger, event, id, user, condition, block, "
            "text, language, width or height; FIELD= for none",
        ),
        "ignore": ("HEADING", "a column not to read"),
        "event": ("PHASE=NAME", "the table's name for down, move, up, cancel, tap or other"),
    }.items():
        table.add_argument(f"--{name}", action="append", default=[], metavar=form, help=meaning)
    table.add_argument(
        "--size",
        nargs=2,
        type=float,
        metavar=("WIDTH", "HEIGHT"),
        help="the keyboard's size in pixels",
    )
    table.add_argument("--time-unit", choices=("s", "ms", "us", "ns"))
    table.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")


def _words(command: AddCommand) -> None:
    def with_dictionary(name: str, run: str, summary: str) -> ArgumentParser:
        parser = command(name, run, summary)
        parser.add_argument("dictionary", metavar="DICTIONARY", help="its file")
        return parser

    for verb, summary in {
        "learn": "add words, or quoted phrases with their word pairs",
        "forget": "remove words, or quoted pairs",
        "block": "never offer these words",
        "unblock": "offer these words again",
    }.items():
        parser = with_dictionary(
            verb, "words:learn" if verb == "learn" else "words:change", summary
        )
        parser.add_argument("words", nargs="+", type=text, metavar="WORD")
        parser.set_defaults(verb=verb)
        if verb == "learn":
            parser.add_argument(
                "--reading",
                default="",
                type=text,
                help="a Chinese phrase's pinyin, with or without spaces and tones",
            )
    with_dictionary("list", "words:show", "print the words, pairs and blocked words")
    with_dictionary("import", "words:import_list", "learn a word list").add_argument(
        "file", metavar="FILE"
    )
    output_option(with_dictionary("export", "words:export_list", "print everything as a word list"))
