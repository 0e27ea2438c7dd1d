"""Which casings of each word a model holds."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from keyfst.lm_build.frequencies import Frequencies
from keyfst.text.casing import Casing

# Evidence is in votes: one for each time that the corpus shows a form inside a sentence.
DICTIONARY_VOTES, MOST_LIST_VOTES = 3, 10
# A second casing needs this share of the first one's votes, unless the corpus often shows it.
SECOND_SHARE = 0.5
OFTEN, OFTEN_SHARE = 5, 0.03
LEAST_SHARE = 0.05  # For a form that a dictionary has in lower case.


class Casings:
    """A word is in lower case until there is good evidence of a capital."""

    def __init__(
        self,
        seen: Mapping[str, int],
        lists: Iterable[Frequencies],
        right: Container[str],
        casing: Casing,
    ) -> None:
        """`seen` leaves out the first words of sentences. `right` is what dictionaries hold."""
        self._seen, self._right, self._casing = seen, right, casing
        self._votes: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for word, count in seen.items():
            if count:
                self._votes[casing.lower(word)][word] = count
        for listed in lists:
            if not all(map(str.islower, listed.shares)):
                self._add_list(listed)

    def _add_list(self, listed: Frequencies) -> None:
        """A list stops somewhere, and a form that it lacks may be only just beyond that.

        So a capitalised entry near its end says nothing. Lists also count sentences' openers.
        """
        floor, totals = min(listed.shares.values()), listed.lower_cased(self._casing.lower)
        for word, share in listed.shares.items():
            lower = self._casing.lower(word)
            strength = min(totals[lower] / floor, MOST_LIST_VOTES) if listed.ranked else 2
            forms = self._votes[lower]
            forms[word] = forms.get(word, 0) + strength * share / totals[lower]

    def forms(self, lower: str) -> dict[str, float]:
        """The word's casings with their shares, commonest first."""
        votes = self._votes.get(lower, {}).copy()
        right = [
            form
            for form in dict.fromkeys((*self._casing.forms(lower), *votes))
            if form in self._right
        ]
        for form in right:
            votes[form] = votes.get(form, 0) + DICTIONARY_VOTES
        votes[lower] = votes.get(lower, 0) + 1.1
        if len(votes) == 1:
            return {lower: 1}
        first, *others = sorted(votes, key=votes.__getitem__, reverse=True)
        kept = {first: votes[first]}
        for form in others:
            share = votes[form] / votes[first]
            if form == lower:  # Careless writers leave out capitals; few add them.
                keep = lower in right or (not right and share > SECOND_SHARE / 2)
            else:
                often = self._seen.get(form, 0) >= OFTEN and share > OFTEN_SHARE
                keep = often or share > SECOND_SHARE or (form in right and share > OFTEN_SHARE)
            if keep:
                kept[form] = max(share, LEAST_SHARE) * votes[first]
        total = sum(kept.values())
        return {form: vote / total for form, vote in kept.items()}
