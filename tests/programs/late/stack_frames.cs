// Each frame has its own method, be it early, inlined, late, dynamic or hidden, and reflection knows its callers.
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

public static class Log
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Caller(int skipped = 1) => Describe(new StackFrame(skipped).GetMethod());

    public static string Describe(MethodBase? method) => $"{method?.DeclaringType} | {method}";

    public static string Frames(StackTrace trace, int count) =>
        string.Join(" < ", trace.GetFrames().Take(count).Select(frame => frame.GetMethod()!.Name));

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Calling() => Assembly.GetCallingAssembly().GetName().Name!;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string CallingFor(int item) => Assembly.GetCallingAssembly().GetName().Name!;
}

static class Twins
{
    // Their code is equal, and a trace shows them alike.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Apart(List<int>? items) => Log.Caller() + "";

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Apart(List<string>? items) => Log.Caller() + "";

    public static string Inlined(List<int>? items) => Log.Caller() + "";
    public static string Inlined(List<string>? items) => Log.Caller() + "";

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static string Eager() => Log.Frames(new StackTrace(), 3);

    [StackTraceHidden, MethodImpl(MethodImplOptions.NoInlining)]
    public static string Hidden() => Eager() + "";

    [StackTraceHidden]
    public static void Refuse() => throw new InvalidOperationException();

    public static void Pass() => Refuse();
    public static void Again(Exception exception) => ExceptionDispatchInfo.Throw(exception);
}

class Box<T>
{
    string Inner<U>() => Log.Caller() + " / " + Log.Caller(2);
    public override string ToString() => Inner<T[]>() + " / " + Log.Describe(MethodBase.GetCurrentMethod());
}

static class Program
{
    static Exception Caught(Action action)
    {
        try
        {
            action();
        }
        catch (Exception exception)
        {
            return exception;
        }
        return null!;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Exception FromDynamicMethod()
    {
        var method = new DynamicMethod("Made", null, [typeof(int)]);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldc_I4_1);
        code.Emit(OpCodes.Call, typeof(Log).GetMethod("Caller")!);
        code.Emit(OpCodes.Call, typeof(Log).GetMethod("Calling")!);
        code.Emit(OpCodes.Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)])!);
        code.Emit(OpCodes.Newobj, typeof(Exception).GetConstructor([typeof(string)])!);
        code.Emit(OpCodes.Throw);
        return Caught(() => method.CreateDelegate<Action<int>>()(1));
    }

    static void Main()
    {
        Console.WriteLine(Twins.Apart((List<int>?)null));
        Console.WriteLine(Twins.Apart((List<string>?)null));
        Console.WriteLine(Twins.Inlined((List<int>?)null));
        Console.WriteLine(Twins.Inlined((List<string>?)null));
        Console.WriteLine(Twins.Hidden());
        Console.WriteLine(Activator.CreateInstance(typeof(Box<>).MakeGenericType(Type.GetType("System.Guid")!)));

        Exception refusal = Caught(Twins.Pass);
        Console.WriteLine(Log.Describe(refusal.TargetSite));
        Console.WriteLine(Log.Frames(new StackTrace(refusal, 1), 9));
        Console.WriteLine(new StackTrace(Caught(() => Twins.Again(refusal))).ToString().Contains("Refuse"));
        Console.WriteLine(string.Join("\n", new StackTrace(refusal).ToString().Split('\n').Take(4)));
        Console.WriteLine(Log.Describe(Caught(() => new Stack<int>().Pop()).TargetSite));
        Console.WriteLine($"{new StackTrace().FrameCount} {new StackTrace(1).FrameCount} " +
            $"{new StackFrame(5).GetMethod()}");

        Exception made = FromDynamicMethod();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{made.Message} / {made.TargetSite!.Name} /{made.StackTrace!.Split('\n')[0]}");

        string own = typeof(Program).Assembly.GetName().Name!;
        Console.WriteLine(Log.Calling() == own);
        Console.WriteLine(new[] { 1 }.Select(Log.CallingFor).First());
        Console.WriteLine((string)typeof(Log).GetMethod("Calling")!.Invoke(null, null)! == own);
        Console.WriteLine(new Lazy<Assembly>(Assembly.GetExecutingAssembly).Value.GetName().Name);
        Console.WriteLine($"{Type.GetType("Twins")} [{new[] { "Twins" }.Select(Type.GetType).First()}]");
    }
}
