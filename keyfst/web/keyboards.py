"""The keyboards that the page offers: each is a model on a layout."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from keyfst import files
from keyfst.decoder import Decoder, TouchDecoder
from keyfst.editor.dictionary import UserDictionary
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.model import Model
from keyfst.pinyin import TapDecoder
from keyfst.spatial.layout import Layout
from keyfst.spatial.parameters import Parameters

NINE_KEYS = "nine-key"  # Also offered for a language that is converted.


class Offer(NamedTuple):
    title: str
    model: str
    language: Language
    layout: Layout


class Keyboards:
    """Bundled models are loaded when first asked for. All pages share them."""

    def __init__(
        self, models: Sequence[str] = (), layouts: Sequence[str] = (), spatial: str | None = None
    ) -> None:
        self._model, self._parameters = cache(Model), Parameters.load(spatial)
        self._shared = cache(self._converting)
        self.offers: dict[str, Offer] = {}
        own_layouts = [_named_apart(Layout.load(path), Path(path).stem) for path in layouts]
        for model in models or _bundled("models", ".keyfst"):
            language = self._model(model).language if models else Language.load(model)
            usual = self._model(model).layout if models else Layout.of_language(language)
            for name, offer in _offers(model, language, _named_apart(usual), own_layouts):
                if name in self.offers:
                    raise InputError(f"two keyboards would be called {name!r}; rename one file")
                self.offers[name] = offer

    def offer(self, name: str) -> Offer:
        if name not in self.offers:
            raise InputError(f"choose one of the keyboards {', '.join(self.offers)}")
        return self.offers[name]

    def decoder(self, name: str, dictionary: UserDictionary | None = None) -> TouchDecoder:
        offer = self.offer(name)
        if not offer.language.spaced:
            return self._shared(name, dictionary if dictionary and dictionary.path else None)
        model = self._model(offer.model)
        return Decoder(model, offer.layout, spatial=self._parameters, dictionary=dictionary)

    def _converting(self, name: str, dictionary: UserDictionary | None) -> TapDecoder:
        """These are slow to make, so no page gets one of its own, nor a dictionary of its own."""
        offer = self.offers[name]
        model = self._model(offer.model)
        return TapDecoder(model, offer.layout, spatial=self._parameters, dictionary=dictionary)


def _bundled(folder: str, suffix: str) -> list[str]:
    return sorted(path.stem for path in (files.DATA / folder).glob(f"*{suffix}"))


def is_bundled(layout: Layout) -> bool:
    return layout.name in _bundled("layouts", "")


def _named_apart(layout: Layout, file_name: str = "") -> Layout:
    """A log names its layout, so that name must be a file's, and no other layout's."""
    if is_bundled(layout) and layout == Layout.load(layout.name):
        return layout
    layout = replace(layout, name=file_name or layout.name)
    return replace(layout, name=f"{layout.name}-own") if is_bundled(layout) else layout


def _offers(
    model: str, language: Language, usual: Layout, own: list[Layout]
) -> Iterator[tuple[str, Offer]]:
    name, title = Path(model).stem, language.title or language.name
    if model not in _bundled("models", ".keyfst"):
        title = f"{title} ({Path(model).name})"
    first, *others = own or dict.fromkeys(
        [usual, usual if language.spaced else Layout.load(NINE_KEYS)]
    )
    yield name, Offer(f"{title}, {first.name}" if own else title, model, language, first)
    for layout in others:
        yield f"{name}/{layout.name}", Offer(f"{title}, {layout.name}", model, language, layout)
