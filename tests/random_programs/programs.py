"""Whole random programs. Each is a class, so that many can share one assembly."""

import random
from collections.abc import Mapping

from .idioms import TYPES
from .model import SCALARS, Function, Scope, Statement, Variable, element_of, render
from .statements import Statements

# NaNs differ in bits that .NET does not promise, so they all count as one.
SUPPORT = """using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Support;

static class Support
{
    public static ulong Checksum;
    public static int Seed;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Note(ulong value) => Checksum = (Checksum ^ value) * 1099511628211 + 1;
    public static void Note(long value) => Note((ulong)value);
    public static void Note(double value) => Note(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));
    public static T Same<T>(T value) => value;

    public static T[] Filled<T>(int length, int first) where T : INumberBase<T>
    {
        var array = new T[length];
        for (int i = 0; i < length; i++) array[i] = T.CreateTruncating((first + i * 7) % 23 - 4);
        return array;
    }

    public static void Attempt(Action action)
    {
        try { action(); }
        catch (Exception thrown) { foreach (char letter in thrown.GetType().Name) Note(letter); }
        Console.Write($" {Checksum % 0x10000:x}");
    }
}
"""
NODES = """interface IShape { int Area(int x); }
class Leaf : Node, IShape { public override int Next(int x) => Area(x) + Count++; public int Area(int x) => x * x; }
sealed class Twig : Node { public override int Next(int x) => Count = x ^ 5; }"""


class Program(Statements):
    def notes(self, text: str, name: str, depth: int = 0) -> str:
        """A statement that adds all of a value to the checksum."""
        element = element_of(name)
        if name in SCALARS:
            return f"Note({text});"
        if element:
            return f"foreach (var each{depth} in {text}) {self.notes(f'each{depth}', element, depth + 1)}"
        members = " ".join(self.notes(f"{text}.{member.name}", member.type, depth) for member in self.members[name])
        return f"if ({text} != null) {{ {members} }}" if name == "Node" else f"{{ {members} }}"

    def declare_types(self) -> list[Statement]:
        lines = []
        for name in ("Inner", "Outer", "Node"):
            kinds = [self.scalar_type() for _ in range(self.chance.randint(1, 6))] + list(self.members)[-1:]
            kinds += [f"{self.scalar_type()}[]"] * 2 * (name == "Node")
            members = [Variable(f"F{position}", kind) for position, kind in enumerate(kinds)]
            body = " ".join(f"public {member.type} {member.name};" for member in members)
            if name == "Node":
                members.append(Variable("Count", "int"))
                lines.append(f"class Node {{ {body} public int Count; public virtual int Next(int x) => x + Count; }}")
            else:
                lines.append(f"struct {name} {{ {body} }}")
            self.members[name] = members
        return [Statement([*lines, *NODES.splitlines(), *TYPES.splitlines()], False)]

    def declare_statics(self, statics: list[Variable]) -> list[Statement]:
        """The static constructor sees only its own class, so that it can run at build time."""
        scope = Scope([Variable("first", "int")], "int", can_return=False)
        body = [Statement(["int first = 3;"], False)]
        declarations = []
        for name in ["int", "int[]", "Node", *(self.any_type(False) for _ in range(4))]:
            variable = Variable(self.fresh("s"), name)
            body.append(Statement([f"{variable.name} = {self.value(scope, name, 0)};"], False))
            scope.variables.append(variable)
            is_fixed = element_of(name) is not None and self.often(0.5)
            declarations.append(f"static {'readonly ' * is_fixed}{name} {variable.name};")
            statics.append(Variable(variable.name, name, is_writable=not is_fixed))
        scope.variables = [scope.variables[0], *statics]
        work = [self.loop(scope, 0) if self.often(0.6) else self.assignment(scope) for _ in range(3)]
        body.append(Statement(["try", work, "catch (Exception) { }"] if self.often(0.6) else [[self.fill(statics[1])]]))
        return [Statement([*declarations], False), Statement(["static This()", body], False)]

    def fill(self, table: Variable) -> Statement:
        scope = Scope([Variable("at", "int", is_writable=False)], "int")
        return Statement(
            [
                f"for (int at = 0; at < {table.name}.Length; at++) {table.name}[at] += at * {self.value(scope, 'int', 0)};"
            ]
        )

    def declare_function(self, statics: list[Variable]) -> Statement:
        name = self.fresh("M")
        kinds = [self.any_type(True) for _ in range(self.chance.randint(0, 6))]
        parameters = [(kind, not element_of(kind) and self.often(0.25)) for kind in kinds]
        variables = [
            Variable(f"p{i}", kind, is_capturable=not by_ref and "Span" not in kind)
            for i, (kind, by_ref) in enumerate(parameters)
        ]
        scope = Scope([*statics, *variables], self.any_type(False))
        self.cost = 1
        body = [self.declaration(scope) for _ in range(self.chance.randint(0, 3))]
        body += [self.statement(scope, 3) for _ in range(self.chance.randint(1, 7))]
        body += [Statement([self.notes(v.name, v.type)]) for v in scope.variables[len(statics) :] if self.often(0.4)]
        body.append(Statement([f"return {self.value(scope, scope.result, 2)};"], False))
        self.functions.append(Function(name, scope.result, parameters, self.cost))
        mark = self.chance.choice(
            ["", "[MethodImpl(MethodImplOptions.NoInlining)] ", "[MethodImpl(MethodImplOptions.AggressiveInlining)] "]
        )
        listed = ", ".join(f"{'ref ' * by_ref}{kind} p{i}" for i, (kind, by_ref) in enumerate(parameters))
        return Statement([f"{mark}static {scope.result} {name}({listed})", body], False)

    def attempts(self, statics: list[Variable]) -> list[Statement]:
        """Calls each function twice, and notes the result, what it may have written through a reference, and the statics."""
        result = []
        everything = " ".join(self.notes(static.name, static.type) for static in statics)
        for function in self.functions * 2:
            scope = Scope(list(statics), "int")
            self.cost = 10**9  # So the arguments call nothing.
            names = [f"a{i}" for i in range(len(function.parameters))]
            made = [
                f"{kind} {name} = {self.value(scope, kind, 0)};" for name, (kind, _) in zip(names, function.parameters)
            ]
            arguments = [f"{'ref ' * by_ref}{name}" for name, (_, by_ref) in zip(names, function.parameters)]
            notes = " ".join(self.notes(name, kind) for name, (kind, _) in zip(names, function.parameters))
            call = f"var result = {function.name}({', '.join(arguments)}); {self.notes('result', function.result)}"
            result.append(Statement([f"Attempt(() => {{ {' '.join(made)} try {{ {call} }} finally {{ {notes} }} }});"]))
        return [*result, Statement([f"Attempt(() => {{ {everything} }});"])]


def generate(seed: int) -> list[Statement]:
    """The members of the program's class, which calls itself This."""
    program = Program(random.Random(seed))
    statics: list[Variable] = []
    members = program.declare_types() + program.declare_statics(statics)
    members += [program.declare_function(statics) for _ in range(program.chance.randint(2, 6))]
    return [*members, Statement(["public static void Run()", program.attempts(statics)], False)]


def source_of(programs: Mapping[int, list[Statement]]) -> str:
    """An assembly that prints one line for each program: its seed, then its checksum after each step."""
    classes = [
        f"static class P{seed}\n{{\n{render(members, 1).replace('static This()', f'static P{seed}()')}}}\n"
        for seed, members in programs.items()
    ]
    calls = "".join(f"        Start({seed}); Attempt(P{seed}.Run); Console.WriteLine();\n" for seed in programs)
    start = "    static void Start(int seed) { (Checksum, Seed) = (0, seed); Console.Write(seed); }\n"
    return f"{SUPPORT}\n{''.join(classes)}\nstatic class Program\n{{\n{start}    static void Main()\n    {{\n{calls}    }}\n}}\n"
