"""Statements in the shapes of real programs: tables, views of one buffer, generics and short-lived objects."""

from .expressions import RELATIONS
from .hazards import Hazards
from .model import FLOATS, INTEGER_BITS, Scope

# Each program has its own copy, so that the set of constructed types differs between them.
TYPES = """interface IStep<T> { T Step(T x); }
struct Sum<T> : IStep<T> where T : INumberBase<T> { public T Total; public T Step(T x) => Total += x; }
sealed class Delay<T> : IStep<T> { public T Last; public T Step(T x) { T old = Last; Last = x; return old; } }
class Picker { public virtual T Pick<T>(T a, T b) => a; }
sealed class Other : Picker { public override T Pick<T>(T a, T b) => b; }
static class Shared<T> { public static T Value; }
static T Twice<S, T>(S step, T x) where S : IStep<T> { step.Step(x); return step.Step(x); }
static T Through<S, T>(ref S step, T x) where S : IStep<T> => step.Step(x);
static IEnumerable<T> Repeat<T>(T x, int count) { try { while (count-- > 0) yield return x; } finally { Note(count); } }
interface IRule { int Apply(int x); }
class Plus : IRule { public int By = 3; public virtual int Apply(int x) => x + By++; }
sealed class Times : Plus { public override int Apply(int x) => x * By; }
sealed class Ratio : IRule { public int Apply(int x) => 1000 / (x % 5); }
struct Flip : IRule { public int Last; public int Apply(int x) => Last = ~x ^ Last; }
sealed class Both(IRule a, IRule b) : IRule { public int Apply(int x) => b.Apply(a.Apply(x)); }
sealed class Holder { public IRule Rule = new Plus(); public Func<int, int> Step = x => x + 7; public static IRule Last; }
sealed class Backwards : IComparer<int> { public int Compare(int a, int b) => b.CompareTo(a); }
static int Run(IRule rule, int x) { for (int i = 0; i < 3; i++) x = rule.Apply(x); return x; }
[StructLayout(LayoutKind.Explicit)] struct Union {
    [FieldOffset(0)] public long Whole; [FieldOffset(0)] public int Low; [FieldOffset(4)] public int High;
    [FieldOffset(3)] public short Odd; [FieldOffset(1)] public byte Byte;
}"""


class Idioms(Hazards):
    def some(self, steps: list[str], least: int, most: int) -> str:
        return " ".join(self.chance.choices(steps, k=self.chance.randint(least, most)))

    def near(self, counter: str) -> str:
        return counter + self.chance.choice(["", "", " - 1", " + 1"])

    def combined(self, name: str, a: str, b: str) -> str:
        operator = self.chance.choice("+-*" if name in FLOATS else "+-*^|")
        shapes = [f"{a} {operator} {b}", f"Math.Max({a}, {b}) + 1", f"{a} < {b} ? {a} : {b}"]
        return f"({name})({self.chance.choice(shapes)})"

    def table(self, scope: Scope) -> str:
        """Each cell is made from its neighbours, some of which an earlier round wrote."""
        name, size = self.scalar_type(), self.chance.choice(["5", "12", "(Seed & 15) + 3"])
        made, cell = self.chance.choice(
            [
                (f"new {name}[side, side]", "grid[{}, {}]"),
                (f"new {name}[side * side]", "grid[({}) * side + {}]"),
                (f"new {name}[side][]; for (int y = 0; y < side; y++) grid[y] = new {name}[side]", "grid[{}][{}]"),
                (f"new[] {{ new {name}[side], new {name}[side] }}", "grid[({}) & 1][{}]"),
            ]
        )
        target, a, b = (cell.format(self.near("y"), self.near("x")) for _ in range(3))
        across = self.chance.choice(["int x = 1; x < side - 1; x++", "int x = side - 2; x > 0; x--"])
        step = f"{target} = ({name})({self.combined(name, a, b)} + ({name})(x ^ y) + {self.value(scope, name, 0)});"
        everything = f"for (int y = 0; y < side; y++) for (int x = 0; x < side; x++) Note({cell.format('y', 'x')});"
        return f"{{ int side = {size}; var grid = {made}; for (int y = 1; y < side - 1; y++) for ({across}) {step} {everything} }}"

    def overlapping_views(self, scope: Scope) -> str:
        """Spans over one array, at a small distance or with another type. The loop may run off the end."""
        name, other = self.chance.choices(list(INTEGER_BITS), k=2)
        other = name if self.often(0.6) else other
        starts = [self.chance.choice(["0", "1", "3", "8", "40", "Seed & 15"]) for _ in range(2)]
        views = f"var into = whole.AsSpan({starts[0]}); var from = MemoryMarshal.Cast<{name}, {other}>(whole.AsSpan({starts[1]}));"
        end = self.chance.choice(["into.Length", "from.Length", "Math.Min(into.Length, from.Length)", "37"])
        read = f"({name})from[at]"
        steps = [
            f"into[at] = {self.combined(name, read, 'into[at]')};",
            f"into[at] = {self.combined(name, read, self.constant(name))};",
            f"kept = {self.combined(name, 'kept', read)};",
            f"if ({read} {self.chance.choice(RELATIONS)} kept) into[at] = kept;",
            f"into[0] += {read};",
            "from[at]++;",
        ]
        loop = f"for (; at < {end}; at++) {{ {self.some(steps, 1, 3)} }}"
        guarded = f"try {{ {loop} }} catch (IndexOutOfRangeException) {{ Note(at); }}" if self.often(0.5) else loop
        start = f"var whole = Filled<{name}>(90, Seed & 7); {name} kept = {self.value(scope, name, 0)}; int at = 0;"
        return f"{{ {start} {views} {guarded} Note(kept); foreach (var part in whole) Note(part); }}"

    def failed_check(self, scope: Scope) -> str:
        """A handler repeats what threw, so it must not trust what a passed check would have shown."""
        risks = [
            "got += cells[probe];",
            "got += 100 / probe;",
            "got += checked(probe + int.MaxValue - 2);",
            "got += checked((byte)probe);",
            "got += maybe.Count;",
            "got += ((Leaf)maybe).Area(probe);",
            "got += new int[probe].Length;",
            "if (probe > 0 && maybe is Leaf) got++;",
            "cells[0] = ++got;",
            "probe--;",
        ]
        chosen = self.chance.sample(risks, 3)
        again = f"try {{ {self.some(chosen, 1, 3)} }} catch (Exception) {{ got += 1000; }}"
        handlers = [
            f"catch (Exception) {{ {again} }}",
            f"catch (Exception) when (got++ > cells[0]) {{ {again} }} catch (Exception) {{ }}",
            f"catch (Exception) {{ }} finally {{ {again} }}",
            f"catch (Exception) {{ }} {again}",
        ]
        maybe = "(Seed & 3) == 0 ? null : (Seed & 4) == 0 ? new Leaf() : new Twig()"
        start = f"int probe = {self.varying(scope, 'int', 0)} % 7, got = 0; var cells = new int[Seed & 3 | 1]; Node maybe = {maybe};"
        return f"{{ {start} try {{ {self.some(chosen, 2, 4)} }} {self.chance.choice(handlers)} Note(got + probe + cells[0]); }}"

    def odd_loop(self, scope: Scope) -> str:
        """A counter of any width, which may wrap or change in the body, in a loop that may have two ways in."""
        name = self.chance.choice(list(INTEGER_BITS))
        first = self.chance.choice([f"{name}.MaxValue - 3", f"{name}.MinValue + 2", "0", "9", "Seed & 7"])
        step = self.chance.choice(["place++", "place--", f"place += ({name})3", f"place *= ({name})2", "place >>= 1"])
        test = f"place {self.chance.choice(RELATIONS)} {self.value(scope, name, 0)} && fuel-- > 0"
        steps = [
            "if (place >= 0 && place < 12) row[(int)place] += fuel;",
            "if (place < 12) Note(row[place]);",
            "Note(place / 4 + place % 3);",
            "if (fuel % 5 == 0) place++;",
        ]
        body = self.some(steps, 1, 2)
        loop = self.chance.choice(
            [
                f"while ({test}) {{ {body} {step}; }}",
                f"do {{ {step}; {body} }} while ({test});",
                f"if ((Seed & 1) == 0) goto middle; top: {body} middle: {step}; if ({test}) goto top;",
            ]
        )
        return f"{{ var row = new int[12]; int fuel = 20; var place = ({name})({first}); {loop} Note(place); Note(row[2] + row[9]); }}"

    def generic_steps(self, scope: Scope) -> str:
        """A struct changes in place, in a copy or in a box, by how it is passed."""
        name = self.scalar_type()
        x = self.value(scope, name, 0)
        steps = [
            f"Note(Twice(sum, {x}));",
            f"Note(Through(ref sum, {x}));",
            f"Note(Twice(boxed, {x}));",
            "boxed = sum;",
            f"if ((Seed & 2) == 0) boxed = new Delay<{name}>();",
            f"{{ if (boxed is Sum<{name}> inside) sum = inside; }}",
            f"{{ Func<{name}, {name}> bound = sum.Step; bound({x}); Note(bound({x})); }}",
            "Note(((Seed & 1) == 0 ? new Picker() : new Other()).Pick((sum, 1), (default, 2)).Item1.Total);",
            f"(Shared<Sum<{name}>>.Value, sum) = (sum, Shared<Sum<{name}>>.Value);",
            f"perhaps = perhaps > {x} ? null : sum.Total;",
            f"perhaps = (object)perhaps as {name}? ?? {x};",
            f"foreach (var item in Repeat({x}, Seed & 3)) if (sum.Step(item) > 9) break;",
            f"{{ var list = new List<Sum<{name}>> {{ sum, sum }}; CollectionsMarshal.AsSpan(list)[1].Step({x}); sum = list[Seed & 1]; }}",
        ]
        start = f"var sum = new Sum<{name}>(); IStep<{name}> boxed = sum; {name}? perhaps = null;"
        return f"{{ {start} {self.some(steps, 3, 7)} Note(sum.Total); Note(boxed.Step(default)); Note(perhaps ?? default); }}"

    def short_lived(self, scope: Scope) -> str:
        """Objects that a loop makes, of which one may outlive its round."""
        steps = [
            "young.Count += bump;",
            "young.Count += elder.Count;",
            "pair[round & 1] += young.Next(round);",
            "elder.Count += pair[0] - pair[1];",
            f"if (round == {self.chance.randrange(3)}) elder = young;",
            "{ ref int inner = ref round > 0 ? ref young.Count : ref pair[1]; inner += 5; }",
            f"bits.{self.chance.choice(['Whole', 'Low', 'High', 'Odd', 'Byte'])}--;",
            f"bits.{self.chance.choice(['Whole', 'Low', 'High'])} += young.Count + bits.Odd;",
            "Unsafe.As<Union, int>(ref bits) ^= pair[0];",
        ]
        pair = self.chance.choice(
            ["var pair = new int[2];", "Span<int> pair = stackalloc int[2];", "Span<int> pair = [1, 2];"]
        )
        body = f"var young = new Leaf(); {pair} {self.some(steps, 3, 7)} Note(young.Count + pair[0] + pair[1]);"
        loop = f"for (int round = 0; round < {self.chance.choice(['3', '(Seed & 3) + 1'])}; round++) {{ {body} }}"
        rounds = f"Node elder = new Twig(); Union bits = default; {loop} Note(elder.Count); Note(bits.Whole);"
        # In a function of its own, because a handler may have no stackalloc.
        return f"{{ static void Rounds(int bump) {{ {rounds} }} Rounds({self.value(scope, 'int', 0)}); }}"

    def many_targets(self, scope: Scope) -> str:
        """Objects reach a call through fields, arrays and arguments, and also by ways that hide them."""
        rules = ["new Plus()", "new Times()", "new Ratio()", "new Flip()", "new Both(holder.Rule, new Times())"]
        rule, other = self.chance.choices([*rules, "rules[round & 1]", "Holder.Last ?? holder.Rule"], k=2)
        steps = [
            "total += holder.Rule.Apply(total);",
            "total ^= holder.Step(total);",
            "total += rules[total & 1].Apply(round);",
            f"total += Run({rule}, total);",
            f"holder.Rule = {rule};",
            f"rules[round & 1] = Holder.Last = {other};",
            f"{{ ref IRule hidden = ref holder.Rule; Same(new[] {{ 1 }})[0]++; Interlocked.Exchange(ref hidden, {other}); }}",
            f"Unsafe.As<IRule, object>(ref rules[0]) = {rule};",
            f"holder.Step = ((IRule)({rule})).Apply;",
            "holder.Step += x => x - round;",
            "if (round == 2) holder.Step = Math.Abs;",
        ]
        start = f"var holder = new Holder(); IRule[] rules = [new Plus(), new Plus()]; int total = {self.value(scope, 'int', 0)};"
        return f"{{ {start} for (int round = 0; round < (Seed & 3) + 2; round++) {{ {self.some(steps, 3, 6)} }} Note(total); }}"

    def library_loops(self, scope: Scope) -> str:
        """The class library's loops and comparers, from a loop, which makes them hot."""
        comparer = self.chance.choice(["null", "new Backwards()", "Comparer<int>.Create((a, b) => a % 4 - b % 4)"])
        steps = [
            "Note(items.IndexOf(key));",
            "items.Insert(items.Count / 2, key);",
            "Note(items.RemoveAll(item => item == key));",
            f"foreach (int item in new SortedSet<int>(items, {comparer})) Note(item);",
            f"Note(items.OrderBy(item => item, {comparer}).FirstOrDefault());",
            "Note(items.Where(item => item > key).Select(item => item * 3L).Sum());",
            "Note(((IList<int>)((Seed & 1) == 0 ? items : items.ToArray()))[key]);",
            "Note(new HashSet<Guid>(items.Select(item => new Guid(item, 1, 2, new byte[8]))).Remove(new Guid(key, 1, 2, new byte[8])) ? 1 : 0);",
            "Note(items.ToArray().AsMemory(key & 3).Span.LastIndexOf(3));",
            "items.Reverse();",
        ]
        key = f"int key = ({self.value(scope, 'int', 0)} + round) % 11;"
        loop = f"for (int round = 0; round < 3; round++) {{ {key} {self.some(steps, 2, 4)} }}"
        return f"{{ var items = new List<int>(Filled<int>(14, Seed & 7)); {loop} foreach (int item in items) Note(item); }}"

    def idiom(self, scope: Scope) -> str:
        kinds = [self.table, self.overlapping_views, self.failed_check, self.odd_loop]
        self.cost += 50 * scope.repeats
        return self.chance.choice(
            [*kinds, self.generic_steps, self.short_lived, self.many_targets, self.library_loops]
        )(scope)
