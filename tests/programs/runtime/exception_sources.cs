// Source names the assembly of the method that threw, even if that is hidden from traces or inlined.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Opaque<T>(T value) => value;

    [StackTraceHidden]
    static void Hidden() => throw new Exception();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Inlined(int value) => _ = value > 0 ? throw new Exception() : 0;

    static async Task Later()
    {
        await Task.Yield();
        throw new Exception();
    }

    static void Show(Action action, [CallerArgumentExpression(nameof(action))] string text = "")
    {
        try { action(); }
        catch (Exception e) { Console.WriteLine($"{e.Source}: {text[6..]}"); }
    }

    static void Main()
    {
        Console.WriteLine(new Exception().Source is null);
        Show(() => throw new Exception { Source = "given" });
        Show(() => System.Own.Throw());
        Show(() => Hidden());
        Show(() => Inlined(Opaque(1)));
        Show(() => new List<int> { 1 }.ForEach(Inlined));
        Show(() => Later().GetAwaiter().GetResult());

        Show(() => Opaque(new int[0]).First());
        Show(() => new Stack<int>().Pop());
        Show(() => new Uri("::"));
        Show(() => Opaque(new List<int>()[0]));
        Show(() => Array.Copy(new int[1], new int[1], Opaque(2)));
        Show(() => ExceptionDispatchInfo.Throw(new Exception()));
        Show(() => Console.OpenStandardOutput().Seek(0, SeekOrigin.Begin));

        Show(() => Opaque(Opaque<int[]>(null).Length));
        Show(() => Opaque(Opaque(new int[1])[1]));
        Show(() => Opaque(1 / Opaque(0)));
        Show(() => Opaque(checked(int.MaxValue + Opaque(1))));
        Show(() => Opaque(new int[Opaque(-1)]));
        Show(() => Opaque((string)Opaque<object>(1)));
        Show(() => Opaque((int)Opaque<object>("")));
        Show(() => Opaque<object[]>(new string[1])[0] = 1);
        Show(() => throw new InvalidCastException());
    }
}

namespace System
{
    static class Own
    {
        public static void Throw() => throw new Exception();
    }
}
