"""The compounding paper's comparison, on any corpus and logs."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from keyfst import files
from keyfst.build.from_text import Settings, model_of
from keyfst.build.material import Sources, read_material
from keyfst.decoder import Decoder
from keyfst.evaluation.compounds import CompoundTally
from keyfst.evaluation.error_rates import Tally, reference_of, with_interval
from keyfst.language import Language
from keyfst.logs import read_log
from keyfst.model import Model
from keyfst.model.summary import summarise

log = logging.getLogger(__name__)

MODELS: dict[str, dict[str, Any]] = {
    "word": {"subwords": False},
    "subword-unnormalised": {"renormalize": False},
    "subword": {},
}
# Each system's model, and whether it rejoins.
SYSTEMS = {
    "word": ("word", False),
    "word + heuristic": ("word", True),
    "subword, not renormalised": ("subword-unnormalised", False),
    "subword": ("subword", False),
}
HEADINGS = (
    "log", "system", "WER (95% interval)", "against word", "unseen compounds", "seen compounds",
    "other words", "wrong splits", "wrong joins", "lexicon arcs",
)  # fmt: skip


@dataclass
class Experiment:
    language: Language
    folder: Path  # For the models.
    seen: set[str] = field(default_factory=set)  # The training text's words, in lower case.

    def build(self, sources: Sources, settings: Settings) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        material = read_material(sources, self.language)
        self.seen = set(map(str.lower, material.corpus.words))
        for name, changes in MODELS.items():
            log.info("Building the %s model", name)
            model_of(material, replace(settings, **changes)).save(self._path(name))

    def rows(
        self, logs: Sequence[files.StrPath], layout: files.StrPath | None = None
    ) -> Iterator[list[str]]:
        """A row for each log and system. Compounds are the words that the decompounder cuts."""
        models = {name: Model(self._path(name)) for name in MODELS}
        arcs = {name: summarise(model)["lexicon"]["arcs"] for name, model in models.items()}
        is_compound = cache(lambda word: len(models["subword"].split(word)) > 1)
        for path in logs:
            baseline, log_name = None, Path(path).name.partition(".jsonl")[0]
            for system, (name, rejoin) in SYSTEMS.items():
                decoder = Decoder(models[name], layout, rejoin=rejoin)
                tally, kinds = Tally(), CompoundTally(is_compound, self.seen)
                for utterance in files.progress(read_log(path), "utterances"):
                    pair = reference_of(utterance), decoder.decode_utterance(utterance).text
                    tally.add(*pair, utterance.user)
                    kinds.add(*pair)
                yield [log_name, system, *_cells(tally, baseline, kinds), f"{arcs[name]:,}"]
                baseline = baseline or tally

    def _path(self, name: str) -> Path:
        return self.folder / f"{self.language.name}-{name}.keyfst"


def _cells(tally: Tally, baseline: Tally | None, kinds: CompoundTally) -> Iterator[str]:
    yield with_interval(tally.wer, tally.summary()["wer_interval"])
    if baseline is None:
        yield ""
    else:
        paired = tally.against(baseline)
        yield with_interval(paired["difference"], paired["difference_interval"], "+.2f")
    for kind in ("unseen", "seen", "other"):
        yield f"{kinds.errors[kind]} / {kinds.words[kind]}"
    yield str(kinds.errors["splits"])
    yield str(kinds.errors["joins"])
