"""Learning from word frequencies alone how words change before another in a compound.

A string that stands before several common words is a first part. It is some word, changed by some
link: Swedish arbets is arbete less e and with s, or arbeta less a and with s. The commoner word
and the commoner link are the likelier, and a few rounds of that leave the links that recur.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from os.path import commonprefix

from keyfst.language import Link
from keyfst.lexicon.units import MAX_LETTERS, is_letters

# These are round numbers, chosen by reading what they find for Danish, Dutch and German.
COMMON_WORDS, SHORTEST_STEM, SHORTEST_HEAD, FEWEST_HEADS = 40_000, 3, 4, 2
MOST_ADDED, MOST_DROPPED = 2, 3
PLAIN_SHARE, DROP_ODDS = 0.2, 0.3
ROUNDS, USE_POWER = 5, 0.5  # At full strength, no link at all would explain every plural.
LEAST_SHARE, FEWEST_PARTS, MOST_LINKS = 0.012, 3, 6


def learn_links(frequencies: Mapping[str, float]) -> tuple[Link, ...]:
    """The commonest first. `frequencies` are of lower-case words, on any scale."""
    words = [w for w in frequencies if is_letters(w) and len(w) <= MAX_LETTERS]
    common = sorted(words, key=frequencies.__getitem__, reverse=True)[:COMMON_WORDS]
    by_stem = defaultdict(list)
    for word in common:
        for end in range(max(len(word) - MOST_DROPPED, SHORTEST_STEM), len(word) + 1):
            by_stem[word[:end]].append(word)
    readings = [
        {
            link: frequencies[word] * DROP_ODDS ** len(link.drop)
            for link, word in _readings(part, by_stem)
        }
        for part in _first_parts(words, {word: frequencies[word] for word in common})
    ]
    uses = {link: 1.0 for reading in readings for link in reading}
    for _ in range(ROUNDS):
        shares: defaultdict[Link, float] = defaultdict(float)
        for reading in readings:
            total = sum(uses[link] * weight for link, weight in reading.items())
            for link, weight in reading.items():
                shares[link] += uses[link] * weight / total
        uses = {link: share**USE_POWER for link, share in shares.items()}
    least = max(LEAST_SHARE * len(readings), FEWEST_PARTS)
    links = (link for link in shares if link != Link() and shares[link] >= least)
    return tuple(sorted(links, key=uses.__getitem__, reverse=True)[:MOST_LINKS])


def _first_parts(words: list[str], common: Mapping[str, float]) -> list[str]:
    """A true last part often follows a word as it is. An ending that looks like one seldom does."""
    before = defaultdict(list)
    for word in words:
        for cut in range(SHORTEST_STEM + 1, len(word) - SHORTEST_HEAD + 1):
            if word[cut:] in common:
                before[word[cut:]].append(word[:cut])
    heads = Counter(
        part
        for parts in before.values()
        if sum(part in common for part in parts) >= PLAIN_SHARE * len(parts)
        for part in parts
    )
    return [part for part, count in heads.items() if count >= FEWEST_HEADS]


def _readings(part: str, by_stem: Mapping[str, list[str]]) -> Iterator[tuple[Link, str]]:
    """Each word that `part` may be a form of, with its link."""
    for end in range(len(part) - MOST_ADDED, len(part) + 1):
        for word in by_stem.get(part[:end], ()):
            if len(commonprefix([word, part])) == end:
                yield Link(add=part[end:], drop=word[end:]), word
