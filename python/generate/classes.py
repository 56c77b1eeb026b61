"""Writes hssbem._api: a class for each handle, with a method for each call and a property for each getter."""

from __future__ import annotations

import os
import textwrap

from . import conventions
from .headers import Interface
from .methods import Argument, Method, camel, class_of, short

HEAD = '''"""The classes of the package. This file is derived from the headers."""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_double, c_int, c_size_t, c_uint32, c_void_p
from typing import Any, Callable, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hssbem

from . import _arrays, _handles, c, errors
from ._arrays import REQUIRED, Flags, Indices, Path, Reals, address
from .errors import pending
'''


def indent(lines: list[str]) -> list[str]:
    return ["    " + line if line else "" for line in lines]


def docstring(comment: str, page: str) -> list[str]:
    lines = textwrap.wrap(f"{comment.replace('NULL', 'None')} See {page}.".strip(), 100, break_long_words=False)
    return ['"""' + lines[0], *lines[1:], '"""']


def describe(method: Method) -> list[str]:
    return docstring(method.function.comment, f"{method.function.name}(3)")


def tuple_name(method: Method) -> str:
    return camel(method.call.replace("_get_", "_")) + ("" if "_get_" in method.call else "Result")


def result_type(method: Method) -> str:
    if len(method.results) > 1:
        return tuple_name(method)
    return method.results[0].annotation if method.results else "None"


def write_tuple(method: Method) -> list[str]:
    fields = [f"{result.name}: {result.annotation}" for result in method.results]
    return [
        f"class {tuple_name(method)}(NamedTuple):",
        f'    """What {method.function.name} gives."""',
        *indent(fields),
    ]


def write_arguments(arguments: list[Argument]) -> list[str]:
    """Keeps C's order. An argument that follows an optional one needs a default too, which its conversion refuses."""
    written: list[str] = []
    for argument in arguments:
        default = argument.default or ("REQUIRED" if written and "=" in written[-1] else None)
        written.append(f"{argument.name}: {argument.annotation}" + (f" = {default}" if default else ""))
    return written


def write_call(method: Method) -> list[str]:
    call = f"c.{method.function.name}({', '.join(method.passed)})"
    lines = [*describe(method), *method.checks, *method.statements]
    if method.function.result.base == "hssbem_status":
        return [*lines, f"status = {call}", "if status or pending:", "    errors.check(status)"]
    if method.function.result.base == "void":
        return [*lines, call]
    is_plain = method.results[0].value == "result"
    return [*lines, f"result: {method.results[0].annotation if is_plain else 'Any'} = {call}"]


def is_property(method: Method) -> bool:
    return method.has_self and not method.arguments and method.function.result.base not in ("hssbem_status", "void")


def write_method(method: Method) -> list[str]:
    arguments = ["self"] * method.has_self + write_arguments(method.arguments)
    if method.takes_out:
        arguments += ["*", f"out: {result_type(method)} | None = None"]
    body = write_call(method)
    values = ", ".join(result.value for result in method.results)
    if values:
        body.append(f"return {tuple_name(method)}({values})" if len(method.results) > 1 else f"return {values}")
    head = f"def {method.name}({', '.join(arguments)}) -> {result_type(method)}:"
    return ["@property"] * is_property(method) + [head, *indent(body)]


def write_constructor(method: Method, settings: dict[str, str]) -> list[str]:
    """Writes __init__ for the call named create, and a static method for any other. Both take settings as keywords."""
    kind, is_init = class_of(f"hssbem_{method.owner}"), method.name == "create"
    settings = {name: type_ for name, type_ in settings.items() if name not in [one.name for one in method.arguments]}
    arguments = ["self"] * is_init + write_arguments(method.arguments)
    arguments += ["*"] * bool(settings) + [f"{name}: {type_} | None = None" for name, type_ in settings.items()]
    made, address = "self" if is_init else "made", f"{method.results[0].name}.value"
    body = [*write_call(method), f"self._own({address})" if is_init else f"made = {kind}._adopt({address})"]
    if settings:
        body.append(f"{made}._configure({', '.join(f'{name}={name}' for name in settings)})")
    names = [argument.name for argument in method.arguments]
    if "scene" in names:
        body.append(f"{made}._join(scene, is_kept={method.owner in conventions.KEPT_BY_SCENE})")
    if "parts" in names:
        body.append(f"{made}._kept.update(parts)")
    if is_init:
        return [f"def __init__({', '.join(arguments)}) -> None:", *indent(body)]
    return ["@staticmethod", f"def {method.name}({', '.join(arguments)}) -> {kind}:", *indent([*body, "return made"])]


def find_setter(getter: Method, methods: dict[str, Method]) -> Method | None:
    setter = methods.get("set_" + getter.name.removeprefix("get_"))
    return setter if setter is not None and len(setter.arguments) == len(getter.results) else None


def setting_type(setter: Method) -> str:
    """A setting of several values is a sequence, or else the first number alone if the rest have defaults."""
    first, *rest = setter.arguments
    if not rest:
        return first.annotation
    return "Sequence[Any]" + " | float" * (first.annotation == "float" and all(one.default for one in rest))


def write_property(getter: Method, setter: Method | None) -> list[str]:
    name, type_ = getter.name.removeprefix("get_"), result_type(getter)
    head = ["@property", f"def {name}(self) -> {type_}:"]
    if setter is None:
        return [*head, *indent([*describe(getter), f"return self.{getter.name}()"])]
    # Writing into a copy of a setting would change nothing, so it is refused.
    lines = [*head, *indent([*describe(setter), f"return _arrays.frozen(self.{getter.name}())"])]
    lines += [f"@{name}.setter", f"def {name}(self, value: {setting_type(setter)}) -> None:"]
    passed = "value" if len(setter.arguments) == 1 else "*_arrays.several(value)"
    return [*lines, f"    self.{setter.name}({passed})"]


def write_class(handle: str, comment: str, methods: dict[str, Method]) -> list[str]:
    getters = [one for one in methods.values() if one.name.startswith("get_") and not one.arguments]
    setters = {getter.name: find_setter(getter, methods) for getter in getters}
    settings = {
        name.removeprefix("get_"): setting_type(setter) for name, setter in setters.items() if setter is not None
    }
    settings.update(conventions.SETTINGS_BY_HAND.get(short(handle), {}))
    body = [*docstring(comment, "hssbem(7)"), "__slots__ = ()", f"_free = staticmethod(c.{handle}_destroy)"]
    for method in methods.values():
        body += ["", *(write_constructor(method, settings) if method.is_constructor else write_method(method))]
    for getter in getters:
        body += ["", *write_property(getter, setters[getter.name])]
    name = camel(handle) + "Calls" * (short(handle) in conventions.COMPLETED)
    base = "Member" if handle in ("hssbem_body", "hssbem_tool") else "Handle"
    return [f"class {name}(_handles.{base}):", *indent(body)]


def write_enum(name: str, members: dict[str, int]) -> list[str]:
    prefix = os.path.commonprefix(list(members)).rpartition("_")[0] + "_"
    lines = [f"{member.removeprefix(prefix)} = {value}" for member, value in members.items()]
    note = f'"""The values of {name}. Where one is asked for, its name serves too."""'
    return [f"class {camel(name)}(enum.IntEnum):", *indent([note, *lines])]


def write_classes(interface: Interface) -> str:
    methods = [
        Method(interface, function)
        for name, function in interface.functions.items()
        if short(name) not in conventions.BY_HAND and not name.endswith(("_destroy", "mesh_share", "model_share"))
    ]
    constants = [name.removeprefix("HSSBEM_") for name in interface.constants]
    enums = {name: members for name, members in interface.enums.items() if name != "hssbem_status"}
    tuples = [method for method in methods if len(method.results) > 1]
    functions = [method for method in methods if not method.owner]
    public = [*constants, *map(camel, enums), *map(tuple_name, tuples), *(method.name for method in functions)]
    public += [camel(handle) for handle in interface.handles if short(handle) not in conventions.COMPLETED]

    parts = [[HEAD, f"__all__ = {public}", *(f"{name} = c.HSSBEM_{name}" for name in constants)]]
    parts += [write_enum(name, members) for name, members in enums.items()]
    parts += [write_tuple(method) for method in tuples]
    for handle, comment in interface.handles.items():
        parts.append(write_class(handle, comment, {one.name: one for one in methods if one.owner == short(handle)}))
    parts += [write_method(method) for method in functions]
    return "\n\n\n".join("\n".join(part) for part in parts) + "\n"
