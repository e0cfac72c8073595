// Odd uses of members that stubs replace.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static void Show(Func<object> function, [CallerArgumentExpression(nameof(function))] string text = "")
{
    try { Console.WriteLine($"{text[6..]}: {function()}"); }
    catch (Exception e) { Console.WriteLine($"{text[6..]}: {e.GetType().Name} {e.HResult:x}"); }
}

static Overlapping WithPadding(int padding)
{
    long bits = (long)padding << 32;
    return Unsafe.As<long, Overlapping>(ref bits);
}

static T Interrupted<T>(Func<T> function)
{
    Thread.CurrentThread.Interrupt();
    return function();
}

Show(() => new Four().Equals(new Four()));
Show(() => new Four().GetHashCode());
Show(() => new Holder().Equals(new Holder()));
Show(() => new Holder().GetHashCode() == new Holder().GetHashCode());
Show(() => WithPadding(1).Equals(WithPadding(2)));

Show(() => new AutoResetEvent(false) { SafeWaitHandle = null }.Set());
Show(() => WaitHandle.SignalAndWait(new Mutex(), new ManualResetEvent(true)));
Show(() => Interrupted(() => new ManualResetEvent(true).WaitOne()));
Show(() => Interrupted(() => Thread.CurrentThread.Join(0)));

Show(() => Path.IsPathRooted(Environment.GetCommandLineArgs()[0]));
Show(() => (string)AppContext.GetData("APP_CONTEXT_BASE_DIRECTORY") == AppContext.BaseDirectory);
Show(() => (string)AppDomain.CurrentDomain.GetData("RUNTIME_IDENTIFIER") == RuntimeInformation.RuntimeIdentifier);
Show(() => Marshal.GetExceptionPointers());
foreach (uint code in new[] { 0x80070026, 0x8007007B, 0x80131517, 0x80131539, 0x800A0009, 0x80070001 })
    Console.WriteLine(Marshal.GetExceptionForHR((int)code).GetType());

foreach (Array array in new Array[] { new Seven[2], new Seven[1, 2], new int[2], new string[1], new Guid[1] })
{
    array.Initialize();
    Console.WriteLine(string.Join(",", array.Cast<object>()));
}

Type made = new Derived().GetType();
foreach (Type type in new[] { made, made.BaseType, new List<Argument>().GetType().GenericTypeArguments[0] })
    RuntimeHelpers.RunClassConstructor(type.TypeHandle);

class Base
{
    static readonly int said = Say("Base");

    protected static int Say(string text)
    {
        Console.WriteLine(text);
        return 0;
    }
}

class Derived : Base
{
    static readonly int said = Say("Derived");
}

class Argument
{
    static Argument() => Console.WriteLine("Argument");
}

record struct Seven()
{
    public int Value = 7;
}

[InlineArray(4)]
struct Four
{
    int element;
}

struct Holder
{
    Four items;
}

[StructLayout(LayoutKind.Explicit, Size = 8)]
struct Overlapping
{
    [FieldOffset(0)] int first;
    [FieldOffset(0)] int second;
}
