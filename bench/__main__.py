import argparse
import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

from bench import (
    accuracy,
    building,
    everyday,
    interfaces,
    languages,
    live,
    pinyin_accuracy,
    pinyin_gpt,
    pinyin_interfaces,
    pinyin_speed,
    pinyin_touch,
    second_pass,
    speed,
)
from bench.harness import REPEATS, Places

BENCHMARKS = {
    function.__name__: function
    for function in (
        *(speed.taps, speed.swipes, pinyin_speed.pinyin, pinyin_gpt.gpt),
        *(building.building, building.scaling),
        *(accuracy.accuracy, accuracy.splitting, accuracy.experiment, languages.languages),
        *(pinyin_touch.pinyin_touch, pinyin_accuracy.pinyin_readings, pinyin_accuracy.pinyin_paper),
        pinyin_interfaces.pinyin_interfaces,
        *(everyday.misspellings, everyday.chat),
        *(second_pass.rescoring, second_pass.rescoring_speed, second_pass.adaptation),
        *(live.suggestions, live.confidence, live.latency, live.page),
        *(interfaces.cores, interfaces.commands, interfaces.calls, interfaces.footprint),
    )
}

parser = argparse.ArgumentParser(prog="python -m bench", description="Prints Markdown tables.")
parser.add_argument("shared", type=Path, help="the folder of corpora, logs and pinyin data")
parser.add_argument(
    "names", nargs="*", metavar="NAME", help=f"by default all: {', '.join(BENCHMARKS)}"
)
parser.add_argument(
    "--work", type=Path, default=Path("build/bench"), help="where built models are kept"
)
parser.add_argument("--repeats", type=int, default=REPEATS, help="of each timing")
parser.add_argument(
    "--held-out", action="store_true", help="the test sets, not the development sets"
)
parser.add_argument(
    "--against", type=Path, metavar="DIR", help="for commands: a built checkout of 0.2.0"
)
options = parser.parse_args()
options.work.mkdir(parents=True, exist_ok=True)
places = Places(options.shared, options.work, options.repeats, options.held_out, options.against)
for name in options.names or BENCHMARKS:
    BENCHMARKS[name](places)
