"""The parser of all commands. It imports nothing heavy, so that `--help` is instant."""

from argparse import Action, ArgumentParser, Namespace

from keyfst import __version__
from keyfst.cli.log_parser import add_log_commands
from keyfst.cli.model_parser import add_model_commands
from keyfst.cli.options import (
    LOGS,
    AddCommand,
    Kind,
    commands_of,
    decoder_options,
    output_option,
    output_options,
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
    add_model_commands(command)
    _layout(command)
    add_log_commands(command)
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


def _layout(command: AddCommand) -> None:
    layout = command("layout", "layouts:layout", "make a keyboard's layout from its rows")
    layout.add_argument(
        "rows",
        nargs="+",
        type=text,
        metavar="ROW",
        help="the letters of each row from the top, or labels with spaces between them; "
        "or else one file of rows, or any other layout",
    )
    output_option(layout)
    layout.add_argument(
        "--draw", type=Kind.PICTURE.output, metavar="FILE", help="as a .png, .svg or .pdf file"
    )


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
