"""adapt."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from keyfst import files
from keyfst.adapt import Adapted, adapt
from keyfst.cli import show_stages
from keyfst.model import Model

EXAMPLES = 8


def adapt_model(options: Namespace) -> None:
    show_stages()
    model, work = Model(options.model), adapt
    if not model.language.spaced:
        from keyfst.pinyin.adapt import adapt as work
    with files.replacing(options.output, 0o600) as output:  # It holds phrases of the text.
        adapted = work(options.texts, model, options.weight)
        adapted.model.write(output)
    for line in _describe(adapted):
        print(line)


def _describe(adapted: Adapted) -> Iterator[str]:
    yield f"Weight of the text: {adapted.weight:g}"
    if gain := adapted.gain:
        yield (
            "On {:,} held-out words: perplexity {:.0f} to {:.0f}, unknown words {:.1f}% to {:.1f}%"
        ).format(gain.words, *gain.perplexity, *gain.unknown)
    else:
        yield "The text is too short to hold any of it out, and so to measure the gain"
    yield _counted("New words", adapted.new_words)
    if adapted.typos:
        yield _counted("Taken for typos", [f"{a} for {b}" for a, b in adapted.typos.items()])


def _counted(title: str, items: Sequence[str]) -> str:
    shown = ", ".join([*items[:EXAMPLES], *["..."] * (len(items) > EXAMPLES)])
    return f"{title}: {len(items):,}" + (f" ({shown})" if items else "")
