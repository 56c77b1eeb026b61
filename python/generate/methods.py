"""Plans one call's Python method: what it takes, how that is converted, and what it gives back."""

from __future__ import annotations

from dataclasses import dataclass

from . import conventions
from .conventions import look_up
from .headers import Function, Interface, Variable

# These give the NumPy type of an array, and its annotation.
ARRAYS = {
    "double": ("_arrays.REAL", "Reals"),
    "uint32_t": ("_arrays.INDEX", "Indices"),
    "size_t": ("_arrays.SIZE", ""),
    "uint8_t": ("_arrays.FLAG", "Flags"),
}
# These give the annotation of a number, its ctypes type and the function that checks it.
NUMBERS = {
    "double": ("float", "c_double", "real"),
    "size_t": ("int", "c_size_t", "size"),
    "uint32_t": ("int", "c_uint32", "size"),
    "int": ("bool", "c_int", "flag"),
}


def short(name: str) -> str:
    return name.removeprefix("hssbem_")


def camel(name: str) -> str:
    return short(name).title().replace("_", "")


def class_of(handle: str) -> str:
    """Names a handle's public class, which may be defined after the derived module has been imported."""
    return ("hssbem." if short(handle) in conventions.COMPLETED else "") + camel(handle)


@dataclass(frozen=True)
class Argument:
    name: str
    annotation: str
    default: str | None


@dataclass(frozen=True)
class Result:
    name: str
    annotation: str
    value: str


class Method:
    def __init__(self, interface: Interface, function: Function) -> None:
        self.interface = interface
        self.function = function
        self.call = short(function.name)
        prefix, _, rest = self.call.partition("_")
        self.owner = prefix if f"hssbem_{prefix}" in interface.handles else ""
        self.name = rest if self.owner else self.call
        parameters = list(function.parameters)
        self.has_self = bool(self.owner) and parameters[0].base == f"hssbem_{prefix}" and parameters[0].stars == 1
        self.is_constructor = bool(self.owner) and not self.has_self
        self.arguments: list[Argument] = []
        self.results: list[Result] = []
        self.checks: list[str] = []  # These come first, since a count may be read from a handle among the arguments.
        self.statements: list[str] = []
        self.passed = ["self._handle"] if self.has_self else []
        self.takes_out = False
        self._count = ""
        self._found_counts: set[str] = set()
        self._inputs: list[str] = []
        self._parameters = parameters[self.has_self :]
        for parameter in self._parameters:
            self.passed.append(self._plan(parameter))
        self._plan_counts()
        if function.result.base not in ("hssbem_status", "void"):
            self._plan_return(function.result)

    def _plan(self, parameter: Variable) -> str:
        """Plans a parameter, and returns what C is given for it."""
        is_handle = parameter.base in self.interface.handles
        if not parameter.is_pointer:
            return self._take_number(parameter)
        if parameter.base == "char":
            self._take(parameter, "Path")
            return f"_arrays.path({parameter.name})"
        if is_handle:
            if parameter.stars == 1:
                return self._take_handle(parameter)
            is_list = self._count != "" and parameter.name in ("parts", "segments")
            return self._take_handles(parameter) if is_list else self._give_handle(parameter)
        if parameter.stars == 2:
            return self._give_list(parameter)
        if parameter.is_const:
            return self._take_array(parameter)
        return self._give_array(parameter) if parameter.length or self._count else self._give_number(parameter)

    def _take(self, parameter: Variable, annotation: str) -> bool:
        """Adds an argument, and tells whether it may be None."""
        default = look_up(conventions.DEFAULTS, self.call, parameter.name)
        self.arguments.append(Argument(parameter.name, annotation + " | None" * (default == "None"), default))
        return default == "None"

    def _take_number(self, parameter: Variable) -> str:
        name = parameter.name
        if parameter.base in self.interface.enums:
            self._take(parameter, f"{camel(parameter.base)} | str")
            return f'_arrays.member({name}, {camel(parameter.base)}, "{name}")'
        annotation, _, check = NUMBERS[parameter.base]
        self._take(parameter, annotation)
        if name.endswith("count"):
            self._count = name
            return name
        return f'_arrays.{check}({name}, "{name}")'

    def _plan_counts(self) -> None:
        """Drops the counts that arrays or handles give from the arguments, and checks the others."""
        for name in [argument.name for argument in self.arguments if argument.name.endswith("count")]:
            if name in self._found_counts:
                self.arguments = [argument for argument in self.arguments if argument.name != name]
            else:
                self.checks.append(f'{name} = _arrays.size({name}, "{name}")')

    def _is_count_missing(self) -> bool:
        known = look_up(conventions.KNOWN_COUNTS, self.call, self._count)
        if known is not None and self._count not in self._found_counts:
            self.statements.append(f"{self._count} = {known}")
            self._found_counts.add(self._count)
        return self._count not in self._found_counts

    def _take_handle(self, parameter: Variable) -> str:
        name = parameter.name
        value = f'_handles.pointer({name}, {class_of(parameter.base)}, "{name}")'
        is_optional = self._take(parameter, class_of(parameter.base))
        self.checks.append(f"{name}_ = " + f"None if {name} is None else " * is_optional + value)
        return f"{name}_"

    def _take_handles(self, parameter: Variable) -> str:
        name = parameter.name
        self._take(parameter, f"Sequence[{class_of(parameter.base)}]")
        # An iterator could be read only once.
        self.statements.append(f"{name} = list({name})")
        self.statements.append(f'{name}_ = _handles.pointers({name}, {class_of(parameter.base)}, "{name}")')
        self.statements.append(f"{self._count} = len({name}_)")
        self._found_counts.add(self._count)
        return f"{name}_"

    def _give_handle(self, parameter: Variable) -> str:
        name, kind = parameter.name, class_of(parameter.base)
        if parameter.base in ("hssbem_body", "hssbem_tool") and not self.is_constructor:
            if self._count:
                self.statements.append(f"{name} = (c_void_p * {self._count})()")
                self.results.append(Result(name, f"list[{kind} | None]", f"[{kind}._find(one) for one in {name}]"))
                return name
            self.results.append(Result(name, f"{kind} | None", f"{kind}._find({name}.value)"))
        elif self.is_constructor:
            self.results.append(Result(name, kind, name))
        else:
            address = f"c.{parameter.base}_share({name})" if parameter.is_const else f"{name}.value"
            self._give(name, kind, f"{kind}._adopt({address})", f"{self.call}.{name}")
        self.statements.append(f"{name} = c_void_p()")
        return f"byref({name})"

    def _give(self, name: str, annotation: str, value: str, key: str) -> None:
        if key in conventions.OPTIONAL_RESULTS:
            annotation, value = f"{annotation} | None", f"{value} if {name} else None"
        self.results.append(Result(name, annotation, value))

    def _item_shape(self, parameter: Variable) -> str:
        shape = look_up(conventions.ITEM_SHAPES, self.call, parameter.name)
        if shape is None or not self._count:
            raise ValueError(f"{self.function.name} is not bound: the shape of {parameter.name} is unknown")
        return shape

    def _take_array(self, parameter: Variable) -> str:
        name, dtype = parameter.name, ARRAYS[parameter.base][0]
        is_optional = self._take(parameter, "ArrayLike")
        if parameter.length:
            shape = conventions.FIXED_SHAPES.get(parameter.length, f"({parameter.length},)")
            value = f'_arrays.fixed({name}, {dtype}, {shape}, "{name}")'
            self.statements.append(f"{name}_ = " + f"None if {name} is None else " * is_optional + value)
            return f"address({name}_)"
        shape = self._item_shape(parameter)
        if not self._is_count_missing():
            value = f'_arrays.matching({name}, {dtype}, {self._count}, {shape}, "{name}")'
            self.statements.append(f"{name}_ = " + f"None if {name} is None else " * is_optional + value)
        elif is_optional:
            # Without this array, the last one gives the count.
            last = self._parameters[-1]
            fallback = f'_arrays.items({last.name}, _arrays.REAL, {self._item_shape(last)}, "{last.name}")'
            value = f'_arrays.items({name}, {dtype}, {shape}, "{name}")'
            self.statements.append(f"{name}_ = None if {name} is None else {value}")
            self.statements.append(f"{self._count} = len({fallback} if {name}_ is None else {name}_)")
        else:
            self.statements.append(f'{name}_ = _arrays.items({name}, {dtype}, {shape}, "{name}")')
            self.statements.append(f"{self._count} = len({name}_)")
        self._found_counts.add(self._count)
        self._inputs.append(f"{name}_")
        return f"address({name}_)"

    def _give_array(self, parameter: Variable) -> str:
        name = parameter.name
        if parameter.length:
            shape = conventions.FIXED_SHAPES.get(parameter.length, f"({parameter.length},)")
        else:
            self._is_count_missing()
            shape = f"({self._count}, {self._item_shape(parameter)[1:]}"
        dtype, annotation = ARRAYS.get(parameter.base, ("np.intc", "NDArray[np.intc]"))
        is_alone = [
            one
            for one in self._parameters
            if one.is_pointer and not one.is_const and one.base not in self.interface.handles
        ] == [parameter]
        if is_alone and not parameter.length:
            self.takes_out = True
            self.statements.append(f"{name} = _arrays.output({', '.join(['out', dtype, shape, *self._inputs])})")
        else:
            self.statements.append(f"{name} = np.empty({shape}, {dtype})")
        if parameter.base == "int":
            self.results.append(Result(name, "Flags", f"{name}.astype(bool)"))
        else:
            self.results.append(Result(name, annotation, name))
        return f"address({name})"

    def _give_list(self, parameter: Variable) -> str:
        """Plans a list that belongs to the library, whose length is the result before it."""
        name, count = parameter.name, self.results.pop().value
        dtype, annotation = ARRAYS[parameter.base]
        self.statements.append(f"{name} = c_void_p()")
        self.results.append(Result(name, annotation, f"_arrays.view({name}.value, {dtype}, ({count},), None).copy()"))
        return f"byref({name})"

    def _number_result(self, name: str, base: str, value: str) -> Result:
        if base in self.interface.enums:
            return Result(name, camel(base), f"{camel(base)}({value})")
        annotation = "int" if self.call == "version_number" else NUMBERS[base][0]
        return Result(name, annotation, f"bool({value})" if annotation == "bool" else value)

    def _give_number(self, parameter: Variable) -> str:
        name = parameter.name
        base = "int" if parameter.base in self.interface.enums else parameter.base
        self.statements.append(f"{name} = {NUMBERS[base][1]}()")
        self.results.append(self._number_result(name, parameter.base, f"{name}.value"))
        return f"byref({name})"

    def _plan_return(self, result: Variable) -> None:
        if result.base == "char":
            self.results.append(Result("result", "str", "errors.text(result)"))
        elif result.base in self.interface.handles:
            kind = class_of(result.base)
            self.results.append(Result("result", kind, f"{kind}._adopt(c.{result.base}_share(result))"))
        elif result.stars:
            dtype, annotation = ARRAYS[result.base]
            if self.call not in conventions.RETURNED_SHAPES:
                raise ValueError(f"{self.function.name} is not bound: the shape of its result is unknown")
            value = f"_arrays.view(result, {dtype}, {conventions.RETURNED_SHAPES[self.call]}, self._handle)"
            self._give("result", annotation, value + ".copy()" * (self.call in conventions.CHANGING_ARRAYS), self.call)
        else:
            self.results.append(self._number_result("result", result.base, "result"))
