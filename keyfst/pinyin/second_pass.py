"""The rescorer that a user names for pinyin, which may also be the bundled GPT."""

from collections.abc import Mapping
from os import PathLike

from keyfst import files
from keyfst.model import Model
from keyfst.pinyin.converter import BUNDLED_GPT
from keyfst.rescore import Rescorer, Scorer, Weights
from keyfst.rescore.sources import load_scorer

# The candidates have mostly been through the GPT already, so a named model adds less than to words.
WEIGHTS = Weights(scorer=0.35, first_pass=0.8, beam=4)


def second_pass(
    source: files.StrPath | Scorer | Rescorer,
    model: Model,
    fitted: Mapping[str, Weights] | None = None,
) -> Rescorer:
    if source == BUNDLED_GPT:
        from keyfst.pinyin.gpt.scorer import GptScorer

        source = GptScorer(BUNDLED_GPT, model)
    elif isinstance(source, str | PathLike):
        source = load_scorer(source)
        fitted = {Rescorer(source).name: WEIGHTS, **(fitted or {})}
    return Rescorer.of(source, fitted)
