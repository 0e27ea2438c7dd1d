"""The pinyin paper's beam search in transformers, alone and mixed with libime.

It runs in float32 on one thread, with a key-value cache. For each case it prints the candidates of
both systems with both costs, and the processor's seconds.
"""

import json
import subprocess
import sys
import time
import warnings
from collections import defaultdict

import torch
from pypinyin import Style, pinyin
from transformers import GPT2LMHeadModel, logging

from keyfst import files
from keyfst.pinyin import read_cases
from keyfst.pinyin.words import cut

BEAM = 16
UNKNOWN_CHARACTER_COST = 16.0  # As in keyfst: [UNK] stands for thousands.


class Gpt:
    def __init__(self, checkpoint, letters):
        self.model = GPT2LMHeadModel.from_pretrained(checkpoint, dtype=torch.float32).eval()
        self.tokens = [token for _, token in files.read_lines(f"{checkpoint}/vocab.txt")]
        self.numbers = {token: number for number, token in enumerate(self.tokens)}
        self.unknown, matching = self.numbers["[UNK]"], defaultdict(set)
        for token, number in self.numbers.items():
            for readings in pinyin(token, Style.NORMAL, heteronym=True, errors="ignore"):
                for reading in readings:
                    matching[reading[:letters]].add(number)
        self.matching = {key: torch.tensor(sorted(found)) for key, found in matching.items()}

    def encoded(self, text):
        return [self.numbers.get(character, self.unknown) for character in text.lower()]

    def search(self, context, syllables):
        """The texts of the last beam, best first, with their costs."""
        room = self.model.config.n_positions - 1 - len(syllables)
        step = torch.tensor([[self.numbers["[CLS]"], *self.encoded(context)[-room:]]])
        self.cache, totals, texts = None, torch.zeros(1), [""]
        for at, syllable in enumerate(syllables):
            output = self.model(step, past_key_values=self.cache, use_cache=True, logits_to_keep=1)
            if not at:
                self.prompt_size, self.first_logits = step.shape[1], output.logits
            allowed = self.matching.get(syllable, torch.tensor([self.unknown]))
            extended = totals[:, None] + output.logits[:, -1].log_softmax(-1)[:, allowed]
            totals, best = extended.flatten().topk(min(BEAM, extended.numel()))
            parents, step = best // len(allowed), allowed[best % len(allowed), None]
            self.cache = output.past_key_values
            self.cache.reorder_cache(parents)
            pairs = zip(parents.tolist(), step[:, 0].tolist(), strict=True)
            texts = [texts[parent] + self.tokens[token] for parent, token in pairs]
        return dict(zip(texts, (-totals).tolist(), strict=True))

    def costs(self, texts):
        """Of more texts for the last search, in one batch that takes over its context's cache."""
        if not texts:
            return {}
        tokens = torch.tensor([*map(self.encoded, texts)])
        logits = self.first_logits.expand(len(texts), -1, -1)
        if tokens.shape[1] > 1:
            self.cache.crop(self.prompt_size - self.cache.get_seq_length())
            self.cache.reorder_cache(torch.zeros(len(texts), dtype=int))
            following = self.model(tokens[:, :-1], past_key_values=self.cache).logits
            logits = torch.cat([logits, following], 1)
        costs = -logits.log_softmax(-1).gather(2, tokens[..., None])[..., 0]
        costs[tokens == self.unknown] = UNKNOWN_CHARACTER_COST
        return dict(zip(texts, costs.sum(1).tolist(), strict=True))


def libime_costs(libime, context, syllables, texts):
    """Its seconds, and its costs for `texts` and for its own candidates."""
    fields = " ".join(cut(context)[-2:]), "'".join(syllables), " ".join(texts)
    print(*fields, sep="\t", file=libime.stdin, flush=True)
    seconds, *scored = libime.stdout.readline().split()
    return float(seconds), dict(zip(scored[::2], map(float, scored[1::2]), strict=True))


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def convert(gpt, libime, context, syllables):
    alone, searched = timed(gpt.search, context, syllables)
    decoding, ngram = libime_costs(libime, context, syllables, searched)
    added = [text for text in ngram if text not in searched and len(text) == len(syllables)]
    scoring, scored = timed(gpt.costs, added)
    return {
        "alone": list(searched),
        "costs": {text: (cost, ngram[text]) for text, cost in (searched | scored).items()},
        "seconds": {"alone": alone, "mixed": alone + decoding + scoring},
    }


@torch.inference_mode()
def main(checkpoint, driver, cases, *abbreviate):
    torch.set_num_threads(1)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    warnings.simplefilter("ignore", FutureWarning)
    letters, pipe = 1 if abbreviate else None, subprocess.PIPE
    gpt = Gpt(checkpoint, letters)
    with subprocess.Popen(
        [driver, *abbreviate], stdin=pipe, stdout=pipe, encoding="utf-8"
    ) as libime:
        found = [
            convert(gpt, libime, case.context or "", [s[:letters] for s in case.pinyin.split()])
            for case in read_cases(cases)
        ]
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
