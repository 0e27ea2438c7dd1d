"""What a model holds, in numbers."""

from typing import Any

import numpy as np

from keyfst.model.header import verify
from keyfst.model.loaded import Model
from keyfst.model.stored import opened


def summarise(model: Model) -> dict[str, Any]:
    with opened(model.path) as stored:
        ngrams, tree = stored.language.unpack(), stored.lexicon.unpack()
    classes, tokens = model.info.classes, ngrams.vocabulary_size
    types = model.units["left"].astype(int) * classes + model.units["right"]

    def by_type(units: Any) -> list[int]:
        return np.bincount(types[units], minlength=classes**2).tolist()

    orders, borrowed = (
        [by_type(ngrams.token[rows]) for rows in ngrams.orders()],
        by_type(slice(tokens, None)),
    )
    return {
        "name": model.name,
        "language": model.language.name,
        "layout": model.info.layout.name if model.info.layout else model.language.layout,
        "links": [*map(str, rules.links)] if (rules := model.language.compounding) else [],
        "format": verify(model.path).version,
        "bytes": model.path.stat().st_size,
        "sources": model.info.sources,
        "units": tokens,
        "ngrams": len(ngrams.token) - 1,
        "order": len(orders),
        "binding_types": [
            {
                "left": kind // classes,
                "right": kind % classes,
                "ngrams": [order[kind] for order in orders],
                "borrowed": borrowed[kind],
            }
            for kind in np.unique(types).tolist()
        ],
        "lexicon": {
            "symbols": len(model.info.symbols),
            "states": len(tree.depth),
            "arcs": len(tree.depth) - classes + len(tree.exit_unit),
        },
        "renormalized": model.info.renormalized,
        "corrections": [round(abs(correction), 3) for correction in model.info.corrections],
    }
