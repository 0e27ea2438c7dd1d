import subprocess
import sys
from pathlib import Path
from shutil import which

CMAKE = which("cmake", path=Path(sys.executable).parent) or "cmake"


def test_the_search_runs_without_python(run, tmp_path):
    options = [
        "-DKEYFST_PYTHON=OFF",
        "-DKEYFST_EXAMPLE=ON",
        "-DKEYFST_STRICT=ON",
        "-DCMAKE_BUILD_TYPE=Debug",
    ]
    subprocess.run([CMAKE, "-S", Path(__file__).parents[1], "-B", tmp_path, *options], check=True)
    subprocess.run([CMAKE, "--build", tmp_path, "--parallel", "2"], check=True)
    run("prepare", "en", "-o", tmp_path / "en")
    assert (
        subprocess.check_output([tmp_path / "embed", tmp_path / "en", "teh quick brwon fox"])
        == b"the quick brown fox\n"
    )
