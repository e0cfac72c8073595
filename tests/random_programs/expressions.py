"""Random expressions. No operator gets only constants, so that C# neither folds nor refuses it."""

import random

from .model import COMMON, FLOATS, INTEGER_BITS, SCALARS, Function, Scope, Variable, element_of, is_signed

MOST_COST = 4000
RELATIONS = ["<", "<=", ">", ">=", "==", "!="]
FLOAT_EDGES = ["0.0", "-0.0", "1.0", "-1.5", "0.1", "3.0", "255.5", "1e10", "-3e18", "2147483648.0", "1e-30"]


class Expressions:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.members: dict[str, list[Variable]] = {}  # Of each struct and class.
        self.functions: list[Function] = []
        self.cost = 0

    def often(self, probability: float) -> bool:
        return self.chance.random() < probability

    def scalar_type(self) -> str:
        return self.chance.choice(COMMON if self.often(0.7) else SCALARS)

    def constant(self, name: str) -> str:
        if name in FLOATS:
            special = self.chance.choice(["NaN", "PositiveInfinity", "MaxValue"])
            return f"{name}.{special}" if self.often(0.04) else f"({name})({self.chance.choice(FLOAT_EDGES)})"
        bits = INTEGER_BITS[name]
        low = -(1 << bits - 1) if is_signed(name) else 0
        high = low + (1 << bits) - 1
        edges = [low, low + 1, high, high - 1, 1 << self.chance.randrange(bits - 1), self.chance.randint(low, high)]
        value = self.chance.choice(edges) if self.often(0.3) else self.chance.randint(max(low, -4), 12)
        return f"({name})({value})"

    def index(self, scope: Scope, array: str, depth: int) -> str:
        """Mostly in range: no array is shorter than four."""
        if scope.counters and self.often(0.75):
            counter = self.chance.choice(scope.counters[-2:])
            other = self.chance.choice(scope.counters)
            shapes = [
                f"{counter} + 1",
                f"{counter} - 1",
                f"{counter} / 2",
                f"{counter} >> 1",
                f"{counter} & 3",
                f"2 * {counter}",
                f"{array}.Length - 1 - {counter}",
                f"{counter} % {array}.Length",
                f"({counter} + {other}) / 2",
                f"{counter} - {other}",
            ]
            return counter if self.often(0.6) else self.chance.choice(shapes)
        if depth <= 0 or self.often(0.5):
            return str(self.chance.randrange(4))
        return f"{self.varying(scope, 'int', depth - 1)} & {3 if self.often(0.95) else 15}"

    def descend(self, scope: Scope, text: str, name: str, wanted: str | None, depth: int) -> tuple[str, str]:
        """Follows elements and fields down to the wanted type, or to a scalar."""
        while name != wanted and name not in SCALARS:
            element = element_of(name)
            if element is None:
                member = self.chance.choice(self.members[name])
                text, name = f"{text}.{member.name}", member.type
            elif name.endswith("[,]"):
                text, name = f"{text}[{self.index(scope, text, 0)}, {self.index(scope, text, depth)}]", element
            else:
                text, name = f"{text}[{self.index(scope, text, depth)}]", element
        return text, name

    def place(
        self, scope: Scope, wanted: str | None = None, depth: int = 1, writes: bool = False
    ) -> tuple[str, str] | None:
        """Something that has an address, and its type. Null `wanted` stands for any scalar."""
        roots = [variable for variable in scope.variables if variable.is_writable or not writes or "[" in variable.type]
        for _ in range(12 if roots else 0):
            root = self.chance.choice(roots[-6:] if self.often(0.6) else roots)
            text, name = self.descend(scope, root.name, root.type, wanted, depth)
            if wanted in (None, name) and (root.is_writable or not writes or text != root.name):
                return text, name
        return None

    def call(self, scope: Scope, depth: int, wanted: str | None = None) -> tuple[str, str] | None:
        affordable = [f for f in self.functions if self.cost + f.cost * scope.repeats < MOST_COST]
        callees = [f for f in affordable if (f.result == wanted if wanted else f.result in SCALARS)]
        if not callees:
            return None
        callee = self.chance.choice(callees)
        self.cost += callee.cost * scope.repeats
        arguments = []
        for name, is_reference in callee.parameters:
            place = self.place(scope, name, 0, writes=True) if is_reference else None
            if is_reference and not place:
                return None
            arguments.append(f"ref {place[0]}" if place else self.value(scope, name, depth - 1))
        return f"{callee.name}({', '.join(arguments)})", callee.result

    def condition(self, scope: Scope, depth: int) -> str:
        if depth > 0 and self.often(0.2):
            return f"({self.condition(scope, depth - 1)} {self.chance.choice(['&&', '||', '^'])} !({self.condition(scope, depth - 1)}))"
        objects = [variable.name for variable in scope.variables if variable.type == "Node"]
        if objects and self.often(0.1):
            return f"({self.chance.choice(objects)} {self.chance.choice(['is Leaf', 'is IShape', '!= null', '== ' + objects[0]])})"
        if scope.counters and self.often(0.4):
            left = f"{self.chance.choice(scope.counters)} + {self.chance.randint(-1, 2)}"
            return f"({left} {self.chance.choice(RELATIONS)} {self.value(scope, 'int', 0)})"
        name = self.scalar_type()
        return f"({self.varying(scope, name, depth - 1)} {self.chance.choice(RELATIONS)} {self.value(scope, name, depth - 1)})"

    def operation(self, scope: Scope, name: str, depth: int) -> str:
        left, right = self.varying(scope, name, depth - 1), self.value(scope, name, depth - 1)
        if name in FLOATS:
            unary = self.chance.choice(["-", "Math.Abs", "Math.Sqrt", "Math.Floor", "Math.Round"])
            shapes = [f"{unary}({left})", f"Math.Max({left}, {right})", f"{left} % {right}"]
            return self.chance.choice(shapes) if self.often(0.2) else f"{left} {self.chance.choice('+-*/')} {right}"
        kind = self.chance.random()
        if kind < 0.12:
            count = str(self.chance.randrange(70)) if self.often(0.6) else self.varying(scope, "int", depth - 1)
            return f"{left} {self.chance.choice(['<<', '>>', '>>>'])} {count}"
        if kind < 0.22:
            divisor = f"({name})({self.chance.choice([1, 2, 3, 7, 8, 10, 100, 127])})"
            if self.often(0.4):
                divisor = (
                    f"({name})({self.varying(scope, name, depth - 1)} | 1)"
                    if self.often(0.9)
                    else self.varying(scope, name, 0)
                )
            return f"{left} {self.chance.choice('/%')} {divisor}"
        if kind < 0.24:
            return f"checked({left} {self.chance.choice('+-*')} {right})"
        if kind < 0.3:
            return f"~{left}" if name == "char" else self.chance.choice([f"~{left}", f"Math.Min({left}, {right})"])
        return f"{left} {self.chance.choice('++--*&|^')} {right}"

    def indirect(self, scope: Scope, depth: int) -> tuple[str, str] | None:
        name = self.scalar_type()
        kind = self.chance.randrange(6)
        node = self.place(scope, "Node", 0)
        if kind == 0 and node:
            return f"{node[0]}.Next({self.value(scope, 'int', depth - 1)})", "int"
        if kind == 1:
            return f"({name})(object){self.varying(scope, name, depth - 1)}", name
        if kind == 2:
            return f"Same({self.varying(scope, name, depth - 1)})", name
        target = self.place(scope, name, 0, writes=True)
        if kind == 3 and target:
            return self.chance.choice([f"{target[0]}++", f"({target[0]} = {self.value(scope, name, depth - 1)})"]), name
        return self.call(scope, depth)

    def varying(self, scope: Scope, name: str, depth: int) -> str:
        """A scalar that is not a constant."""
        kind = self.chance.random()
        if depth > 0 and kind < 0.55:
            return f"(({name})({self.operation(scope, name, depth)}))"
        if depth > 0 and kind < 0.62:
            return f"({self.condition(scope, depth - 1)} ? {self.value(scope, name, depth - 1)} : {self.varying(scope, name, depth - 1)})"
        if depth > 0 and kind < 0.67:
            cast = f"({name}){self.varying(scope, self.scalar_type(), depth - 1)}"
            return f"checked({cast})" if self.often(0.1) else f"({cast})"
        found = self.indirect(scope, depth) if depth > 0 and kind < 0.78 else None
        found = found or (self.place(scope, name, depth) if self.often(0.7) else None) or self.place(scope, None, depth)
        return f"(({name})({found[0] if found else 'Seed'}))"

    def value(self, scope: Scope, name: str, depth: int) -> str:
        if name in SCALARS:
            return self.constant(name) if self.often(0.25) else self.varying(scope, name, depth)
        element = element_of(name)
        if name.startswith("Span<"):
            return f"{self.value(scope, f'{element}[]', depth)}.AsSpan({self.chance.choice([0, 0, 1])})"
        found = self.call(scope, depth, name) if depth > 0 and self.often(0.3) else None
        found = found or (self.place(scope, name, 0) if self.often(0.7) else None)
        if found:
            return found[0]
        if element and name.endswith("[,]"):
            return f"(new {element}[{self.chance.randint(4, 9)}, {self.chance.randint(4, 9)}])"
        if element and element in SCALARS:
            return f"Filled<{element}>({self.chance.choice([5, 8, 9, 17, 33, 40, 70])}, {self.chance.randrange(99)})"
        if element:
            return f"(new {element}[{self.chance.randint(5, 12)}])"
        members = [member for member in self.members[name] if member.type not in SCALARS or self.often(0.6)]
        fields = ", ".join(f"{member.name} = {self.value(scope, member.type, min(depth - 1, 1))}" for member in members)
        made = self.chance.choice(["Node", "Leaf", "Twig"]) if name == "Node" else name
        return f"(({name})new {made} {{ {fields} }})"
