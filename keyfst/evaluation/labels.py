"""What utterances can be grouped by."""

import re
from collections.abc import Iterable

import msgspec

from keyfst.errors import InputError
from keyfst.logs import Utterance

NAMES = "id user condition language layout set device experiment log".split()

Labels = dict[str, str]
Group = tuple[str, ...]


def label_names(option: str) -> list[str]:
    """From a list such as `user,condition`."""
    names = list(dict.fromkeys(option.lower().replace(",", " ").split()))
    for name in names:
        if name not in NAMES:
            raise InputError(f"a log has no label {name!r}; choose from {', '.join(NAMES)}")
    return names


def labels_of(utterance: Utterance, names: Iterable[str]) -> Labels:
    """As text, which is empty for one that is missing."""
    return {
        name: _text(str(utterance.place[0] or "") if name == "log" else getattr(utterance, name))
        for name in names
    }


def natural_order(group: Group) -> list[list[tuple[int, str]]]:
    """A key that sorts p2 before p10."""
    parts = (re.split("([0-9]+)", label) for label in group)
    return [[(len(part) * (at % 2), part) for at, part in enumerate(own)] for own in parts]


def _text(label: object) -> str:
    if label is None or isinstance(label, str):
        return label or ""
    return msgspec.json.encode(label).decode()
