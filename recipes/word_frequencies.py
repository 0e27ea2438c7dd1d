"""Prints wordfreq's commonest words as a word list: word_frequencies.py LANG"""

import sys
from itertools import islice

from wordfreq import get_frequency_dict

MOST_WORDS = 300_000

language = sys.argv[1]
words = (
    entry for entry in get_frequency_dict(language).items() if entry[0].replace("'", "").isalpha()
)
for word, frequency in islice(words, MOST_WORDS):
    print(word, round(frequency * 1e9), sep="\t")
