// The exceptions that the runtime itself throws.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Sample;

class Outer
{
    public class Inner;

    public class Broken<T>
    {
        public static int Value = 1;

        static Broken() => throw new FormatException();
    }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Opaque<T>(T value) => value;

    static Exception Show(Func<object> action)
    {
        try
        {
            Console.WriteLine(action());
            return null;
        }
        catch (Exception e)
        {
            Console.WriteLine(e.GetType().Name + ": " + e.Message);
            return e;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend()
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        return Descend() + 1;
    }

    static void Main()
    {
        Show(() => (string)Opaque<object>(new Outer.Inner()));
        Show(() => (Outer.Inner[,])Opaque<object>(new List<Outer.Inner>()));
        Show(() => (IDisposable)Opaque<object>(new int[0][]));
        Show(() => (int)Opaque<object>("text"));
        Show(() => (int?)Opaque<object>(1L));
        Show(() => Opaque<object[]>(new string[1])[0] = 1);
        Show(() => Opaque<string>(null).Length);
        Show(() => Opaque(new int[1])[1]);
        Show(() => 1 / Opaque(0));
        Show(() => new long[Opaque(-1)]);
        Show(() => new long[Opaque(int.MaxValue)]);
        Show(() => new string('a', Opaque(int.MaxValue)));
        Show(() => Descend());
        Console.WriteLine(Show(() => Outer.Broken<int>.Value).InnerException == Show(() => Outer.Broken<int>.Value).InnerException);
    }
}
