"""Every answer to "is this type assignable to that one?" agrees with .NET's, and so with the others, on random hierarchies.

ir/type.c has the rule, which folds casts and fills the descriptors' sets. runtime/objects/casts.c extends it to arrays
that are made at run time, and the stubs' TypeQueries and Assignability to reflection. PENCIL_SEEDS asks for a longer run.
"""

import os
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness.assemblies import assemble
from harness.commands import output_of, pencil
from harness.common import TESTS, must, shortened

FIXED_DECLARATIONS = """
interface IOut<out T>;
interface IIn<in T>;
interface IPlain<T>;
interface IBoth<in A, out B> : IIn<A>, IOut<B>;
interface ITwice<out T> : IIn<IIn<T>>;
delegate B Map<in A, out B>(A value);
class Circle : IIn<IIn<Circle>>;
enum OfInt;
enum OfUInt : uint;
enum OfByte : byte;
"""
NUMBERS = "int uint OfInt OfUInt byte sbyte OfByte bool char short ushort long ulong nint nuint float".split()
ROOTS = "object ValueType Enum Array Delegate IComparable System.Collections.IList IIn<Circle>".split()
INTERFACES = ["IOut<@>", "IIn<@>", "IPlain<@>", "ITwice<@>", "IBoth<@, @>", "IBoth<object, @>"]
VECTOR_INTERFACES = ["IEnumerable<@>", "IList<@>", "IReadOnlyCollection<@>"]
# The shapes of a group differ from one another in ways that assignability may bridge. @ stands for a type.
SHAPE_GROUPS = [
    ["@[]", "@[,]", *VECTOR_INTERFACES, "List<@>"],
    ["@[]", *VECTOR_INTERFACES],
    [*INTERFACES, "G0<@>", "G1<@>", "G2<@>", "Box<@>"],
    ["Map<@, object>", "Map<string, @>", "Map<@, @>"],
]
NOT_INLINED = "[MethodImpl(MethodImplOptions.NoInlining)]"
# These cannot be type arguments, so only `typeof` names them.
POINTERS = "int* uint* OfInt* byte* void* S* int** uint** nint* nint nuint object".split()
POINTER_ARRAYS = "int*[] uint*[] void*[] int**[] int*[][] uint*[][] nint[] object[] Array".split()
DEFINITIONS = (
    "G0<> G1<> IOut<> IBoth<,> IIn<> List<> IEnumerable<> System.Collections.IList Box<> ValueType object".split()
)
BY_REFLECTION = {"IsAssignableFrom", "IsInstanceOfType"}


def fill(shape: str, argument: str) -> str:
    return shape.replace("@", argument)


@dataclass
class Hierarchy:
    declarations: list[str]
    references: list[str]  # The classes and interfaces without type parameters.


def random_hierarchy(chance: random.Random) -> Hierarchy:
    made = Hierarchy([FIXED_DECLARATIONS], ["object", "string"])

    def declare(head: str, bases: list[str]) -> None:
        made.declarations.append(f"{head}{' : ' if bases else ''}{', '.join(bases)};")

    def some_interfaces() -> list[str]:
        plain = [name for name in made.references if name.startswith("I") and chance.random() < 0.4]
        shapes = chance.sample(INTERFACES, chance.randrange(3))
        return list(dict.fromkeys(plain + [fill(shape, chance.choice(made.references)) for shape in shapes]))

    def interface_over_parameter() -> str:
        return fill(chance.choice(INTERFACES), chance.choice(["T", "T", "T[]", "IOut<T>", "IIn<T>"]))

    for number in range(3):
        declare(f"interface I{number}", some_interfaces())
        made.references.append(f"I{number}")
    for number in range(3):
        base = [f"G{chance.randrange(number)}<{chance.choice(['T', 'T[]'])}>"] if number else []
        declare(f"class G{number}<T>", [*base, interface_over_parameter()])
    declare("struct Box<T>", [interface_over_parameter()])
    declare("struct S", some_interfaces())
    for number in range(4):
        classes = ["object", f"G{chance.randrange(3)}<{chance.choice(made.references)}>"]
        parent = chance.choice(classes + 2 * [f"C{earlier}" for earlier in range(number)])
        declare(f"{'sealed ' * (number == 3)}class C{number}", [parent, *some_interfaces()])
        made.references.append(f"C{number}")
    return made


def random_family(chance: random.Random, references: list[str]) -> list[str]:
    """Types that are enough alike for many of them to be assignable to one another."""
    start = chance.randrange(len(NUMBERS) - 3)
    values = [NUMBERS[start : start + 4], ["S", "S?", "int?", "OfInt?", "ValueType", "object"]]
    leaves = chance.sample(chance.choice([references, references, *values]), 3)
    groups = chance.choices(SHAPE_GROUPS, k=chance.choice([1, 1, 2, 2, 3]))
    family = []
    for _ in range(8):
        name = chance.choice(leaves)
        for group in groups:
            name = fill(chance.choice(group), name)
        family.append(name)
    return list(dict.fromkeys(family))


def new_object(name: str) -> str:
    """An expression for an object of exactly this type, or `null`."""
    if name.endswith("]"):
        root = name.rstrip("[],")
        ranks = name[len(root) :]
        return f"new {root}{ranks.replace(']', '0]', 1) if ranks.startswith('[]') else '[0, 0]' + ranks[3:]}"
    if name.startswith("Map<"):
        return f"new {name}(_ => default)"
    if name == "string":
        return '""'
    return (
        "null"
        if name.startswith("I") or name.endswith(("?", "*", "<>", ",>")) or name in ROOTS[1:]
        else f"new {name}()"
    )


def generate(seed: int, reflects: bool) -> tuple[str, list[str]]:
    """The program, and a name for each of the types that it numbers."""
    chance = random.Random(seed)
    hierarchy = random_hierarchy(chance)
    families = [random_family(chance, hierarchy.references) for _ in range(16)]
    families += [hierarchy.references + ROOTS[1:] + ["Circle", "S"], "int int? OfInt OfInt? S S? Enum object".split()]
    generics = ["IOut<S>", "IIn<S>", "ITwice<S>", "G1<S>", "G2<S>", "IList<S>", "IEnumerable<S>", "Map<S, S>"]
    names = list(dict.fromkeys([name for family in families for name in family] + NUMBERS + generics))
    subjects = [f"Name<{name}>({new_object(name)});" for name in names]

    for name in POINTERS + POINTER_ARRAYS + DEFINITIONS:
        if name not in names:
            names.append(name)
            subjects.append(f"Mention(typeof({name}), {new_object(name)});")

    folded = []
    for family in [*families, POINTERS, POINTER_ARRAYS, DEFINITIONS]:
        for source, target in ((source, target) for source in family for target in family):
            pair = f"{names.index(source)}, {names.index(target)}"
            folded.append(
                f'Folded("folded-IsAssignableFrom", {pair}, typeof({target}).IsAssignableFrom(typeof({source})));'
            )
            if new_object(source) != "null" and not target.endswith(("*", "?", "<>", ",>")):
                folded.append(f'Folded("folded-is", {pair}, (object){new_object(source)} is {target});')

    def make_array(element: int, rank: int) -> int:
        subjects.append(f"MakeArray({element}, {rank});")
        names.append(f"(made {['T[]', 'T[*]', 'T[,]'][rank]} of {names[element]})")
        return len(names) - 1

    def make_instance(sibling: str, argument: int) -> int:
        arguments = [argument] * sibling.count("S")
        subjects.append(f"MakeInstance({names.index(sibling)}, {', '.join(map(str, arguments))});")
        names.append(f"(made {sibling.replace('S', names[argument])})")
        return len(names) - 1

    for family in families + [NUMBERS]:
        made = [names.index(name) for name in chance.sample(family, min(len(family), 4))]
        for _ in range(2):
            made = [make_array(element, chance.choice([0, 0, 0, 0, 1, 2])) for element in made]
        if reflects:
            siblings = chance.sample(generics, 2)
            for argument in [names.index(name) for name in family[:4]] + made[:2]:
                make_instance(chance.choice(siblings), argument)

    def method(name: str, statements: list[str]) -> str:
        parts = [statements[start : start + 40] for start in range(0, len(statements), 40)]
        calls = "".join(f"{name}{number}();" for number in range(len(parts)))
        bodies = (f"{NOT_INLINED} static void {name}{n}() {{ {' '.join(part)} }}" for n, part in enumerate(parts))
        return "\n".join([f"public static void {name}() {{ {calls} }}", *bodies])

    text = [
        "#define REFLECTION" if reflects else "",
        "using static Program;",
        (TESTS / "ir/assignability/questions.cs").read_text(),
        *hierarchy.declarations,
        "static unsafe class Generated {",
        method("AddSubjects", subjects),
        method("AskFolded", folded),
        "}",
    ]
    return "\n".join(text), names


def answers_in(output: str) -> dict[tuple[int, int], dict[str, str]]:
    """For each source and target, the answer of each way."""
    answers: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    for way, source, row in map(str.split, output.splitlines()):
        for target, answer in enumerate(row):
            if answer != "-":
                answers[int(source), target][way] = answer
    return answers


def lacks_code(source: str, target: str, way: str, reflects: bool) -> bool:
    """docs/compatibility.md: a T[] that first exists at run time has no code for the generic collection interfaces.

    So no cast may say that it has one. Only reflection, where a program has it, knows better.
    """
    has_interface = any(shape.removesuffix("@>") in target for shape in VECTOR_INTERFACES)
    return "made T[]" in source and has_interface and not (reflects and way in BY_REFLECTION)


def check(folder: Path, seed: int, reflects: bool) -> None:
    text, names = generate(seed, reflects)
    assembly = assemble("assignability.cs", text)
    expected = answers_in(must(["dotnet", assembly]).stdout)
    assert sum(ways["IsAssignableFrom"] == "1" for ways in expected.values()) > 4 * len(names)
    pencil(folder, "build", assembly, "-o", "questions")
    actual = answers_in(output_of(folder / "questions"))
    assert actual.keys() == expected.keys()
    faults = []
    for (source, target), right in expected.items():
        ways = actual[source, target]
        wrong = [way for way in right if ways[way] != right[way]]
        if any(ways[way] == "1" or not lacks_code(names[source], names[target], way, reflects) for way in wrong):
            faults.append(f"{names[source]} to {names[target]}: {wrong} differ from .NET in {ways}")
    assert not faults, f"seed {seed}:\n" + shortened("\n".join(faults))


def test_without_reflection(folder: Path) -> None:
    for seed in range(int(os.environ.get("PENCIL_SEEDS", "1"))):
        check(folder, 2 * seed, reflects=False)


def test_with_reflection(folder: Path) -> None:
    for seed in range(int(os.environ.get("PENCIL_SEEDS", "1"))):
        check(folder, 2 * seed + 1, reflects=True)
