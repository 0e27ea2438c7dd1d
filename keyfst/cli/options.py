"""Options that several commands share."""

import math
import os
import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from enum import Enum

AddCommand = Callable[[str, str, str], ArgumentParser]

MODEL = "a bundled model (da, de, en, nl, zh) or a model file"
LAYOUT = "a bundled layout (qwerty, de-qwertz, da-qwerty, ...) or a layout file"
LOGS = "touch logs in JSON Lines, plain or compressed; - is standard input"


class Kind(Enum):
    """What a file holds, as far as that decides what may replace it."""

    DICTIONARY = "a dictionary"
    LOG = "a touch log"
    MODEL = "a model"
    OTHER = "the output"
    PAGE = "a report"
    PICTURE = "a picture"

    def output(self, path: str) -> "Output":
        """The `type` of each option that names a file to write."""
        output = Output(path)
        output.kind = self
        return output


class Output(str):
    kind: Kind


def output_option(parser: ArgumentParser, kind: Kind = Kind.OTHER, required: str = "") -> None:
    """Without help for it as a `required` option, the default is standard output."""
    parser.add_argument(
        "--output",
        "-o",
        type=kind.output,
        required=bool(required),
        metavar="FILE",
        help=required or "write here instead of to standard output",
    )


def text(argument: str) -> str:
    """Typed text is UTF-8, whatever the locale says."""
    return argument if argument.isprintable() else os.fsencode(argument).decode(errors="replace")


def commands_of(parser: ArgumentParser) -> AddCommand:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        added.set_defaults(run=run)
        return added

    return command


def decoder_options(parser: ArgumentParser, without_model: str = "") -> None:
    about = f"{MODEL}; without one, {without_model}" if without_model else MODEL
    parser.add_argument("--model", "-m", required=not without_model, metavar="M", help=about)
    parser.add_argument(
        "--layout", metavar="L", help=f"{LAYOUT}; by default the log's, or else the language's"
    )
    parser.add_argument("--spatial", metavar="FILE", help="parameters written by `keyfst fit`")
    parser.add_argument(
        "--beam", type=float, metavar="NATS", help="wider is slower and more accurate (default: 12)"
    )
    parser.add_argument("--dictionary", metavar="FILE", help="personal words, from `keyfst words`")
    parser.add_argument("--gpt", metavar="NAME|DIR|none", help="as for `keyfst pinyin convert`")
    parser.add_argument(
        "--second",
        metavar="M",
        help="a second language's model, whose common words are offered too",
    )
    parser.add_argument(
        "--rejoin",
        action="store_true",
        help="rejoin split compounds by the paper's heuristic, for whole-word models",
    )
    rescore_option(parser)


def rescore_option(parser: ArgumentParser, purpose: str = "a second pass with") -> None:
    parser.add_argument(
        "--rescore",
        metavar="NAME|DIR|FILE.arpa",
        help=f"{purpose} this Hugging Face model, causal or masked, or this ARPA or KenLM file",
    )


def output_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nbest",
        type=int,
        metavar="N",
        help="candidates for each input: --format jsonl shows them, and eval scores the closest",
    )
    parser.add_argument(
        "--format",
        choices=("text", "jsonl"),
        default="text",
        help="the best text, or candidates with their costs",
    )
    output_option(parser)


def memory_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        type=_size_in_bytes,
        metavar="SIZE",
        help="such as 500M or 8G; the rest spills to the temporary folder (default: 2G)",
    )


def _size_in_bytes(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.strip().upper())
    size = float(match[1]) * 1024 ** (1 + "KMGT".index(match[2])) if match else 0
    if not 1 <= size < math.inf:
        raise ArgumentTypeError(f"{text!r} is no size; write one such as 500M or 1.5G")
    return int(size)


def worker_options(parser: ArgumentParser, jobs: int = 1) -> None:
    parser.add_argument(
        "--jobs", "-j", type=int, default=jobs, metavar="N", help=f"threads (default: {jobs})"
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers instead"
    )


def limit_options(parser: ArgumentParser, units: int = 150_000, ngrams: int = 1_500_000) -> None:
    parser.add_argument(
        "--max-units",
        type=int,
        default=units,
        metavar="N",
        help="unigrams to keep (default: %(default)s)",
    )
    parser.add_argument(
        "--max-ngrams",
        type=int,
        default=ngrams,
        metavar="N",
        help="n-grams of all orders to keep (default: %(default)s)",
    )
