"""What the GPT expects after each of a search's prefixes."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from keyfst.arrays import Array
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.gpt.network import Network
from keyfst.pinyin.gpt.tree import Node, PrefixTree

# A long input is read in stretches, each with the text before it as its context.
STRETCH = 40
REMEMBERED_CONTEXTS = 6  # Enough for the stretches of the longest pending input.
UNKNOWN_CHARACTER_COST = 16.0

Trees = Callable[[str], PrefixTree]  # Gives the tree in which to read what follows a context.


class CharacterScorer:
    """A network, with the tables that tie it to characters and their readings."""

    def __init__(self, network: Network, characters: Characters) -> None:
        self.network, self.characters, self.vocabulary = network, characters, network.vocabulary
        self.unknown = self.vocabulary.number("[UNK]")
        self._allowed: dict[str, Array] = {}

    def tokens(self, characters: str) -> Array:
        return np.fromiter(map(self.vocabulary.number, characters), int, len(characters))

    def allowed(self, syllable: str) -> Array:
        """The tokens that the constrained loss sets against each other for this pinyin."""
        shown = self.vocabulary.shown(syllable)
        if shown not in self._allowed:
            found = self.characters.matching(shown, self.vocabulary.habits.abbreviated)
            self._allowed[shown] = np.setdiff1d(self.tokens(found), [self.unknown])
        return self._allowed[shown]

    def trees(self, remembered: int = 0) -> Trees:
        """Those that are `remembered` keep their work for the next search, on one thread."""
        return lru_cache(remembered)(lambda _context: PrefixTree(self.network))


class Predictor:
    """Scores the continuations of one input.

    Prefixes of one length that end in the same `memory` characters share a node: the first to ask,
    which is the best, speaks for the rest.
    """

    def __init__(
        self,
        scorer: CharacterScorer,
        trees: Trees,
        context: str,
        syllables: Sequence[str | None],
        memory: int,
        context_size: int,
    ) -> None:
        self._scorer, self._trees, self._syllables = scorer, trees, syllables
        self._context, self.memory = "".join(context.split()), memory
        window = scorer.network.window - 3
        concat = scorer.vocabulary.habits.style == "concat"
        self._stretch = max(1, min(STRETCH, window // (3 if concat else 2)))
        self._context_size = max(1, min(context_size, window - self._stretch))
        self._nodes: dict[str, int] = {}  # For the prefixes of the last call.
        self._start("")

    def costs(self, prefixes: Sequence[str], characters: str) -> tuple[list[int], Array]:
        """A table of each of these distinct characters' cost, and each prefix's row in it.

        The prefixes are of one length, and each continues one from the call before.
        """
        length = len(prefixes[0])
        if length - self._offset >= self._stretch:
            self._start(prefixes[0])
        if length == self._offset:
            rows, nodes = [0] * len(prefixes), [self._root]
        else:
            rows, nodes = self._evaluate(prefixes, self._places[length - 1 - self._offset])
        self._nodes = {prefix: nodes[row] for prefix, row in zip(prefixes, rows, strict=True)}

        tokens, rivals = self._scorer.tokens(characters), self._rivals(length)
        if len(rivals):
            scores = self._tree.scores(nodes, np.concatenate([tokens, rivals]))
            scores, of_rivals = np.hsplit(scores, [len(tokens)])
            scores -= np.logaddexp.reduce(of_rivals, axis=1, keepdims=True)
        else:
            scores = self._tree.scores(nodes, tokens)
        return rows, np.where(tokens == self._scorer.unknown, UNKNOWN_CHARACTER_COST, -scores)

    def _start(self, written: str) -> None:
        scorer, self._offset = self._scorer, len(written)
        recent = (self._context + written)[-self._context_size :]
        embeds = scorer.vocabulary.habits.style == "embed"
        before = [*map(scorer.characters.usual, recent)] if embeds else []
        coming = self._syllables[self._offset :][: self._stretch]
        # No position or pinyin depends on which characters will be written.
        steps = scorer.vocabulary.prompt(recent, "_" * self._stretch, before, coming).steps()
        self._tree, self._places = self._trees(recent), [s[1:] for s in steps[-self._stretch :]]
        self._root = self._tree.read(steps[: -self._stretch])
        if scorer.vocabulary.habits.style == "plain" and recent and not recent[-1].isalnum():
            self._open_sentence()

    def _open_sentence(self) -> None:
        """A model that was trained on sentences expects no character after one, only a [CLS]."""
        opening = self._scorer.vocabulary.number("[CLS]")
        if self._tree.scores([self._root], np.array([opening])).item() > math.log(0.5):
            [self._root] = self._tree.numbers([(self._root, opening, *self._places[0])])
            self._places = [(position + 1, pinyin) for position, pinyin in self._places]

    def _evaluate(
        self, prefixes: Sequence[str], place: tuple[int, int]
    ) -> tuple[list[int], list[int]]:
        """For each prefix, its index among the nodes; and the nodes."""
        row_of: dict[str, int] = {}
        nodes: list[Node] = []
        for prefix in prefixes:
            if row_of.setdefault(prefix[-self.memory :], len(nodes)) == len(nodes):
                token = self._scorer.vocabulary.number(prefix[-1])
                nodes.append((self._nodes[prefix[:-1]], token, *place))
        return [row_of[prefix[-self.memory :]] for prefix in prefixes], self._tree.numbers(nodes)

    def _rivals(self, length: int) -> Array | list[int]:
        """The tokens of a constrained model's softmax, where the next pinyin is known."""
        syllable = self._syllables[length] if length < len(self._syllables) else None
        constrained = self._scorer.vocabulary.habits.constrained
        return self._scorer.allowed(syllable) if constrained and syllable else []
