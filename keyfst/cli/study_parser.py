"""The options of the commands that run a study and measure it."""

from argparse import ArgumentParser

from keyfst.cli.options import (
    LAYOUT,
    LOGS,
    MODEL,
    AddCommand,
    Kind,
    decoder_options,
    output_option,
    text,
)

LABELS = "user, condition, language, layout, set, device, experiment, log or id"


def breakdown_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--by", default="", metavar="LABEL,...", help=f"also give the rates by {LABELS}"
    )
    parser.add_argument(
        "--csv",
        type=Kind.OTHER.output,
        metavar="FILE",
        help="write a row for each utterance, with its user, condition, reference and result",
    )


def add_measuring_commands(command: AddCommand) -> None:
    score = command("score", "scoring:score", "measure the error rates of any system's output")
    score.add_argument(
        "hypotheses", metavar="HYPOTHESES", help="a line for each utterance; - is standard input"
    )
    score.add_argument(
        "--reference", required=True, metavar="LOG|TEXTFILE", help="what should have been written"
    )
    score.add_argument(
        "--against", metavar="HYPOTHESES", help="also give the paired difference to this output"
    )
    breakdown_options(score)
    output_option(score)

    measures = command(
        "measures", "measures:measures", "give the speed, keystrokes and error rates of typists"
    )
    measures.add_argument("logs", nargs="+", metavar="LOG", help=LOGS)
    decoder_options(measures, without_model="the text as typed is measured")
    measures.add_argument(
        "--by",
        default="user,condition",
        metavar="LABEL,...",
        help=f"a row for each {LABELS}; '' for one row (default: %(default)s)",
    )
    measures.add_argument("--format", choices=("table", "csv"), default="table")
    output_option(measures)


def add_serve_options(serve: ArgumentParser) -> None:
    serve.add_argument(
        "--model",
        "-m",
        action="append",
        default=[],
        metavar="M",
        help=f"{MODEL}; may be repeated (default: all the bundled ones)",
    )
    serve.add_argument(
        "--layout",
        action="append",
        default=[],
        metavar="L",
        help=f"{LAYOUT}; may be repeated (default: each language's own)",
    )
    serve.add_argument("--spatial", metavar="FILE", help="parameters written by `keyfst fit`")
    serve.add_argument(
        "--dictionary",
        metavar="FILE",
        help="use and add to these personal words, outside a study; by default nothing is stored",
    )
    serve.add_argument(
        "--host",
        metavar="ADDRESS",
        help="listen on this address of the local network, or with 0.0.0.0 on all of them, behind "
        "a secret; by default only this computer can reach the page",
    )
    serve.add_argument(
        "--port", type=int, default=8765, help="0 takes any free one (default: 8765)"
    )
    study = serve.add_argument_group("for a study")
    study.add_argument(
        "--prompts", metavar="FILE", help="a sentence on each line (default: a few samples)"
    )
    study.add_argument(
        "--condition",
        action="append",
        default=[],
        type=text,
        metavar="NAME",
        help="a condition, as participants are to read it; may be repeated",
    )
    study.add_argument(
        "--count",
        type=int,
        metavar="N",
        help="prompts in each condition (default: all of them, shared out)",
    )
    study.add_argument(
        "--save", metavar="DIR", help="keep a log of each participant here, not in their browser"
    )
