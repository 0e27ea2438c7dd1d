"""The pinyin paper's beam search in transformers: float32, one thread, a key-value cache."""

import json
import sys
import time
from collections import defaultdict

import torch
from pypinyin import Style, pinyin
from transformers import GPT2LMHeadModel, logging

from keyfst import files
from keyfst.pinyin import read_cases
from keyfst.pinyin.scores import Precision

BEAM = 16


@torch.inference_mode()
def main(checkpoint, cases, *abbreviate):
    torch.set_num_threads(1)
    logging.disable_progress_bar()
    model = GPT2LMHeadModel.from_pretrained(checkpoint, dtype=torch.float32).eval()
    tokens = [token for _, token in files.read_lines(f"{checkpoint}/vocab.txt")]
    numbers, size = {token: n for n, token in enumerate(tokens)}, 1 if abbreviate else None
    matching = defaultdict(set)
    for token, number in numbers.items():
        for readings in pinyin(token, Style.NORMAL, heteronym=True, errors="ignore"):
            for reading in readings:
                matching[reading[:size]].add(number)
    matching = {reading: torch.tensor(sorted(found)) for reading, found in matching.items()}

    scores = Precision()
    for case in read_cases(cases):
        start, syllables = time.process_time(), case.pinyin.split()
        context = [numbers.get(c, numbers["[UNK]"]) for c in case.context.lower()][
            len(syllables) - 127 :
        ]
        step, cache = torch.tensor([[numbers["[CLS]"], *context]]), None
        totals, texts = torch.zeros(1), [""]
        for syllable in syllables:
            output = model(step, past_key_values=cache, use_cache=True, logits_to_keep=1)
            allowed = matching.get(syllable[:size], torch.tensor([numbers["[UNK]"]]))
            extended = totals[:, None] + output.logits[:, -1].log_softmax(-1)[:, allowed]
            totals, best = extended.flatten().topk(min(BEAM, extended.numel()))
            parents, step, cache = (
                best // len(allowed),
                allowed[best % len(allowed), None],
                output.past_key_values,
            )
            cache.reorder_cache(parents)
            texts = [
                texts[p] + tokens[t]
                for p, t in zip(parents.tolist(), step[:, 0].tolist(), strict=True)
            ]
        scores.add(case.text, texts, time.process_time() - start)
    print(json.dumps(scores.summary()))


if __name__ == "__main__":
    main(*sys.argv[1:])
