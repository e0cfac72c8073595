"""The types, variables and functions of a random program, and the tree of its statements."""

from dataclasses import dataclass, field

INTEGER_BITS = {
    "sbyte": 8,
    "byte": 8,
    "short": 16,
    "ushort": 16,
    "char": 16,
    "int": 32,
    "uint": 32,
    "long": 64,
    "ulong": 64,
}
FLOATS = ["float", "double"]
SCALARS = [*INTEGER_BITS, *FLOATS]
# Most of a program uses a few types, so that its variables meet.
COMMON = ["int", "int", "int", "long", "byte", "uint", "double"]


def is_signed(name: str) -> bool:
    return name in ("sbyte", "short", "int", "long")


@dataclass(frozen=True)
class Variable:
    """`type` is a scalar, a struct, a class, T[], T[,] or Span<T>."""

    name: str
    type: str
    is_writable: bool = True
    is_capturable: bool = True


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[tuple[str, bool]]  # The type, and whether it is passed by reference.
    cost: int


@dataclass
class Scope:
    """What a statement can see, and how often it may run."""

    variables: list[Variable]
    result: str
    counters: list[str] = field(default_factory=list)
    repeats: int = 1
    can_break: bool = False
    can_return: bool = True

    def inner(self) -> "Scope":
        return Scope(
            list(self.variables), self.result, list(self.counters), self.repeats, self.can_break, self.can_return
        )


@dataclass
class Statement:
    """Text and blocks in turn. Dropping a statement from a block leaves a valid program unless it declares something."""

    parts: list["str | list[Statement]"]
    is_removable: bool = True


def render(statements: list[Statement], depth: int = 0) -> str:
    indent = "    " * depth
    return "".join(
        f"{indent}{part}\n" if isinstance(part, str) else f"{indent}{{\n{render(part, depth + 1)}{indent}}}\n"
        for statement in statements
        for part in statement.parts
    )


def element_of(type_name: str) -> str | None:
    if type_name.startswith("Span<"):
        return type_name[5:-1]
    return type_name.split("[")[0] if "[" in type_name else None
