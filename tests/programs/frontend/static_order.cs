// Module initialisers, precise and lazy static constructors, thread statics, and a constructor that fails.
using System.Runtime.CompilerServices;

Console.WriteLine("main");
var value = default(Precise);
Console.WriteLine("default made");
value.Touch();
Console.WriteLine(Generic<int>.Name + Generic<string>.Name + Generic<int>.Name);
RuntimeHelpers.RunClassConstructor(typeof(Forced).TypeHandle);
PerThread<string>.Text = "mine";
PerThread<long>.Count += 3;
GC.Collect();
Console.WriteLine($"{PerThread<string>.Text} {PerThread<long>.Count} {PerThread<string>.Count}");
for (int i = 0; i < 2; i++)
{
    try { Fails.Run(); }
    catch (TypeInitializationException e) { Console.WriteLine($"{e.Message} {e.InnerException!.Message}"); }
}

static class Module { [ModuleInitializer] internal static void Start() => Console.WriteLine("module"); }
struct Precise { static Precise() => Console.WriteLine("precise"); public void Touch() => Console.WriteLine("touched"); }
class Generic<T> { public static readonly string Name; static Generic() { Console.WriteLine("generic"); Name = typeof(T).Name; } }
class Forced { static Forced() => Console.WriteLine("forced"); }
static class PerThread<T> { [ThreadStatic] public static T? Text; [ThreadStatic] public static int Count; }
static class Fails { static Fails() => throw new FormatException("once"); public static void Run() { } }
