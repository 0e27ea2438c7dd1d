"""info, split and prepare."""

from argparse import Namespace

from keyfst import files
from keyfst.cli.common import print_lines, to_json
from keyfst.evaluation.tables import table
from keyfst.model import Model
from keyfst.model.summary import summarise
from keyfst.text import composed


def split(options: Namespace) -> None:
    model = Model(options.model)
    lines = options.words or (line for _, line in files.read_lines("-"))
    words = (word for line in lines for word in composed(line).split() or [""])
    print_lines(("+".join(model.split(word)) for word in words), None, interactive=True)


def prepare(options: Namespace) -> None:
    from keyfst.decoder import Decoder
    from keyfst.model.prepare import write_with_keyboard

    decoder = Decoder(options.model, options.layout, spatial=options.spatial)
    with files.replacing(options.output) as output:
        write_with_keyboard(decoder.model.prepared, decoder.saved_settings(), output)


def info(options: Namespace) -> None:
    summary = summarise(Model(options.model))
    if options.json:
        print(to_json(summary))
        return
    print("{name}: language {language}, format {format}, {bytes:,} bytes".format(**summary))
    print("Built from", ", ".join(summary["sources"]))
    print("Layout:", summary["layout"])
    if summary["links"]:
        print("Links in compounds:", ", ".join(summary["links"]))
    print("Language model: {units:,} units, {ngrams:,} n-grams, order {order}".format(**summary))
    print(
        "Lexicon: {states:,} states, {arcs:,} arcs, {symbols} symbols\n".format(
            **summary["lexicon"]
        )
    )
    headings = [
        "binding type",
        "units",
        *(f"{n + 1}-grams ending in it" for n in range(1, summary["order"])),
        "borrowed units",
    ]
    rows = (
        [
            f"({kind['left']}, {kind['right']})",
            *(f"{n:,}" for n in (*kind["ngrams"], kind["borrowed"])),
        ]
        for kind in summary["binding_types"]
    )
    print(table(headings, rows), end="\n\n")
    for left, correction in enumerate(summary["corrections"]):
        print(
            f"Correction for left class {left}: e^{correction:.2f}"
            + ("" if summary["renormalized"] else " (not applied)")
        )
