"""What the GPT expects after each of a search's prefixes."""

from collections.abc import Sequence

import numpy as np

from keyfst.arrays import Array
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.network import Network, PrefixTree
from keyfst.pinyin.gpt.prompts import Prompt

# A long input is read in stretches, each with the text before it as its context.
STRETCH = 40
UNKNOWN_CHARACTER_COST = 16.0


class CharacterScorer:
    """A network, with the tables that tie it to characters and their readings."""

    def __init__(self, network: Network, characters: Characters) -> None:
        self.network, self.characters, self.vocabulary = network, characters, network.vocabulary
        self.unknown = self.vocabulary.number("[UNK]")
        self.token_of = np.full(0x110000, self.unknown, np.int32)
        for text in self.vocabulary.tokens:
            for form in {text, text.upper()}:
                if len(form) == 1:
                    self.token_of[ord(form)] = self.vocabulary.number(form)
        self._allowed: dict[str, Array] = {}

    def allowed(self, syllable: str) -> Array:
        """The tokens that the constrained loss sets against each other for this pinyin."""
        shown = self.vocabulary.shown(syllable)
        if shown not in self._allowed:
            found = self.characters.matching(shown, self.vocabulary.habits.abbreviated)
            self._allowed[shown] = np.setdiff1d(self.token_of[[*map(ord, found)]], [self.unknown])
        return self._allowed[shown]


class Predictor:
    """Scores the continuations of one input.

    Prefixes of one length that end in the same `memory` characters share a node: the first to ask,
    which is the best, speaks for the rest.
    """

    def __init__(
        self,
        scorer: CharacterScorer,
        context: str,
        syllables: Sequence[str | None],
        width: int,
        memory: int,
        context_size: int,
    ) -> None:
        self._scorer, self._syllables = scorer, syllables
        self._context, self._width, self._memory = "".join(context.split()), width, memory
        window = scorer.network.window - 3
        concat = scorer.vocabulary.habits.style == "concat"
        self._stretch = max(1, min(STRETCH, window // (3 if concat else 2)))
        self._context_size = max(1, min(context_size, window - self._stretch))
        self._start("")

    def _start(self, written: str) -> None:
        self._offset = len(written)
        self._recent = (self._context + written)[-self._context_size :]
        prompt = self._prompt("")
        self._tree = PrefixTree(
            self._scorer.network, len(prompt.tokens) + self._stretch * self._width
        )
        self._room = self._stretch * self._width
        pinyins = np.array(prompt.pinyins, int)
        root, scores = self._tree.start(
            self._scorer.network.embed(np.array(prompt.tokens), np.array(prompt.positions), pinyins)
        )
        self._root = root, self._constrained(scores, self._offset)[0]
        self._known: dict[str, tuple[int, Array]] = {}

    def _prompt(self, target: str) -> Prompt:
        scorer, coming = self._scorer, self._syllables[self._offset :][: self._stretch]
        before = (
            [scorer.characters.usual(c) for c in self._recent]
            if scorer.vocabulary.habits.style == "embed"
            else []
        )
        return scorer.vocabulary.prompt(self._recent, target, before, coming)

    def _constrained(self, scores: Array, length: int) -> Array:
        syllable = self._syllables[length] if length < len(self._syllables) else None
        if (
            self._scorer.vocabulary.habits.constrained
            and syllable
            and len(allowed := self._scorer.allowed(syllable))
        ):
            return scores - np.logaddexp.reduce(scores[:, allowed], axis=1, keepdims=True)
        return scores

    def costs(self, prefixes: Sequence[str], which: Array, characters: Array) -> Array:
        """The cost of each character after `prefixes[which]`, whose own prefixes came before."""
        if self._room < len(prefixes) or max(map(len, prefixes)) - self._offset >= self._stretch:
            self._start(prefixes[0])
        fresh: dict[tuple[int, str], list[str]] = {}
        for prefix in prefixes:
            if len(prefix) > self._offset and prefix not in self._known:
                fresh.setdefault((len(prefix), prefix[-self._memory :]), []).append(prefix)
        for length in {length for length, _ in fresh}:
            self._evaluate([alike for key, alike in fresh.items() if key[0] == length], length)
        tokens = self._scorer.token_of[characters]
        scores = np.stack([self._known.get(prefix, self._root)[1] for prefix in prefixes])
        return np.where(
            tokens == self._scorer.unknown, UNKNOWN_CHARACTER_COST, -scores[which, tokens]
        )

    def _evaluate(self, groups: list[list[str]], length: int) -> None:
        prompt = self._prompt(groups[0][0][self._offset :])
        parents = np.array([self._known.get(alike[0][:-1], self._root)[0] for alike in groups])
        tokens = self._scorer.token_of[[ord(alike[0][-1]) for alike in groups]]
        x = self._scorer.network.embed(
            tokens, np.array(prompt.positions[-1:]), np.array(prompt.pinyins[-1:], int)
        )
        nodes, scores = self._tree.extend(parents, x)
        self._room -= len(groups)
        for alike, node, row in zip(
            groups, nodes.tolist(), self._constrained(scores, length), strict=True
        ):
            self._known.update(dict.fromkeys(alike, (node, row)))
