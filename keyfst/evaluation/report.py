"""One self-contained page that shows what went wrong."""

import base64
import heapq
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.decoder import TouchDecoder
from keyfst.errors import needs_extra
from keyfst.evaluation.compounds import stretches
from keyfst.evaluation.diagnosis import DEPTH, KINDS, Diagnosis
from keyfst.evaluation.error_rates import Tally, joined, percent, plain_words
from keyfst.evaluation.plots import scatter_figure, utterance_figure
from keyfst.evaluation.tap_alignment import EXTRA, align_taps
from keyfst.spatial.layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

with needs_extra("plot"):
    import jinja2

LISTED, DRAWN, DOTS_PER_KEY, ALIGNED_UTTERANCES = 200, 6, 400, 1000


class Report:
    """Gathers diagnoses in bounded memory."""

    def __init__(self, decoder: TouchDecoder) -> None:
        self._decoder = decoder
        self._users: defaultdict[str, Tally] = defaultdict(Tally)
        self._kinds: Counter[str] = Counter()
        self._count = self._reachable = self._aligned = 0
        self._worst: list[tuple[int, int, Diagnosis]] = []
        self._misses: defaultdict[Layout, defaultdict[int, list[Array]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, diagnosis: Diagnosis) -> None:
        utterance = diagnosis.utterance
        self._count += 1
        self._reachable += diagnosis.reachable
        self._users[str(utterance.user or "unnamed")].add(utterance.text or "", diagnosis.text)
        self._kinds += diagnosis.errors
        if diagnosis.word_errors:
            keep = heapq.heappush if len(self._worst) < LISTED else heapq.heappushpop
            keep(self._worst, (diagnosis.word_errors, -self._count, diagnosis))
        layout = self._decoder.keyboard_for(utterance).layout
        if self._aligned < ALIGNED_UTTERANCES and (
            taps := align_taps(utterance, layout, self._decoder.model.language)
        ):
            self._aligned += 1
            by_key = self._misses[layout]
            for key, miss in zip(
                taps.meant[taps.meant != EXTRA].tolist(), taps.misses(), strict=True
            ):
                by_key[key].append(miss)

    def write(self, path: files.StrPath, summary: dict[str, Any]) -> None:
        worst = [diagnosis for _, _, diagnosis in sorted(self._worst, reverse=True)]
        users = [(user, tally.summary()) for user, tally in self._users.items()]
        scatters = {
            layout.name: scatter_figure(
                layout, {key: np.array(m[:DOTS_PER_KEY]) for key, m in misses.items()}
            )
            for layout, misses in self._misses.items()
        }
        template = jinja2.Template(files.read_text(files.DATA / "report.html"), autoescape=True)
        page = template.render(
            model=self._decoder.model.name,
            summary=summary,
            depth=DEPTH,
            reachable=percent(self._reachable, self._count),
            kinds=[(kind, meaning, self._kinds[kind]) for kind, meaning in KINDS.items()],
            users=sorted(users, key=lambda user: -user[1]["wer"]),
            differences=[(d.utterance.id, list(_difference(d))) for d in worst],
            scatters={name: _embedded(figure) for name, figure in scatters.items()},
            drawings=[
                (d.utterance.id, _embedded(utterance_figure(self._decoder, d.utterance, True)))
                for d in worst[:DRAWN]
            ],
        )
        with files.write_text(path) as file:
            file.write(page)


def _difference(diagnosis: Diagnosis) -> Iterator[tuple[bool, str, str]]:
    wanted, got = plain_words(diagnosis.utterance.text or ""), plain_words(diagnosis.text)
    for right, here, there in stretches(wanted, got):
        yield right, joined(wanted[here]), joined(got[there])


def _embedded(figure: "Figure") -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=90)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
