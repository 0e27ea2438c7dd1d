"""One self-contained page that shows what went wrong."""

import base64
import heapq
import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.decoder import TouchDecoder
from keyfst.editor.presses import typed_text
from keyfst.errors import needs_extra, place_of
from keyfst.evaluation.diagnosis import KINDS, Diagnosis
from keyfst.evaluation.error_rates import span
from keyfst.evaluation.labels import labels_of
from keyfst.evaluation.plots import BEST, TOUCH, TRUE, scatter_figure, stretch_figure
from keyfst.evaluation.scoreboard import ROW_LABELS, Scoreboard
from keyfst.evaluation.tap_alignment import EXTRA, align_taps
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

with needs_extra("plot"):
    import jinja2

LISTED, DRAWN, PANELS, DOTS_PER_KEY, ALIGNED_UTTERANCES = 200, 6, 3, 400, 1000
ALIGNED_AT_ONCE = 250


class Report:
    """Gathers diagnoses in bounded memory. Its rates are by user, unless `by` says otherwise."""

    def __init__(self, decoder: TouchDecoder, logs: Sequence[str], by: Sequence[str] = ()) -> None:
        self._decoder, self._logs, self._by = decoder, logs, by or ["user"]
        self._board = Scoreboard(self._by)
        self._kinds: Counter[str] = Counter()
        self._wrong = self._aligned = 0
        self._worst: list[tuple[int, int, Diagnosis]] = []
        self._unaligned: list[tuple[Utterance, Layout]] = []
        self._misses: defaultdict[Layout, defaultdict[int, list[Array]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, diagnosis: Diagnosis) -> None:
        utterance = diagnosis.utterance
        labels = labels_of(utterance, self._board.label_names)
        self._board.add(labels, utterance.text or "", diagnosis.text)
        self._kinds += diagnosis.errors
        if diagnosis.word_errors:
            self._wrong += 1
            keep = heapq.heappush if len(self._worst) < LISTED else heapq.heappushpop
            keep(self._worst, (diagnosis.word_errors, -self._wrong, diagnosis))
        if self._aligned < ALIGNED_UTTERANCES:
            self._unaligned.append((utterance, self._decoder.keyboard_for(utterance).layout))
            if len(self._unaligned) >= min(ALIGNED_AT_ONCE, ALIGNED_UTTERANCES - self._aligned):
                self._align()

    def _align(self) -> None:
        typed, self._unaligned = self._unaligned, []
        for taps in filter(None, align_taps(typed, self._decoder.model.language)):
            self._aligned += 1
            by_key = self._misses[taps.layout]
            for key, miss in zip(
                taps.meant[taps.meant != EXTRA].tolist(), taps.misses(), strict=True
            ):
                by_key[key].append(miss)

    def write(self, path: files.StrPath, summary: dict[str, Any]) -> None:
        self._align()
        worst = [diagnosis for _, _, diagnosis in sorted(self._worst, reverse=True)]
        scatters = {
            layout.name: scatter_figure(
                layout, {key: np.array(m[:DOTS_PER_KEY]) for key, m in misses.items()}
            )
            for layout, misses in self._misses.items()
        }
        template = jinja2.Template(files.read_text(files.DATA / "report.html"), autoescape=True)
        page = template.render(
            model=self._decoder.model.name,
            language=self._decoder.model.language,
            logs=[Path(place_of(log)).name for log in self._logs],
            summary=summary,
            span=span,
            colours={"touch": TOUCH, "best": BEST, "true": TRUE},
            kinds=[(kind, meaning, self._kinds[kind]) for kind, meaning in KINDS.items()],
            by=self._by,
            groups=sorted(self._board.summary()["groups"], key=lambda group: -group["wer"]),
            wrong=self._wrong,
            differences=[(self._labels(diagnosis), diagnosis.stretches) for diagnosis in worst],
            scatters={name: _embedded(figure) for name, figure in scatters.items()},
            aligned=self._aligned,
            dots=DOTS_PER_KEY,
            drawings=list(map(self._drawing, worst[:DRAWN])),
        )
        with files.write_text(path) as file:
            file.write(page)

    def _labels(self, diagnosis: Diagnosis) -> dict[str, str]:
        return labels_of(diagnosis.utterance, ROW_LABELS)

    def _drawing(self, diagnosis: Diagnosis) -> dict[str, Any]:
        keyboard = self._decoder.keyboard_for(diagnosis.utterance)
        mistakes = [(stretch, kind) for stretch, kind in diagnosis.stretches if kind]
        panels = [
            {
                "stretch": stretch,
                "kind": kind,
                "keys": ""
                if any(press.swiped or press.ambiguous for press in stretch.presses)
                else typed_text(stretch.presses).strip(),
                "image": _embedded(stretch_figure(keyboard, stretch)),
            }
            for stretch, kind in mistakes[:PANELS]
        ]
        return {
            "labels": self._labels(diagnosis),
            "stretches": diagnosis.stretches,
            "panels": panels,
            "mistakes": len(mistakes),
        }


def _embedded(figure: "Figure") -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
