"""The `keyfst` command. Its parts parse, call the library and print."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from keyfst.cli.parser import make_parser
from keyfst.errors import InputError, MissingExtraError
from keyfst.terminal import TerminalWriter, printable


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace", write_through=False)
        if sys.stdout.isatty():
            terminal = os.fdopen(sys.stdout.fileno(), "wb", closefd=False)
            sys.stdout = TerminalWriter(terminal, "utf-8", "replace", line_buffering=True)
        # A polite kill unwinds as Ctrl-C does, and so removes temporary files.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        gc.set_threshold(100_000)  # Parsing makes many small objects, and no cycles.
        # Idle BLAS threads only slow the start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = make_parser().parse_args(arguments)
    module, function = options.run.split(":")
    from keyfst.cli.outputs import nothing_destroyed  # Not before, so that --help is instant.

    try:
        with nothing_destroyed(options), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            getattr(import_module(f"keyfst.cli.{module}"), function)(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, MissingExtraError, OSError, MemoryError) as error:
        say(f"error: {_explained(error)}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; lower --beam, --nbest or the limits, or split the input"
    if isinstance(error, OSError) and error.strerror:
        place, cure = (f"{error.filename}: ", "; check the path") if error.filename else ("", "")
        return f"{place}{error.strerror}{cure}"
    return str(error)


def say(message: str) -> None:
    print(f"keyfst: {printable(message)}", file=sys.stderr)


def show_stages() -> None:
    """Report the stages of long work, if someone is watching."""
    import logging

    if sys.stderr.isatty():
        logging.basicConfig(format="%(message)s")
        logging.getLogger("keyfst").setLevel(logging.INFO)
