// DynamicMethod and DynamicILInfo: each kind of token and clause, delegates, sloppy CIL, traces, lifetimes and threads.
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

Tokens();
Cycles();
Clauses();
Delegates();
RawBodies();
SloppyCode();
Lifetimes();
Threads();

static DynamicMethod Make(string name, Type? result, Type[] parameters, Action<ILGenerator>? write)
{
    var method = new DynamicMethod(name, result, parameters, typeof(Host), skipVisibility: true);
    if (write is null)
        return method;
    write(method.GetILGenerator());
    method.GetILGenerator().Emit(Ret);
    return method;
}

static Func<T> Getter<T>(Action<ILGenerator> write) => Make("Get", typeof(T), [], write).CreateDelegate<Func<T>>();

static MethodInfo Hosted(string name) => typeof(Host).GetMethod(name)!;

static void Show(string label, Func<object?> work)
{
    try { Console.WriteLine($"{label}: {work()}"); }
    catch (Exception error) { Console.WriteLine($"{label}: {error.GetType().Name} {error.InnerException?.Message}"); }
}

static void Tokens()
{
    Func<string> Literal(string text) => Getter<string>(il => il.Emit(Ldstr, text));
    Func<string> first = Literal(new string('q', 4)), second = Literal(new string('q', 4));
    Show("known literal", () => ReferenceEquals(Literal(new string('a', 3))(), "aaa"));
    Show("new literal", () => ReferenceEquals(first(), second()) + first());
    Show("type", () => Type.GetTypeFromHandle(Getter<RuntimeTypeHandle>(il => il.Emit(Ldtoken, typeof(List<>)))()));
    MethodInfo swap = Hosted("Swap").MakeGenericMethod(typeof(Guid), typeof(Wide));
    foreach (MethodInfo method in new[] { swap, Hosted("Swap") })
    {
        Func<RuntimeMethodHandle> handle = Getter<RuntimeMethodHandle>(il => il.Emit(Ldtoken, method));
        Show("method", () => MethodBase.GetMethodFromHandle(handle()));
    }
    FieldInfo field = typeof(Wide).GetField("B")!;
    Show("field", () => FieldInfo.GetFieldFromHandle(Getter<RuntimeFieldHandle>(il => il.Emit(Ldtoken, field))()));
    Show("instance", () => Getter<(Wide, Guid)>(il =>
    {
        il.Emit(Ldloc, il.DeclareLocal(typeof(Guid)));
        il.Emit(Ldloc, il.DeclareLocal(typeof(Wide)));
        il.Emit(Call, swap);
    })());
    Show("generic static", () => Getter<int>(il => il.Emit(Ldsfld, typeof(Sized<Wide>).GetField("Size")!))());
    Show("matrix", () => Getter<short>(il =>
    {
        il.Emit(Ldc_I4_2);
        il.Emit(Ldc_I4_3);
        il.Emit(Newobj, typeof(short[,]).GetConstructor([typeof(int), typeof(int)])!);
        il.Emit(Stloc, il.DeclareLocal(typeof(short[,]), pinned: true));
        foreach (string name in new[] { "Set", "Get" })
        {
            il.Emit(Ldloc_0);
            il.Emit(Ldc_I4_1);
            il.Emit(Ldc_I4_2);
            if (name == "Set")
                il.Emit(Ldc_I4, 70000);
            il.EmitCall(Call, typeof(short[,]).GetMethod(name)!, null);
        }
    })());
    Show("calli", () => Getter<Wide>(il =>
    {
        il.Emit(Ldc_I4_5);
        il.Emit(Ldftn, Hosted("Widen"));
        il.EmitCalli(Calli, CallingConventions.Standard, typeof(Wide), [typeof(int)], null);
    })());
    Show("native calli", () => Getter<int>(il =>
    {
        il.Emit(Ldc_I4, -8);
        il.Emit(Ldc_I8, (long)Hosted("Negate").MethodHandle.GetFunctionPointer());
        il.Emit(Conv_I);
        il.EmitCalli(Calli, CallingConvention.Cdecl, typeof(int), [typeof(int)]);
    })());
    Show("varargs", () => Getter<int>(il => il.EmitCall(Call, Hosted("Varargs"), []))());
    Show("current", () => Getter<MethodBase>(il => il.Emit(Call, typeof(MethodBase).GetMethod("GetCurrentMethod")!))());
}

static void Cycles()
{
    DynamicMethod even = Make("Even", typeof(bool), [typeof(int)], null);
    DynamicMethod odd = Make("Odd", typeof(bool), [typeof(int)], null);
    void Write(DynamicMethod method, DynamicMethod other)
    {
        ILGenerator il = method.GetILGenerator();
        Label more = il.DefineLabel();
        il.Emit(Ldarg_0);
        il.Emit(Brtrue, more);
        il.Emit(method == even ? Ldc_I4_1 : Ldc_I4_0);
        il.Emit(Ret);
        il.MarkLabel(more);
        il.Emit(Ldarg_0);
        il.Emit(Ldc_I4_1);
        il.Emit(Sub);
        il.Emit(Tailcall);
        il.Emit(Call, other);
        il.Emit(Ret);
    }
    Write(even, odd);
    var isEven = even.CreateDelegate<Func<int, bool>>();
    Show("unfinished callee", () => isEven(1));
    Write(odd, even);
    Show("cycle", () => (isEven(10_000_000), isEven(7)));

    var sum = new DynamicMethod("Sum", typeof(long), [typeof(int)], restrictedSkipVisibility: true);
    ILGenerator il = sum.GetILGenerator();
    Label done = il.DefineLabel();
    il.Emit(Ldarg_0);
    il.Emit(Conv_I8);
    il.Emit(Ldarg_0);
    il.Emit(Brfalse, done);
    il.Emit(Ldarg_0);
    il.Emit(Ldc_I4_1);
    il.Emit(Sub);
    il.Emit(Call, sum);
    il.Emit(Add);
    il.MarkLabel(done);
    il.Emit(Ret);
    Show("recursion", () => sum.CreateDelegate<Func<int, long>>()(100));
    Show("anonymous", () => sum.Module.Assembly.GetName().Name);

    var early = new DynamicMethod("Early", null, [], restrictedSkipVisibility: true);
    early.GetILGenerator().Emit(Pop);
    Show("invalid when bound", () => early.CreateDelegate<Action>());
    Func<int> late = Getter<int>(il => il.Emit(Add));
    Show("invalid when called", () => late());
    Show("and again", () => late());
}

static void Clauses()
{
    foreach (int kept in new[] { 1, 2 })
    {
        var guarded = Make("Guarded", typeof(int), [typeof(int), typeof(Wide).MakeByRefType()], il =>
        {
            il.DeclareLocal(typeof(int));
            il.BeginExceptionBlock();
            il.BeginExceptionBlock();
            il.Emit(Ldarg_0);
            il.Emit(Call, Hosted("Fail"));
            il.BeginFaultBlock();
            il.EmitWriteLine("fault");
            il.EndExceptionBlock();
            il.BeginExceptFilterBlock();
            il.Emit(Pop);
            il.EmitWriteLine("filter");
            il.Emit(Ldc_I4, kept * 100);
            il.Emit(Stloc_0);
            il.Emit(Ldarg_0);
            il.Emit(Ldc_I4, kept);
            il.Emit(Ceq);
            il.BeginCatchBlock(null);
            il.Emit(Pop);
            il.BeginCatchBlock(typeof(ArgumentException));
            il.Emit(Rethrow);
            il.BeginFinallyBlock();
            il.Emit(Ldarg_1);
            il.Emit(Ldloc_0);
            il.Emit(Call, Hosted("Widen"));
            il.Emit(Stobj, typeof(Wide));
            il.EndExceptionBlock();
            il.Emit(Ldloc_0);
        });
        guarded.DefineParameter(1, ParameterAttributes.None, "code");
        object?[] arguments = [1, null];
        try { Console.WriteLine($"{guarded.Invoke(null, arguments)} {arguments[1]}"); }
        catch (TargetInvocationException error) { Console.WriteLine(Frame(error.InnerException!, "Guarded")); }
    }
}

static string Frame(Exception error, string name) => error.StackTrace!.Split('\n').First(line => line.Contains(name));

static void Delegates()
{
    DynamicMethod join = Make("Join", typeof(string), [typeof(string), typeof(object)], il =>
    {
        il.Emit(Ldarg_0);
        il.Emit(Ldarg_1);
        il.Emit(Call, typeof(string).GetMethod("Concat", [typeof(object), typeof(object)])!);
    });
    var open = join.CreateDelegate<Func<string, string, object>>();
    var closed = join.CreateDelegate<Func<object, string>>("closed ");
    Show("open", () => (open("a", "b"), open.Target, open.Method == join, open.DynamicInvoke("c", "d")));
    Show("closed", () => (closed(1), closed.Target, closed.Method, join.CreateDelegate<Func<object, string>>(null)(2)));
    Show("equal", () => (open == join.CreateDelegate<Func<string, string, object>>(),
        closed == join.CreateDelegate<Func<object, string>>("closed ")));
    Show("combined", () => (closed + join.CreateDelegate<Func<object, string>>("last "))(3));
    Show("wrong target", () => join.CreateDelegate<Func<object, string>>(5));
    Show("wrong signature", () => join.CreateDelegate<Func<string, int, string>>());
    Show("no delegate", () => join.CreateDelegate(typeof(string)));
    Show("invoker", () => MethodInvoker.Create(join).Invoke(null, "e", 6));
    Show("no body", () => Make("Empty", null, [], null).Invoke(null, []));
    DynamicMethod echo = Make("Echo", typeof(Wide), [typeof(Wide)], il => il.Emit(Ldarg_0));
    Show("struct", () => echo.CreateDelegate<Func<Wide, Wide>>()(Host.Widen(2)));
}

static void RawBodies()
{
    DynamicMethod raw = Make("Raw", typeof(string), [], null);
    DynamicILInfo info = raw.GetDynamicILInfo();
    byte[] Token(int token) => BitConverter.GetBytes(token);
    SignatureHelper locals = SignatureHelper.GetLocalVarSigHelper();
    locals.AddArgument(typeof(string));
    info.SetLocalSignature(locals.GetSignature());
    info.SetCode([0x17, 0x28, .. Token(info.GetTokenFor(Hosted("Fail").MethodHandle)), 0xde, 9,
        0x26, 0x72, .. Token(info.GetTokenFor("handled")), 0x0a, 0xde, 0, 0x06, 0x2a], 1);
    info.SetExceptions([1, 16, 0, 0, 0, 0, 0, 0, 8, 8, 0, 9, .. Token(info.GetTokenFor(typeof(Exception).TypeHandle))]);
    Show("raw", () => raw.Invoke(null, null));
}

// A step is an opcode and then its operand, a type for a new local, or a mark.
static void Sloppy<T>(string name, params object[] steps) => Show(name, () => Getter<T>(il =>
{
    Label label = il.DefineLabel();
    for (int i = 0; i < steps.Length; i++)
    {
        switch (steps[i])
        {
            case Type local: il.DeclareLocal(local); break;
            case "label": il.MarkLabel(label); break;
            case "try": il.BeginExceptionBlock(); break;
            case "finally": il.BeginFinallyBlock(); il.EndExceptionBlock(); break;
            case OpCode { OperandType: OperandType.InlineBrTarget } op: il.Emit(op, label); break;
            case OpCode { OperandType: OperandType.InlineMethod } op: il.Emit(op, Hosted((string)steps[++i])); break;
            case OpCode { OperandType: OperandType.InlineField } op: il.Emit(op, (FieldInfo)steps[++i]); break;
            case OpCode op: il.Emit(op); break;
        }
    }
})());

static void SloppyCode()
{
    Sloppy<long>("int for long", Ldc_I4_M1);
    Sloppy<Wide>("long for int", Ldc_I4_3, Conv_I8, Call, "Widen");
    Sloppy<double>("zero for double", typeof(double), Ldc_I4_0, Stloc_0, Ldloc_0);
    Sloppy<bool>("double for bool", Ldc_I4_1, Ldc_I4_2, Conv_R8, Brtrue, Pop, Ldc_I4_0, "label");
    Sloppy<int?>("null for nullable", Ldnull);
    Sloppy<TimeSpan>("long for struct", Ldc_I4_7, Conv_I8);
    Sloppy<(long, long, long, long, long)>("struct for another", Ldc_I4_4, Call, "Widen");
    Sloppy<long>("field of another", Ldc_I4_4, Call, "Widen",
        Ldfld, typeof((long, long, long, long, long)).GetField("Item5")!);
    Sloppy<int>("dead code", Ldc_I4_1, Ret, Add, Pop, Ldloc_3);
    Sloppy<int>("value left over", Ldc_I4_1, Ldc_I4_2);
    Sloppy<string>("missing box", Ldc_I4_1, Call, "Text");
    Sloppy<int>("ret in try", "try", Ldc_I4_1, Ret, "finally", Ldc_I4_2);
    Sloppy<int>("branch out of try", "try", Br, "finally", "label", Ldc_I4_2);
    Sloppy<int>("branch into try", Br, "try", Nop, "label", Nop, "finally", Ldc_I4_2);
}

static void Lifetimes()
{
    // Each drops its only delegate while it runs. Then others take any room that was freed.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Install()
    {
        DynamicMethod inner = Make("Inner", typeof(string), [], il => il.Emit(Ldstr, new string('k', 5)));
        DynamicMethod outer = Make("Outer", typeof(string), [], il =>
        {
            il.Emit(Call, Hosted("DropAndChurn"));
            il.Emit(Call, inner);
        });
        Host.Only = outer.CreateDelegate<Func<string>>();
        return new WeakReference(outer, trackResurrection: true);
    }
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Exception? Thrown()
    {
        try { Getter<string>(il => { il.Emit(Ldnull); il.Emit(Throw); })(); }
        catch (NullReferenceException error) { return error; }
        return null;
    }
    Host.Churn = () =>
    {
        for (int round = 0, sum = 0; round < 3; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            for (int i = 0; i < 20; i++)
                sum += Make("Filler", typeof(int), [], il => il.Emit(Ldc_I4, i)).CreateDelegate<Func<int>>()();
        }
    };
    WeakReference? weak = null;
    Exception? error = null;
    // A thread that has ended leaves no stale words on a stack.
    var thread = new Thread(() =>
    {
        weak = Install();
        Show("running", () => Host.Only!());
        error = Thrown();
    });
    thread.Start();
    thread.Join();
    Host.Churn();
    Show("traced", () => Frame(error!, "Get"));
    Show("alive", () => weak!.IsAlive);
}

static void Threads()
{
    Func<int>[] shared = [.. Enumerable.Range(0, 50).Select(i => Getter<int>(il => il.Emit(Ldc_I4, i)))];
    int total = 0;
    Thread[] threads = [.. Enumerable.Range(0, 4).Select(_ => new Thread(() =>
    {
        foreach (Func<int> get in shared)
        {
            Interlocked.Add(ref total, Getter<int>(il => il.Emit(Ldc_I4, get()))());
            if (get() % 10 == 0)
                GC.Collect(0);
        }
    }))];
    Array.ForEach(threads, thread => thread.Start());
    Array.ForEach(threads, thread => thread.Join());
    Show("threads", () => total);
}

public record struct Wide { public long A, B, C, D, E; }

static class Sized<T> { public static int Size = Unsafe.SizeOf<T>(); }

static class Host
{
    public static Func<string>? Only;
    public static Action Churn = null!;

    public static (TB, TA) Swap<TA, TB>(TA a, TB b) => (b, a);
    public static Wide Widen(int value) => new() { B = value, E = -value };
    public static string Text(object value) => $"{value}";
    public static int Varargs(__arglist) => 1;
    public static void Fail(int code) => throw new ArgumentException($"code {code}");

    [UnmanagedCallersOnly]
    public static int Negate(int value) => -value;

    public static void DropAndChurn()
    {
        Only = null;
        Churn();
    }
}
