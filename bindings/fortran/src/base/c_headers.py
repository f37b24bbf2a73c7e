"""Reads the C ABI from its headers, for c.fypp to declare in Fortran."""

import ctypes
import re
from dataclasses import dataclass
from pathlib import Path

_FOLDER = Path(__file__).resolve().parents[4] / "include/skerry"
_TEXT = re.sub(r"(?s)/\*.*?\*/", "", "".join(p.read_text() for p in sorted(_FOLDER.glob("*.h"))))
_ALIASES = {new: old for old, new in re.findall(r"typedef (\w+) (\w+);", _TEXT)}

# Fortran has no unsigned integers, so it passes their bits.
_NUMBERS: dict[str, tuple[str, int]] = {
    "char": ("character(kind=c_char)", 1),
    "int32_t": ("integer(c_int32_t)", 4),
    "int64_t": ("integer(c_int64_t)", 8),
    "uint64_t": ("integer(c_int64_t)", 8),
    "double": ("real(c_double)", 8),
}


@dataclass(frozen=True)
class Variable:
    """A parameter or a field."""

    name: str
    base: str
    stars: int
    is_const: bool
    length: int | None

    @property
    def bytes(self) -> int:
        """The size and alignment of one element."""
        return ctypes.sizeof(ctypes.c_void_p) if self.stars else _NUMBERS[self.base][1]


def constants() -> dict[str, int]:
    """Each enum's constants, in lower case and without SKR_. A type's starts with dtype_."""
    found = {}
    for owner, body in re.findall(r"(?:typedef \w+ (\w+);\s*)?enum\s*\{([^}]*)\}", _TEXT):
        prefix = "dtype_" if owner == "skr_dtype" else ""
        number = -1
        for name, given in re.findall(r"SKR_(\w+)(?: = ([-\w]+))?", body):
            number = -(2**31) if given == "INT32_MIN" else int(given or number + 1)
            found[prefix + name.lower()] = number
    return found


def _variable(text: str) -> Variable:
    *kind, name = re.findall(r"\w+", text.split("[")[0])
    base = next(word for word in kind if word not in ("const", "struct"))
    size = re.search(r"\[(?:SKR_(\w+)|(\d+))\]", text)
    length = None if size is None else int(size[2] or constants()[size[1].lower()])
    return Variable(name, _ALIASES.get(base, base), text.count("*"), "const" in kind, length)


# Without DLPack's, which isn't Skerry's own.
STRUCTS = {
    name: [_variable(field) for field in body.split(";")[:-1]]
    for name, body in re.findall(r"typedef struct skr_(?!dlpack)(\w+) \{([^}]*)\}", _TEXT)
}

# Those that return a status, but for the ones that take DLPack's struct or a function.
FUNCTIONS = {
    name: [_variable(part) for part in parameters.split(",") if part != "void"]
    for name, parameters in re.findall(r"SKR_API skr_status\s+skr_(\w+)\(([^)]*)\)", _TEXT)
    if not re.search(r"_hook|_body|DLManaged", parameters)
}


def _size_of(fields: list[Variable]) -> int:
    end = 0
    for field in fields:
        end += -end % field.bytes + field.bytes * (field.length or 1)
    return end + -end % max(field.bytes for field in fields)


def component(struct: str, field: Variable) -> str:
    """Declares a field. It starts as zero, but for `size`, which starts as the struct's bytes."""
    if field.stars:
        return f"type(c_ptr) :: {field.name} = c_null_ptr"
    shape = f"({field.length})" if field.length else ""
    start = _size_of(STRUCTS[struct]) if field.name == "size" else 0
    value = "achar(0)" if field.base == "char" else start
    return f"{_NUMBERS[field.base][0]} :: {field.name}{shape} = {value}"


def dummy(parameter: Variable, may_be_null: bool) -> str:
    """Declares a parameter. A const pointer is a list, unless it is to a struct of options."""
    name, struct = parameter.name, parameter.base.removeprefix("skr_")
    if parameter.stars == 2:
        return f"type(c_ptr), intent(inout) :: {name}"
    if parameter.stars and (may_be_null or parameter.base == "void"):
        return f"type(c_ptr), value, intent(in) :: {name}"
    kind = f"type(c_{struct})" if struct in STRUCTS else _NUMBERS[parameter.base][0]
    if not parameter.stars:
        return f"{kind}, value, intent(in) :: {name}"
    if not parameter.is_const:
        return f"{kind}, intent(inout) :: {name}"
    is_single = struct in STRUCTS and STRUCTS[struct][0].name == "size"
    return f"{kind}, intent(in) :: {name}{'' if is_single else '(*)'}"
