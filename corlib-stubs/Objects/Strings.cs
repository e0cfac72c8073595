// Allocating and interning strings. The pool of interned strings starts with the program's literals.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Pencil;

[Alias("System.String")]
static class StringAlias
{
    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static string FastAllocateString(nint length) => Intrinsics.NewString(length);

    [Replace]
    public static string Intern(string str) => InternPool.Find(str, adds: true)!;

    [Replace]
    public static string? IsInterned(string str) => InternPool.Find(str, adds: false);
}

static unsafe class InternPool
{
    static readonly HashSet<string> pool = Literals();

    static HashSet<string> Literals()
    {
        HashSet<string> literals = [""];
        for (nint* literal = Late.IsOpen ? null : Intrinsics.Literals(); literal != null && *literal != 0; literal++)
            literals.Add(Unsafe.As<string>(Objects.At(*literal)));
        return literals;
    }

    public static string? Find(string str, bool adds)
    {
        ArgumentNullException.ThrowIfNull(str);
        lock (pool)
        {
            if (pool.TryGetValue(str, out string? known))
                return known;
            known = Late.IsOpen ? FindLiteral(str, adds ? 1 : 0) : adds ? str : null;
            if (known is not null)
                pool.Add(known);
            return known;
        }
    }

    [Import("pencil_late_intern")]
    static extern string? FindLiteral(string text, int adds);
}
