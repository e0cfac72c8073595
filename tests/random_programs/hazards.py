"""Statements that come close to what a pass may do, and that plain chance would seldom write."""

from .expressions import RELATIONS, Expressions
from .model import FLOATS, Scope, element_of


class Hazards(Expressions):
    def places(self, scope: Scope, name: str, count: int) -> list[str]:
        """Two of them are often the same, or aliases. Empty if there is nothing of that type."""
        found = [place[0] for _ in range(count) if (place := self.place(scope, name, 0, writes=True))]
        return self.chance.choices(found, k=count) if found else []

    def stale_read(self, scope: Scope) -> str:
        """An operand is read, and then written before the operator runs."""
        name = self.scalar_type()
        places = self.places(scope, name, 3)
        if not places:
            return ""
        a, b, c = places
        value, operator = self.value(scope, name, 1), self.chance.choice("+-*")
        return self.chance.choice(
            [
                f"Note({a} {operator} ({b} = {value}));",
                f"Note(({a} = {value}) {operator} {b}++ {operator} {a});",
                f"{{ var old = {a}; {b} = {value}; Note({value} {operator} old); }}",
                f"{{ var old = {a}; {b}++; {c} = ({name})(old {operator} {value}); }}",
                f"{{ var old = {a}; {a} = {b}; {b} = old; }}",
                f"{{ {name} now = {value}; Note(now {operator} (now = {a}) {operator} now++); }}",
            ]
        )

    def updates(self, scope: Scope) -> str:
        """A run of sets, adds and reads on a few cells."""
        name = self.scalar_type()
        cells = self.places(scope, name, 3)
        if not cells:
            return ""
        steps = []
        if self.often(0.5):
            steps.append(f"ref {name} either = ref (Seed & 1) == 0 ? ref {cells[0]} : ref {cells[1]};")
            cells = [cells[0], cells[0], "either"]
        for _ in range(self.chance.randint(3, 7)):
            cell, other = self.chance.choices(cells, k=2)
            sources = [self.constant(name), other, self.varying(scope, name, 1)]
            steps.append(f"{cell} {self.chance.choice(['=', '+=', '-='])} {self.chance.choice(sources)};")
        return f"{{ {' '.join(steps)} }}"

    def related_tests(self, scope: Scope) -> str:
        """One comparison seems to decide another, but for NaN or a change of sign."""
        name = self.chance.choice([*FLOATS, "int", "long"])
        odd = f"{name}.NaN" if name in FLOATS else f"{name}.MinValue"
        first = f"(Seed & 3) == {self.chance.randrange(4)} ? {odd} : {self.varying(scope, name, 1)}"
        casts = [""] if name in FLOATS else ["", f"(u{name})"]
        tests = []
        for cast in self.chance.choices(casts, k=3):
            left, right = self.chance.sample([f"{cast}one", f"{cast}two"], 2)
            tests.append(f"{left} {self.chance.choice(RELATIONS)} {right}")
        branches = (
            f"if ({tests[0]}) Note({tests[1]} ? 1 : 2); else if ({tests[1]}) Note(3); else Note({tests[2]} ? 4 : 5);"
        )
        return f"{{ {name} one = {first}, two = {self.varying(scope, name, 0)}; {branches} }}"

    def guarded_index(self, scope: Scope) -> str:
        """Tests that keep an index in range, or nearly: they may be one out, or the sum may wrap."""
        arrays = [v.name for v in scope.variables if element_of(v.type) == "int" and not v.type.endswith("[,]")]
        if not arrays:
            return ""
        array, step = self.chance.choice(arrays), self.chance.randint(1, 3)
        start = self.chance.choice(["int.MaxValue", "int.MinValue", "0", f"{array}.Length - 1"])
        guard, index = self.chance.choice(
            [
                (f"near >= 0 && near + {step} < {array}.Length", f"near + {step}"),
                (f"near >= 0 && near + {step} <= {array}.Length", "near"),
                (f"near < {array}.Length && near - {step} >= 0", f"near - {step}"),
                (f"near > 0 && near <= {array}.Length - {self.chance.randint(0, 1)}", "near"),
                (f"(uint)near < (uint){array}.Length", f"near - {self.chance.randint(0, 1)}"),
            ]
        )
        access = f"try {{ if ({guard}) Note({array}[{index}]); }} catch (IndexOutOfRangeException) {{ Note(7); }}"
        return f"{{ int near = {start} + (Seed % 3 - 1); {access} }}"

    def fresh_memory(self, scope: Scope) -> str:
        """A new array, whose elements are zero only until some round writes them."""
        name = self.scalar_type()
        length = self.chance.choice(["4", "6", "40", "(Seed & 7) + 4"])
        target, source = (self.chance.choice(["turn", "turn + 1", "turn - 1", "0", "turn / 2"]) for _ in range(2))
        step = f"made[{target}] += ({name})(made[{source}] + {self.value(scope, name, 0)});"
        loop = f"for (int turn = 1; turn < made.Length - 1; turn++) {step}"
        return f"{{ var made = new {name}[{length}]; {loop} Note(made[0]); Note(made[2]); Note(made[^2]); }}"

    def hazard(self, scope: Scope) -> str:
        kinds = [self.stale_read, self.updates, self.related_tests, self.guarded_index, self.fresh_memory]
        return self.chance.choices(kinds, [4, 2, 2, 2, 1])[0](scope)
