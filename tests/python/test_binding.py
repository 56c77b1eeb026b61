"""Every call of the library is bound, documented and annotated."""

from __future__ import annotations

import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import hssbem
from hssbem import _library, c

ROOT = Path(__file__).parents[2]
# The package makes these calls for the program.
UNSEEN = {"hssbem_error_message", "hssbem_status_name", "hssbem_mesh_share", "hssbem_model_share"}


def exported() -> set[str]:
    listing = subprocess.check_output(["nm", "-D", "--defined-only", _library.PATH], text=True)
    return set(re.findall(r" T (hssbem_\w+)", listing))


def functions() -> Iterator[Any]:
    for name in dir(hssbem):
        value = getattr(hssbem, name)
        members = [inspect.getattr_static(value, one) for one in dir(value) if one[0] != "_" or one == "__init__"]
        for member in members if inspect.isclass(value) else [value]:
            function = getattr(member, "fget", getattr(member, "__func__", member))
            if inspect.isfunction(function) and function.__module__.startswith("hssbem"):
                yield function


def generate(folder: Path, header: str) -> subprocess.CompletedProcess[str]:
    (folder / "status.h").write_bytes((ROOT / "include/hssbem/status.h").read_bytes())
    (folder / "new.h").write_text(f"typedef struct hssbem_thing hssbem_thing;\n{header}\n")
    command = [sys.executable, "-B", "-m", "generate", str(folder), str(folder)]
    return subprocess.run(command, cwd=ROOT / "python", capture_output=True, text=True)


def test_the_low_level_has_just_what_the_library_exports() -> None:
    bound = {name for name, value in vars(c).items() if name.startswith("hssbem_") and not inspect.isclass(value)}
    assert bound == exported()


def test_every_call_has_its_name_at_the_high_level() -> None:
    names = exported()
    assert names > UNSEEN
    for name in names - UNSEEN:
        _, owner, method = [*name.split("_", 2), ""][:3]
        kind = getattr(hssbem, owner.title(), None)
        if kind is None:
            assert callable(getattr(hssbem, name.removeprefix("hssbem_"))), name
        elif method == "create":
            assert kind.__init__.__qualname__ != "Handle.__init__", name
        else:
            assert hasattr(kind, method), name


def test_every_public_function_has_a_docstring_and_annotations() -> None:
    found = set(functions())
    assert len(found) > len(exported())
    for function in found:
        assert function.__doc__ or function.__qualname__ == "Handle.__init__", function
        assert {*inspect.signature(function).parameters, "return"} - {"self"} == set(function.__annotations__), function


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (
            "hssbem_status hssbem_thing_add(hssbem_thing *thing, size_t count, const double *riddles);",
            "shape of riddles",
        ),
        ("hssbem_status hssbem_thing_get(hssbem_thing *thing, size_t count, double *riddles);", "shape of riddles"),
        ("const double *hssbem_thing_riddles(const hssbem_thing *thing);", "shape of its result"),
        ("extern int hssbem_global;", "cannot read the declaration"),
        ("void hssbem_thing_fill(hssbem_thing *thing, double grid[3][3]);", "cannot read the variable"),
    ],
)
def test_the_generator_refuses_what_it_does_not_know(tmp_path: Path, header: str, message: str) -> None:
    ended = generate(tmp_path, header)
    assert ended.returncode != 0
    assert message in ended.stderr


def test_the_generator_binds_a_new_call(tmp_path: Path) -> None:
    generate(tmp_path, "hssbem_status hssbem_thing_add(hssbem_thing *thing, size_t count, const double *xyz);")
    assert "def add(self, xyz: ArrayLike) -> None:" in (tmp_path / "_api.py").read_text()


def test_a_star_import_brings_no_module() -> None:
    names: dict[str, Any] = {}
    exec("from hssbem import *", names)
    assert {"Mesh", "Ties", "Error", "Space", "version", "NO_TRIANGLE"} < set(names)
    assert not {"mesh", "body", "c", "np", "annotations", "typing", "BodyCalls"} & set(names)
    assert set(dir(hssbem)) ^ set(names) == {"__builtins__", "__version__", "c"}


def test_the_versions_agree() -> None:
    major, minor, patch = map(int, hssbem.version().split("."))
    assert hssbem.__version__ == hssbem.version()
    assert hssbem.version_number() == major * 10**6 + minor * 10**3 + patch
