// The methods that on-demand-test.c compiles and runs. None allocates or throws, since that test has no runtime.
using System;
using System.Numerics;

public static class Samples
{
    public static long GreatestCommonDivisor(long a, long b)
    {
        while (b != 0) (a, b) = (b, a % b);
        return a;
    }

    public static long UseTheLibrary(long a, long b) => Math.Max(a, b) + BitOperations.PopCount((ulong)a);

    public static long UseGenerics(long a, long b) => new Pair<long>(a, b).Swapped().Difference;

    public static long NeverAskedFor(long a, long b) => a + b;
}

readonly struct Pair<T>(T first, T second) where T : INumber<T>
{
    public T Difference => first - second;

    public Pair<T> Swapped() => new(second, first);
}
