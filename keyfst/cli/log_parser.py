"""The options of the commands that simulate, fit, convert and draw touch logs."""

from argparse import ArgumentParser

from keyfst.cli.options import (
    LAYOUT,
    LOGS,
    MODEL,
    AddCommand,
    Kind,
    decoder_options,
    output_option,
    rescore_option,
    text,
)


def add_log_commands(command: AddCommand) -> None:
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
