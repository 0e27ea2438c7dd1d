"""The rescorer that a user names for pinyin, which may also be the bundled GPT."""

from collections.abc import Mapping

from keyfst import files
from keyfst.model import Model
from keyfst.pinyin.converter import BUNDLED_GPT
from keyfst.rescore import Rescorer, Scorer, Weights


def second_pass(
    source: files.StrPath | Scorer | Rescorer,
    model: Model,
    fitted: Mapping[str, Weights] | None = None,
) -> Rescorer:
    if source == BUNDLED_GPT:
        from keyfst.pinyin.gpt.scorer import GptScorer

        source = GptScorer(BUNDLED_GPT, model)
    return Rescorer.of(source, fitted)
