"""A study: who types which prompts in which order, and where their logs go."""

import random
import re
import secrets
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout
from keyfst.web.keyboards import Keyboards, is_bundled
from keyfst.web.trial import MAX_PROMPT_LENGTH, MAX_PROMPTS, Trial, recorded

PRIVATE = 0o600


class Enrolment(msgspec.Struct, forbid_unknown_fields=True):
    keyboard: str
    after: int = 0  # The highest participant's number that the browser knows of.


class Study:
    def __init__(
        self,
        keyboards: Keyboards,
        prompts: str | None = None,
        conditions: Sequence[str] = (),
        count: int | None = None,
        folder: str | None = None,
    ) -> None:
        self._keyboards, self._count = keyboards, count
        self._prompts = _read_prompts(prompts) if prompts else []
        self._conditions = [condition.strip() for condition in conditions] or [""]
        self.announced = bool(prompts or conditions or count or folder)
        if len(set(self._conditions)) < len(self._conditions):
            raise InputError("a condition is given twice; name each once")
        if max(map(len, self._conditions)) > MAX_PROMPT_LENGTH:
            raise InputError(f"a condition has over {MAX_PROMPT_LENGTH} characters; shorten it")
        if not 1 <= self._each(self._prompts) * len(self._conditions) <= MAX_PROMPTS:
            raise InputError(f"a participant can type 1 to {MAX_PROMPTS:,} prompts; set --count")
        self.folder, self._lock, self._enrolled = None, threading.Lock(), 0
        if folder:
            self.folder = Path(folder)
            self._prepare(self.folder)

    def enrol(self, enrolment: Enrolment) -> dict[str, Any]:
        """A new participant's id and tasks. The id's number gives the order of the conditions."""
        language = self._keyboards.offer(enrolment.keyboard).language.name
        samples = files.DATA / "samples" / f"{language}.txt"
        if not self._prompts and not samples.is_file():
            raise InputError("this language has no sample prompts; give `keyfst serve` --prompts")
        prompts = self._prompts or _read_prompts(samples)
        with self._lock:
            known = 0 if self.folder else min(enrolment.after, 100_000)
            number = self._enrolled = max(self._enrolled, known) + 1
        user = f"p{number}-{secrets.token_hex(3)}"
        shuffled = _shuffled_again_and_again(prompts, random.Random(user))
        tasks = [
            {"condition": self._conditions[at], "prompt": prompt}
            for at in balanced_order(len(self._conditions), number - 1)
            for prompt in islice(shuffled, self._each(prompts))
        ]
        return {"user": user, "number": number, "tasks": tasks}

    def keep(self, trial: Trial) -> dict[str, Any]:
        """Saves the trial's line, or else returns it for the browser to keep."""
        utterance = recorded(trial, self._keyboards)
        if self.folder is None:
            return {"line": msgspec.json.encode(utterance).decode()}
        with self._lock:
            _save(utterance, self.folder / f"{trial.user}.jsonl")
        return {"saved": True}

    def _each(self, prompts: Sequence[str]) -> int:
        shared_out = max(len(prompts) // len(self._conditions), 1)
        return shared_out if self._count is None else self._count

    def _prepare(self, folder: Path) -> None:
        """Finds out now, and not after the first prompt, whether logs can be written."""
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with files.write_text(probe := folder / f".{secrets.token_hex(6)}"):
            pass
        probe.unlink()
        numbers = (re.match(r"p([0-9]{1,6})-", path.name) for path in folder.glob("*.jsonl"))
        self._enrolled = max((int(number[1]) for number in numbers if number), default=0)
        for layout in {offer.layout for offer in self._keyboards.offers.values()}:
            path = folder / f"{layout.name}.json"
            if path.exists() and Layout.load(path).keys != layout.keys:
                raise InputError("earlier logs name this other layout; rename the new one", path)
            if not path.exists() and not is_bundled(layout):
                with files.write_text(path) as file:
                    print(msgspec.json.encode(layout).decode(), file=file)


def balanced_order(conditions: int, participant: int) -> list[int]:
    """A row of a Williams square: each condition takes each place, and follows each, equally."""
    first = [(at + 1) // 2 if at % 2 else -at // 2 for at in range(conditions)]
    row = [(step + participant) % conditions for step in first]
    return row[::-1] if conditions % 2 and participant // conditions % 2 else row


def _read_prompts(path: files.StrPath) -> list[str]:
    prompts = []
    for number, line in files.read_lines(path):
        if len(line) > MAX_PROMPT_LENGTH:
            problem = f"a prompt has over {MAX_PROMPT_LENGTH} characters; put one on each line"
            raise InputError(problem, path, number)
        prompts += [" ".join(line.split())] if line.strip() else []
    if not prompts:
        raise InputError("there is no prompt; put one on each line", path)
    return prompts


def _shuffled_again_and_again(prompts: Sequence[str], chance: random.Random) -> Iterator[str]:
    while True:
        yield from chance.sample(prompts, len(prompts))


def _save(utterance: Utterance, path: Path) -> None:
    """A prompt that was done again replaces the earlier attempt. Other lines stay as they are."""
    line, opening = msgspec.json.encode(utterance), b'{"id":%b,' % msgspec.json.encode(utterance.id)
    # Not through `files`, which would take the log for an input, and guard it.
    kept = path.read_bytes().splitlines() if path.exists() else []
    lines = [line if earlier.startswith(opening) else earlier for earlier in kept]
    with files.replacing(path, PRIVATE) as file:
        file.write(b"\n".join(lines if line in lines else [*lines, line]) + b"\n")
