"""The search of a graph with the model's n-grams: how wide it is, and what it must not miss."""

import math
from collections.abc import Iterator
from functools import lru_cache

from keyfst import _native
from keyfst._native import NONE
from keyfst.decoder.touch import check_beam
from keyfst.model import Model
from keyfst.pinyin.context import ending
from keyfst.pinyin.graph import Edge, Graph, fold
from keyfst.pinyin.listing import with_characters
from keyfst.pinyin.phrases import PersonalPhrases
from keyfst.pinyin.spelling import Spellings
from keyfst.results import Candidate, check_nbest

DEFAULT_BEAM, DEFAULT_CANDIDATES = 8.5, 10
# Added to the beam for typed input; and for cases and for the GPT, by whether it is abbreviated.
TYPED_BEAM, CASE_BEAM, RESCORED_BEAM = 2.5, (3.3, -0.7), (3.5, 1.5)
RETRY_BEAM = 5.0  # Added for a second search, if the first found no reading.
# What a node keeps at the default beam; the GPT needs more histories to choose from.
TOKENS, JUNCTIONS, RESCORED_JUNCTIONS = 150, 8, 36
ABBREVIATED_ROOM = 2.5  # Initials leave so many times more readings within the beam.
# The weights of words, characters and classes, for full and for abbreviated pinyin. The GPT knows
# characters better, and is itself too fond of the common ones.
MIXTURE = _native.Mixture(0.72, 0.23, 0.44), _native.Mixture(0.78, 0.18, 0.38)
RESCORED_MIXTURE = _native.Mixture(0.72, 0.0, 0.3), _native.Mixture(0.72, 0.0, 0.25)
WORD_BEAM = 14.0  # Wide enough to find any word that has the reading.
LEADING_SYLLABLES = 4
_TONES = str.maketrans("", "", "012345")


@lru_cache(64)
def _limits(width: float, least_junctions: int, room: float = 1) -> _native.Beam:
    widening = room * (width / DEFAULT_BEAM) ** 2
    junctions = max(int(JUNCTIONS * widening), least_junctions)
    return _native.Beam(width, 1 + int(TOKENS * widening), junctions)


class FirstPass:
    def __init__(self, model: Model, words: PersonalPhrases, beam: float) -> None:
        self._model, self._words, self.beam = model, words, check_beam(beam)

    def candidates(self, graph: Graph, context: str, nbest: int) -> list[Candidate]:
        found: dict[str, Candidate] = {}
        for path in self.search(graph, context, nbest).candidates(nbest):
            candidate = graph.candidate(path)
            found.setdefault(candidate.text, candidate)
        return list(found.values())

    def with_characters(
        self, listed: list[Candidate], graph: Graph, context: str, nbest: int
    ) -> list[Candidate]:
        """For a lone syllable, no beam hides a character, and no longer syllable comes first."""
        if not graph.syllable:
            return listed
        edge = 0, len(graph.copies), 0, graph.syllable, NONE
        searched = self._searched([edge], graph, context, _native.Beam(math.inf, NONE, NONE))
        return with_characters(listed, [*map(graph.candidate, searched.candidates(nbest))], nbest)

    def well_read(self, listed: list[Candidate], graph: Graph) -> list[Candidate]:
        """A lone word's characters may have been read as the word never is: 音乐 for yin le."""
        if not graph.is_short or graph.abbreviated:
            return listed
        suspects = {c.text for c in listed if self._model.token(c.text) and len(c.words) > 1}
        if suspects:
            searched = self._searched(graph.edges, graph, "", _native.Beam(WORD_BEAM, TOKENS, NONE))
            suspects -= {p.text for _, _, path in searched.words(WORD_BEAM) for p in path.pieces}
        return [candidate for candidate in listed if candidate.text not in suspects]

    def leading_ends(self, graph: Graph, context: str, spellings: Spellings) -> Iterator[int]:
        """Where the best reading's first few syllables end, however its words may be cut."""
        fewest, before = spellings.fewest_syllables, 0
        for word in self.search(graph, context, 1).candidates(1)[0].pieces:
            if word.kind != _native.Kind.WORD or before >= LEADING_SYLLABLES:
                return
            letters = fold("".join(copy[0] for copy in graph.copies[word.first : word.last]))
            for cut in range(1, len(letters) + 1):
                if letters[cut : cut + 1].isdigit():  # A tone goes with its syllable.
                    continue
                taken, left = (part.translate(_TONES) for part in (letters[:cut], letters[cut:]))
                # The whole word is taken as it was read, even if that was with a typo.
                head = fewest(taken) if left else len(word.text)
                fits = head + fewest(left) <= len(word.text)
                if fits and before + head <= LEADING_SYLLABLES:
                    yield graph.ends[word.first + cut - 1]
            before += len(word.text)

    def search(
        self, graph: Graph, context: str, nbest: int, rescored: bool = False
    ) -> _native.SearchedGraph:
        width = self.beam + max(math.log(check_nbest(nbest) / DEFAULT_CANDIDATES), 0)
        if rescored:
            width += RESCORED_BEAM[graph.abbreviated]
        else:
            width += CASE_BEAM[graph.abbreviated] if graph.syllables else TYPED_BEAM
        least_junctions = max(nbest, RESCORED_JUNCTIONS if rescored else 0)
        room = ABBREVIATED_ROOM if graph.abbreviated else 1
        beam = _limits(max(width, self.beam / 2), least_junctions, room)
        searched = self._searched(graph.edges, graph, context, beam, rescored)
        if searched.has_path:
            return searched
        # The start of a long word may prune every rival, and then not be what was typed.
        beam = _limits(width + RETRY_BEAM, least_junctions)
        return self._searched(graph.with_last_resorts(), graph, context, beam, rescored)

    def _searched(
        self,
        edges: list[Edge],
        graph: Graph,
        context: str,
        beam: _native.Beam,
        rescored: bool = False,
    ) -> _native.SearchedGraph:
        if not (context or graph.is_short):
            context = "，"  # A lone word may belong anywhere, but more is likely to start a clause.
        state, before = ending(self._model, context)
        mixture = (RESCORED_MIXTURE if rescored else MIXTURE)[graph.abbreviated]
        return _native.SearchedGraph(
            self._words.vocabulary(), beam, state, edges, len(graph.copies), before, mixture
        )
