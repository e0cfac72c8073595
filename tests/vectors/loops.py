"""Seeded C# programs of the small loops that the vectoriser takes or must refuse. Each prints a hash for each loop."""

from random import Random

TYPES = ["byte", "sbyte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"]
FLOATS = ["float", "double"]

FRAME = """
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    delegate double Loop<A, B>(A[] a, A[] b, B[] c, Span<A> s, Span<B> t, ref A r, int n, int k);

    static T[] Fill<T>(Random random) where T : INumber<T>
    {
        var items = new T[150];
        for (int i = 0; i < items.Length; i++)
            items[i] = typeof(T) == typeof(float) || typeof(T) == typeof(double)
                ? T.CreateTruncating(random.Next(60) == 0 ? double.NaN : random.Next(-400, 400) / 7.0)
                : T.CreateTruncating(random.NextInt64() << 1 >> random.Next(2) * random.Next(64));
        return items;
    }

    static ulong Mix(ulong hash, double value) =>
        (hash ^ hash >> 29 ^ BitConverter.DoubleToUInt64Bits(double.IsNaN(value) ? 0.5 : value)) * 0x9e3779b97f4a7c15;

    static ulong Mix<T>(ulong hash, T[] items) where T : INumber<T>
    {
        foreach (T item in items)
            hash = Mix(Mix(hash, double.CreateTruncating(item)), byte.CreateTruncating(item));
        return hash;
    }

    static void Run<A, B>(int number, Loop<A, B> loop) where A : unmanaged, INumber<A> where B : unmanaged, INumber<B>
    {
        Random random = new(number);
        ulong hash = 0;
        for (int round = 0; round < 40; round++)
        {
            A[] a = Fill<A>(random), b = round % 3 == 0 ? a : round == 7 ? null : Fill<A>(random)[..(150 - round)];
            B[] c = Fill<B>(random);
            bool shares = round % 4 == 1 && !IsFloat<A>() && !IsFloat<B>();
            Span<B> t = shares ? MemoryMarshal.Cast<A, B>(a.AsSpan(random.Next(9))) : c.AsSpan(random.Next(9));
            try { hash = Mix(hash, loop(a, b, c, a.AsSpan(random.Next(35)), t, ref a[random.Next(150)], random.Next(140), random.Next(-2, 36))); }
            catch (SystemException error) { hash = Mix(hash, error.HResult); }
            hash = Mix(Mix(Mix(hash, a), b ?? []), c);
        }
        Console.WriteLine($"{number} {hash:x}");
    }

    static bool IsFloat<T>() => typeof(T) == typeof(float) || typeof(T) == typeof(double);
"""


class LoopWriter:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.first = self.random.choice(TYPES)
        self.second = self.random.choice([self.first, self.random.choice(TYPES)])

    def place(self, is_stored: bool) -> tuple[str, str]:
        name = self.random.choice("aabcst")
        indexes = ["i"] * 8 + ["i + 1", "i + k"] + ([] if is_stored else ["i * 2", "i * k", "k", "n - i"])
        return f"{name}[{self.random.choice(indexes)}]", self.second if name in "ct" else self.first

    def leaf(self, wanted: str) -> str:
        value = self.place(False)[0] if self.random.random() < 0.7 else self.random.choice(["i", "k", "r", "3", "100"])
        return f"({wanted})({value})"

    def condition(self, kind: str) -> str:
        return f"{self.value(kind, 1)} {self.random.choice(['<', '<=', '>', '>=', '==', '!='])} {self.leaf(kind)}"

    def value(self, wanted: str, depth: int) -> str:
        random = self.random
        if depth == 0 or random.random() < 0.15:
            return self.leaf(wanted)
        a, b = self.value(wanted, depth - 1), self.value(wanted, random.randrange(depth))
        other = random.choice([wanted, self.first, random.choice(TYPES)])
        forms = [f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"Math.Min({a}, {b})", f"Math.Max({a}, {b})"]
        forms += [f"{self.condition(other)} ? {a} : {b}", self.value(other, depth - 1)]
        if wanted in FLOATS:
            forms += [f"{a} / {b}", f"-{a}", f"Math.Abs({a})", f"Math.Sqrt({a})", f"Math.Floor({a})"]
        else:
            count = random.choice(["1", "3", "7", "9", "31", "33", "k", "i"])
            divisor = random.choice([2, 3, 7, 8, 10, 127])
            forms += [f"{a} & {b}", f"{a} | {b}", f"{a} ^ {b}", f"~{a}", f"{a} / {divisor}", f"{a} % {divisor}"]
            forms += [f"{a} << {count}", f"{a} >> {count}", f"{a} >>> {count}", f"({a} + {b}) >> 1"]
        return f"({wanted})({random.choice(forms)})"

    def statement(self, total: str) -> str:
        random = self.random
        if random.random() < 0.15:
            otherwise = f" else {{ {self.statement(total)} }}" if random.random() < 0.4 else ""
            return f"if ({self.condition(self.first)}) {{ {self.statement(total)} }}{otherwise}"
        if random.random() < 0.6:
            place, kind = self.place(True)
            return f"{place} = {self.value(kind, random.randrange(3))};"
        value = self.value(total, random.randrange(3))
        forms = [f"x + {value}"] * 3 + [
            f"x - {value}",
            f"x * 3 + {value}",
            f"Math.Min(x, {value})",
            f"Math.Max({value}, x)",
        ]
        forms += [] if total in FLOATS else [f"x {operator} {value}" for operator in "&|^"]
        return f"x = {random.choice(forms)};"

    def method(self, number: int) -> str:
        random = self.random
        total = random.choice(TYPES[4:])
        start = random.choice(["0", "0", "0", "k"])
        test = random.choice(["i < n", "i < n", "i <= n", "i != n + 40", "i < s.Length", "i < a.Length - 40"])
        body = " ".join(self.statement(total) for _ in range(random.choice([1, 1, 2, 3])))
        first, second = self.first, self.second
        result = "x" if total in FLOATS else "(double)(x % 1000003)"
        return f"""
    static double Loop{number}({first}[] a, {first}[] b, {second}[] c, Span<{first}> s, Span<{second}> t, ref {first} r, int n, int k)
    {{
        {total} x = ({total})k;
        int i = {start};
        unchecked {{ for (; {test}; i++) {{ {body} }} }}
        return {result} + i;
    }}
"""


def generate(seeds: range) -> str:
    writers = {seed: LoopWriter(seed) for seed in seeds}
    calls = "".join(f"Run<{writer.first}, {writer.second}>({seed}, Loop{seed});\n" for seed, writer in writers.items())
    methods = "".join(writer.method(seed) for seed, writer in writers.items())
    return f"{FRAME}{methods}    static void Main()\n    {{\n{calls}    }}\n}}\n"
