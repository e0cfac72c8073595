"""Random statements. A loop's counter is never assigned in its body, and calls go only to earlier functions."""

from .idioms import Idioms
from .model import FLOATS, SCALARS, Scope, Statement, Variable, element_of

MOST_REPEATS = 2000
CAUGHT = ["Exception", "Exception", "ArithmeticException", "IndexOutOfRangeException", "NullReferenceException"]


class Statements(Idioms):
    name_count = 0

    def fresh(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def any_type(self, may_be_span: bool) -> str:
        scalar = self.scalar_type()
        others = [f"{scalar}[]"] * 4 + [
            f"{scalar}[,]",
            *self.members,
            *([f"Span<{scalar}>"] * 2 if may_be_span else []),
        ]
        if self.members and self.often(0.12):
            return f"{next(iter(self.members))}[]"
        return scalar if self.often(0.5) else self.chance.choice(others)

    def block(self, scope: Scope, depth: int, most: int = 4) -> list[Statement]:
        scope = scope.inner()
        return [self.statement(scope, depth) for _ in range(self.chance.randint(1, most))]

    def declaration(self, scope: Scope) -> Statement:
        name, type_name = self.fresh("v"), self.any_type(True)
        referred = self.place(scope, None, 1, writes=True) if self.often(0.15) else None
        if referred:
            scope.variables.append(Variable(name, referred[1], is_capturable=False))
            return Statement([f"ref {referred[1]} {name} = ref {referred[0]};"], False)
        text = f"{type_name} {name} = {self.value(scope, type_name, 2)};"
        scope.variables.append(Variable(name, type_name, is_capturable=not type_name.startswith("Span")))
        return Statement([text], False)

    def assignment(self, scope: Scope) -> Statement:
        wanted = self.chance.choice(scope.variables).type if self.often(0.15) else None
        target = self.place(scope, wanted, 1, writes=True)
        if not target:
            return self.observation(scope)
        text, name = target
        if name == "Node" and self.often(0.1):
            return Statement([f"if {self.condition(scope, 1)} {text} = null;"])
        if name in SCALARS and self.often(0.5):
            operator = self.chance.choice("+-*" if name in FLOATS else "+++-*&|^")
            return Statement([f"{text} {operator}= {self.value(scope, name, self.chance.randint(0, 2))};"])
        return Statement([f"{text} = {self.value(scope, name, self.chance.randint(0, 3))};"])

    def observation(self, scope: Scope) -> Statement:
        return Statement([f"Note({self.varying(scope, self.scalar_type(), 2)});"])

    def loop_header(self, scope: Scope, counter: str) -> tuple[str, int]:
        arrays = [v.name for v in scope.variables if element_of(v.type) and not v.type.endswith("[,]")]
        end = f"{self.chance.choice(arrays[-4:])}.Length" if arrays and self.often(0.6) else ""
        rounds = 70 if end else 8
        end = end or (str(self.chance.randint(0, 5)) if self.often(0.5) else f"({self.varying(scope, 'int', 1)} & 7)")
        start = self.chance.choice(["0", "0", "0", "0", "1", f"({self.varying(scope, 'int', 0)} % 3)"])
        step = self.chance.choice([1, 1, 1, 1, 2, 3])
        shapes = [
            f"int {counter} = {start}; {counter} < {end}; {counter} += {step}",
            f"int {counter} = {start}; {counter} <= {end} - {self.chance.randint(0, 2)}; {counter} += {step}",
            f"int {counter} = {end} - 1; {counter} >= {self.chance.randint(-1, 1)}; {counter} -= {step}",
            f"int {counter} = {start}, {counter}n = {end}; {counter} < {counter}n; {counter} += {step}",
            f"int {counter} = {start}, {counter}s = {step} + (Seed & 1); (uint){counter} < (uint){end}; {counter} += {counter}s",
            f"int {counter} = int.MaxValue - 4; {counter} > {self.chance.randint(0, 1)}; {counter} += {step}",
        ]
        return self.chance.choices(shapes, [8, 2, 3, 5, 1, 0.3])[0], rounds

    def loop(self, scope: Scope, depth: int) -> Statement:
        counter = self.fresh("i")
        scope = scope.inner()
        outer_repeats, scope.repeats = scope.repeats, scope.repeats * 70
        header, rounds = self.loop_header(scope, counter)
        scope.repeats = outer_repeats * rounds
        scope.counters.append(counter)
        scope.variables.append(Variable(counter, "int", is_writable=False))
        scope.can_break = True
        is_plain = self.often(0.4)
        body = [self.plain_step(scope, counter) for _ in range(self.chance.randint(1, 2))] if is_plain else []
        return Statement([f"for ({header})", body or self.block(scope, depth - 1, 3)])

    def plain_step(self, scope: Scope, counter: str) -> Statement:
        """The kind of statement that a vectoriser takes."""
        name = self.scalar_type()
        arrays = [v.name for v in scope.variables if v.type in (f"{name}[]", f"Span<{name}>")]
        scalars = [v.name for v in scope.variables if v.type == name and v.is_writable]
        elements = [f"{array}[{counter}{self.chance.choice(['', '', '', ' + 1'])}]" for array in arrays]
        if not elements:
            return self.assignment(scope)
        terms = [*elements, *elements, *scalars[-2:], f"({name}){counter}"]
        operators = "+-*/" if name in FLOATS else "++-*&|^"
        value = f"{self.chance.choice(terms)} {self.chance.choice(operators)} {self.chance.choice([*terms, self.constant(name)])}"
        if self.often(0.2):
            value = f"{self.chance.choice(terms)} < {self.chance.choice(terms)} ? {value} : {self.chance.choice(terms)}"
        return Statement(
            [f"{self.chance.choice([*elements, *scalars[-1:]])} {self.chance.choice(['=', '+='])} ({name})({value});"]
        )

    def switch(self, scope: Scope, depth: int) -> Statement:
        labels = self.chance.sample(range(-1, 8), self.chance.randint(1, 5))
        cases = [Statement([f"case {label}:", self.block(scope, depth - 1, 2), "break;"]) for label in labels]
        cases.append(Statement(["default:", self.block(scope, depth - 1, 2), "break;"]))
        return Statement([f"switch ({self.varying(scope, 'int', 1)} % 8)", cases])

    def attempt(self, scope: Scope, depth: int) -> Statement:
        parts: list[str | list[Statement]] = ["try", self.block(scope, depth - 1)]
        has_catch = self.often(0.8)
        if has_catch:
            when = f" when ({self.condition(scope, 2)})" if self.often(0.3) else ""
            parts += [f"catch ({self.chance.choice(CAUGHT)}){when}", self.block(scope, depth - 1, 2)]
        if not has_catch or self.often(0.2):
            cleanup = scope.inner()
            cleanup.can_break = cleanup.can_return = False
            parts += ["finally", self.block(cleanup, depth - 1, 2)]
        return Statement(parts)

    def closure(self, scope: Scope) -> Statement:
        name = self.fresh("f")
        inner = Scope([v for v in scope.variables if v.is_capturable], "int", repeats=scope.repeats * 2)
        inner.variables.append(Variable(f"{name}x", "int"))
        made = f"Func<int, int> {name} = {name}x => {self.varying(inner, 'int', 2)};"
        return Statement([[Statement([made, f"Note({name}({self.value(scope, 'int', 1)}) + {name}(3));"])]])

    def way_out(self, scope: Scope) -> Statement:
        ways = ["throw new ArithmeticException();"] + ["break;", "continue;"] * 2 * scope.can_break
        ways += [f"return {self.value(scope, scope.result, 1)};"] * scope.can_return
        return Statement([f"if ({self.condition(scope, 1)} && {self.condition(scope, 0)}) {self.chance.choice(ways)}"])

    def statement(self, scope: Scope, depth: int) -> Statement:
        self.cost += scope.repeats
        kind = self.chance.random() * (1 if depth > 0 else 0.6)
        if kind < 0.12:
            return self.declaration(scope)
        if kind < 0.24:
            return Statement([self.hazard(scope)])
        if kind < 0.3 and scope.repeats < 100:
            return Statement([self.idiom(scope)])
        if kind < 0.48:
            return self.assignment(scope)
        if kind < 0.54:
            return self.observation(scope)
        if kind < 0.58:
            return self.way_out(scope)
        if kind < 0.6:
            return self.closure(scope)
        if kind < 0.8 and scope.repeats * 70 < MOST_REPEATS:
            return self.loop(scope, depth)
        if kind < 0.88:
            otherwise: list[str | list[Statement]] = (
                ["else", self.block(scope, depth - 1, 2)] if self.often(0.4) else []
            )
            return Statement([f"if {self.condition(scope, 2)}", self.block(scope, depth - 1, 3), *otherwise])
        return self.switch(scope, depth) if kind < 0.91 else self.attempt(scope, depth)
