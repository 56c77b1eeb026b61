"""Builds the wheel from what `make python` gathers. It has no extension module, so it serves every Python 3."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

try:
    from setuptools.command.bdist_wheel import bdist_wheel
except ImportError:  # Before version 70.1, setuptools left this command to another package.
    from wheel.bdist_wheel import bdist_wheel

ROOT = Path(__file__).parent.resolve()


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class Gather(build_py):
    def run(self) -> None:
        if self.editable_mode:
            sys.exit("hssbem has no editable install: run `make python`, and put build/python on PYTHONPATH")
        build = ROOT / os.environ.get("BUILD", "build")
        jobs = len(os.sched_getaffinity(0))
        command = ["make", "-s", f"-j{jobs}", "python", f"PYTHON={sys.executable}"]
        if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
            sys.exit("hssbem's C library did not build: scripts/install-packages lists what it needs")
        shutil.rmtree(self.build_lib, ignore_errors=True)
        shutil.copytree(build / "python", self.build_lib, ignore=shutil.ignore_patterns("__pycache__"))


class Wheel(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    version=re.findall(r"AC_INIT\(\[hssbem\], \[(.*?)\]", (ROOT / "configure.ac").read_text(encoding="utf-8"))[0],
    packages=["hssbem"],
    py_modules=["_hssbem_command"],
    package_dir={"": "python"},
    distclass=NativeDistribution,
    cmdclass={"build_py": Gather, "bdist_wheel": Wheel},
)
