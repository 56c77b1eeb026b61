"""Reads the declarations of the public headers with their comments. It refuses any form that it does not know."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Variable:
    """A parameter, or the result of a function."""

    name: str
    base: str
    is_const: bool
    stars: int
    length: int  # It is 0 unless the variable is declared as an array.

    @property
    def is_pointer(self) -> bool:
        return self.stars > 0 or self.length > 0


@dataclass(frozen=True)
class Function:
    name: str
    result: Variable
    parameters: tuple[Variable, ...]
    comment: str


@dataclass
class Interface:
    handles: dict[str, str] = field(default_factory=dict)  # Each has its comment.
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    callbacks: dict[str, Function] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)


COMMENT = r"/\*(?:(?!\*/).)*\*/"
# A piece is a comment, an empty line or a declaration.
PIECE = re.compile(rf"{COMMENT}|\n(?=\n)|\w[^;{{]*(?:{{.*?}}[^;]*)?;", re.S)


def read_variable(text: str) -> Variable:
    match = re.fullmatch(r"(const )?(\w+) ?((?:\*(?:const )?)*)(\w*)(?:\[(\d+)\])?", text.strip())
    if match is None:
        raise ValueError(f"cannot read the variable {text!r}")
    const, base, stars, name, length = match.groups()
    return Variable(name, base, const is not None, stars.count("*"), int(length or 0))


def read_function(result: str, name: str, parameters: str, comment: str) -> Function:
    variables = () if parameters == "void" else tuple(map(read_variable, parameters.split(",")))
    return Function(name, read_variable(result), variables, comment)


def read_members(text: str) -> dict[str, int]:
    pairs = (member.split("=") for member in text.split(","))
    return {name.strip(): int(value) for name, value in pairs}


def read_declaration(interface: Interface, text: str, comment: str, title: str) -> None:
    if match := re.fullmatch(r"typedef struct (\w+) \1;", text):
        interface.handles[match[1]] = comment or title
    elif match := re.fullmatch(r"typedef enum (\w+) {(.*)} \1;", text):
        interface.enums[match[1]] = read_members(match[2])
    elif match := re.fullmatch(r"enum {(.*)};", text):
        interface.constants.update(read_members(match[1]))
    elif match := re.fullmatch(r"typedef (.*?)\(\*(\w+)\)\((.*)\);", text):
        interface.callbacks[match[2]] = read_function(match[1], match[2], match[3], comment)
    elif match := re.fullmatch(r"(.*?)(\w+)\((.*)\);", text):
        interface.functions[match[2]] = read_function(match[1], match[2], match[3], comment)
    else:
        raise ValueError(f"cannot read the declaration {text!r}")


def read_header(interface: Interface, text: str) -> None:
    for name, value in re.findall(r"^#define (HSSBEM_\w+) (\d+|UINT32_MAX)$", text, re.M):
        interface.constants[name] = 2**32 - 1 if value == "UINT32_MAX" else int(value)
    title = comment = ""
    # A comment speaks of the declarations that follow it, up to an empty line.
    for piece in PIECE.findall(re.sub(r'^(#.*|extern "C" {)$', "", text, flags=re.M)):
        if piece == "\n":
            comment = ""
        elif piece.startswith("/*"):
            comment = " ".join(re.sub(r"^ \*", "", piece[2:-2], flags=re.M).split())
            title = title or comment
        else:
            read_declaration(interface, " ".join(re.sub(COMMENT, "", piece, flags=re.S).split()), comment, title)


def read_headers(folder: Path) -> Interface:
    interface = Interface()
    for header in sorted(folder.glob("*.h")):
        read_header(interface, header.read_text(encoding="utf-8"))
    return interface
