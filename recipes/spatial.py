"""Rebuilds data/spatial.toml, the default spatial parameters: python recipes/spatial.py SHARED

Swipes are fitted on the real How We Swipe `fit` logs, and taps on the even lines of the simulated
tap logs. Fitting starts from the present defaults.
"""

import logging
import sys
from pathlib import Path

from keyfst import Model, read_log
from keyfst.fit import Sample, fit
from keyfst.spatial.parameters import DEFAULTS, Parameters


def main(logs: Path) -> None:
    models = {language: Model(language) for language in ("da", "de", "en", "nl")}
    samples = [
        Sample(model, list(read_log(logs / f"{language}-tap.sim.dev.jsonl.xz"))[1::2])
        for language, model in models.items()
    ]
    for name in ("enron", "random"):
        samples.append(Sample(models["en"], list(read_log(logs / f"hws-{name}.fit.jsonl.xz"))))
    fit(samples, Parameters.load()).save(DEFAULTS)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]) / "logs")
