"""Builds the native search with CMake. Everything else is declared in pyproject.toml."""

import os
import subprocess
import sys
from pathlib import Path

import nanobind
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        destination = Path(self.get_ext_fullpath(ext.name)).resolve().parent
        source, build = Path(__file__).resolve().parent, self.build_temp
        options = [
            f"-DPython_EXECUTABLE={sys.executable}",
            f"-Dnanobind_DIR={nanobind.cmake_dir()}",
            *os.environ.get("CMAKE_ARGS", "").split(),
        ]
        for arguments in (
            ["-S", source, "-B", build, *options],
            ["--build", build, "--config", "Release", "--parallel", str(os.cpu_count() or 1)],
            ["--install", build, "--config", "Release", "--prefix", destination],
        ):
            subprocess.run(["cmake", *arguments], check=True)


setup(ext_modules=[Extension("keyfst._native", sources=[])], cmdclass={"build_ext": CMakeBuild})
