import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec

from keyfst.arrays import Array

_Lattice = tuple[Array, Array, Array, Array, Array, int]
_Point = tuple[float, float]
_Matrix = Sequence[Sequence[float]]

NONE: int
UNKNOWN: int
NO_HISTORY: int
CAPITAL_END: int
FIRST_LETTER: int
FIRST_CHARACTER: int
FIRST_CHARACTER_TOKEN: int
CHARACTER_COUNT: int
CLASSES: int
NEIGHBOUR_STEP: float
TAP_LENGTH: float
SWIPE_LENGTH: float
SCRAMBLE: int
UNITS_PER_LEXICON: int
RESCORER_SIZES: list[int]
COARSE_FEATURES: tuple[str, ...]

MAX_STROKES: int
SENTENCE_END: int
SEAM: str
SECTION_COUNT: int
RESPELLABLE_FLAG: int
LABEL_SHIFT: int
ESTIMATE_STEP: float
EXIT_KIND: Any  # A record's layout, for numpy.dtype.

class CellFlag(enum.IntEnum):
    IS_LAST = ...
    HAS_CHILDREN = ...
    HAS_EXITS = ...
    HAS_SPACELESS_EXIT = ...
    IS_EXIT = ...

class Section(enum.IntEnum):
    SETTINGS = ...
    CELLS = ...
    EXIT_KINDS = ...
    TEXT_STARTS = ...
    TEXTS = ...
    TOKEN_STATES = ...
    CAPITALS = ...
    MISTAKE_LETTERS = ...
    MISTAKE_COSTS = ...
    APPROVED_UNITS = ...
    LANGUAGE = ...
    SPELLING = ...
    CHARACTERS = ...
    TRAITS = ...
    CLASS_PAIRS = ...
    KEYBOARD = ...
    INFO = ...
    UNIT_KINDS = ...
    KIND_OF_UNIT = ...
    BUCKET_STARTS = ...
    UNITS_BY_BUCKET = ...

class Kind(enum.IntEnum):
    WORD = ...
    SWIPED_WORD = ...
    LITERAL = ...
    CAPITAL_LITERAL = ...
    VERBATIM = ...
    BLANK = ...

class Piece(msgspec.Struct):
    text: str
    kind: int
    first: int
    last: int
    spaced: bool = False
    swiped: bool = False
    typed: str = ""
    careful: bool = False
    kept: bool = False

class Path(msgspec.Struct):
    pieces: list[Piece]
    spatial: float
    language: float

def release_freed_memory() -> None: ...

class Column:
    def __init__(self, table: memoryview, field: int = 0) -> None: ...
    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> int: ...
    def values(self) -> Array: ...

class Model:
    def __init__(self, prepared: Array | memoryview) -> None: ...
    @property
    def token_count(self) -> int: ...
    def unigram_costs(self) -> Array: ...
    def start(self) -> int: ...
    def lone_symbols(self, text: str) -> list[tuple[int, float]]: ...
    def score(self, state: int, tokens: Sequence[int]) -> tuple[float, int]: ...

class Vocabulary:
    def __init__(
        self,
        model: Model,
        lexicons: tuple[memoryview, ...],
        blocked: Sequence[int],
        trusted: Sequence[Sequence[int]],
    ) -> None: ...

class Slip:
    def __init__(self, cost: float, log_gap: float) -> None: ...

class TapModel:
    x: list[float]
    y: list[float]
    half_width: list[float]
    half_height: list[float]
    mean_x: list[float]
    mean_y: list[float]
    precision_xx: list[float]
    precision_xy: list[float]
    precision_yy: list[float]
    log_normaliser: list[float]
    degrees_of_freedom: float
    scale: float
    omitted: Slip
    omitted_double: Slip
    omitted_space: Slip
    extra: Slip
    swapped: Slip
    gap_spread: float
    bounce_share: float
    bounce_spread: float
    keyboard_area: float
    bias_variance: float
    bias_drift: float
    tap_variance: float

class Readings:
    units: list[list[int]]
    spatial: list[float]
    language: list[float]
    letters: list[int]
    coarse: Array
    fine: Array

class SwipeModel:
    def __init__(
        self,
        centres: Sequence[_Point],
        key_of_symbol: Sequence[int],
        symbol_costs: Sequence[float],
        vowels: Sequence[int],
        weights: dict[str, float],
        input: _Matrix,
        hidden: _Matrix,
        output: _Matrix,
        scale: float,
        beam: float,
        word_break: float,
        common_word_break: float,
    ) -> None: ...

class Role(enum.Enum):
    LETTER = ...
    SPACE = ...
    OTHER = ...

class Shift(enum.Enum):
    NONE = ...
    FIRST = ...
    ALL = ...

class Character:
    def __init__(self, text: str, shifted: str, role: Role, symbol: int) -> None: ...

class Passage:
    def __init__(self, text: str, steps: int, tokens: Sequence[int]) -> None: ...

class Step:
    def __init__(
        self,
        stroke: object = None,
        shift: Shift = ...,
        letter: Character | None = None,
        passage: Passage | None = None,
    ) -> None: ...

class Keyboard:
    def __init__(
        self,
        model: Model,
        to_key_widths: _Point,
        keys: Sequence[Character],
        taps: TapModel,
        swipes: SwipeModel,
        unknown_word: float,
        spelling_weight: float,
        capital_cost: float,
    ) -> None: ...
    def key_costs(self, x: float, y: float) -> list[float]: ...

class Beam:
    def __init__(self, width: float, max_tokens: int, max_junctions: int) -> None: ...

class Options:
    def __init__(
        self, narrow: Beam, wide: Beam, swipe_beam: float, swipe_readings: int, literal_only: bool
    ) -> None: ...

class Typing:
    def __init__(self, vocabulary: Vocabulary, keyboard: Keyboard, options: Options) -> None: ...
    def __len__(self) -> int: ...
    def restart(self, history: int, vocabulary: Vocabulary) -> None: ...
    def feed(self, steps: object) -> None: ...
    def take_back(self, size: int) -> None: ...
    def candidates(
        self, limit: int, since: int = 0, ends_sentence: bool = True, cased: bool = True
    ) -> list[Path]: ...
    def completions(self, limit: int, since: int) -> list[Path]: ...
    def lattice(self) -> _Lattice: ...
    def words(self, beam: float) -> list[tuple[int, int, Path]]: ...
    def typed(self, first: int, last: int) -> str: ...

class SymbolCosts:
    def __init__(self, costs: dict[int, float]) -> None: ...
    def __getitem__(self, symbol: int) -> float: ...
    def below(self, limit: float) -> dict[int, float]: ...

_Edge = tuple[int, int, float, SymbolCosts | None, int]

class Edges:
    def __init__(self, edges: Sequence[_Edge] = ()) -> None: ...
    def __iter__(self) -> Iterator[_Edge]: ...
    def add_copy(self, source: int, token: int) -> None: ...
    def until(self, last: int) -> Edges: ...

_Candidate = TypeVar("_Candidate")
_Node = tuple[int, int]

LONGEST_SPELLING: int

class TapReader:
    def __init__(
        self, units: Sequence[tuple[SymbolCosts | None, SymbolCosts | None]], beam: float
    ) -> None: ...
    def steps(
        self, typing: Typing, start: int, closes: bool
    ) -> list[tuple[_Node, _Node, float, SymbolCosts | None]]: ...

class LetterReader:
    def __init__(
        self,
        model: Model,
        complete: dict[str, dict[int, float]],
        initials: dict[str, dict[int, float]],
        whole: set[str],
        near_keys: dict[str, str],
    ) -> None: ...
    def add_edges(
        self,
        edges: Edges,
        node: int,
        letters: bytes,
        lower: str,
        capitals: Sequence[bool],
        opens: bool,
        closes: bool,
        among_initials: bool,
        unit: bool,
        code: bool,
        tone_cost: float,
    ) -> None: ...

def commonest_words(model: Model, limit: int) -> tuple[Array, Array]: ...
def last_word(model: Model, text: str) -> tuple[int, int]: ...  # Its token and its length.

class Mixture:
    def __init__(
        self,
        words: float,
        characters: float,
        classes: float,
        each_word: float = 0,
        echoes: float = 0,
    ) -> None: ...

class GraphBeam:
    def __init__(
        self,
        longest_detour: float,
        spans: float,
        lookups: float,
        width: float,
        junctions: int,
        mixing: float,
    ) -> None: ...

class GraphTask:
    def __init__(
        self,
        edges: Edges,
        length: int,
        beam: GraphBeam,
        history: int,
        before: tuple[int, str, bytes],
        mixture: Mixture,
        ends: Sequence[int],
    ) -> None: ...

class GraphSearcher:
    def __init__(self, model: Model) -> None: ...
    def search(self, vocabulary: Vocabulary, task: GraphTask) -> SearchedGraph: ...
    def best(
        self,
        vocabulary: Vocabulary,
        tasks: tuple[GraphTask, ...],
        limit: int,
        candidate_class: type[_Candidate],
    ) -> list[list[_Candidate] | list[Path]]: ...

class SearchedGraph:
    @property
    def has_path(self) -> bool: ...
    def candidates(self, limit: int) -> list[Path]: ...
    def lattice(self) -> _Lattice: ...
    def words(self, beam: float) -> list[tuple[int, int, Path]]: ...

def best_paths(
    utterances: Iterable[tuple[Typing, int, object]], vocabulary: Vocabulary
) -> list[Path]: ...
def check_strokes(strokes: object) -> bool: ...  # Whether they are in order.
def describe_swipe(
    model: Model, swipes: SwipeModel, points: Array, history: int, beam: float, limit: int
) -> Readings: ...
def visit_graph(swipes: SwipeModel, points: Array) -> tuple[list[object], list[list[float]]]: ...
def minimum_jerk(
    points: Sequence[_Point], durations: Sequence[float], times: Sequence[float]
) -> Array: ...
def travel_time(distance: float) -> float: ...
def is_plain(keyboard: Keyboard, strokes: object) -> bool: ...
def keys_hit(keyboard: Keyboard, strokes: object) -> list[tuple[int, bool]]: ...
def saved_settings(keyboard: Keyboard, options: Options) -> bytes: ...
