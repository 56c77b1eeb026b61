"""Writes hssbem.c, the module that has the C calls as they are."""

from __future__ import annotations

import re

from .headers import Function, Interface, Variable

SCALARS = {"void": "None", "double": "c_double", "size_t": "c_size_t", "int": "c_int"}

HEAD = '''"""The C calls as they are, through ctypes: pointers are addresses, and nothing is checked.

This file is derived from the headers.
"""

from ctypes import CFUNCTYPE, c_char_p, c_double, c_int, c_size_t, c_void_p

from ._library import bind
'''


def ctype(interface: Interface, variable: Variable) -> str:
    if variable.base == "char" and variable.stars == 1:
        return "c_char_p"
    if variable.is_pointer or variable.base in interface.callbacks:
        return "c_void_p"
    return "c_int" if variable.base in interface.enums else SCALARS[variable.base]


def signature(interface: Interface, function: Function) -> str:
    return ", ".join(ctype(interface, variable) for variable in (function.result, *function.parameters))


def is_brief(function: Function) -> bool:
    """Tells whether a call only reads or stores a few values.

    Such a call keeps the GIL, since to win it back from another thread takes far longer than the call does.
    """
    if function.result.base not in ("hssbem_status", "void"):
        return not function.name.endswith("_matches")
    has_list = any(parameter.name.endswith("count") and not parameter.stars for parameter in function.parameters)
    return not has_list and re.search(r"_(set|get|move|clear)(_|$)(?!surface|strain_energy)", function.name) is not None


def write_prototypes(interface: Interface) -> str:
    lines = [HEAD]
    for members in (interface.constants, *interface.enums.values()):
        lines += [f"{name} = {value}" for name, value in members.items()]
    lines += [f"{name} = CFUNCTYPE({signature(interface, call)})" for name, call in interface.callbacks.items()]
    for name, call in interface.functions.items():
        lines.append(f'{name} = bind("{name}", {signature(interface, call)}, keeps_gil={is_brief(call)})')
    return "\n".join(lines) + "\n"
