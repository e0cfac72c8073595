// P/Invokes and callbacks against the C library, and the struct copies of Marshal.
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

Console.WriteLine($"{C.strlen("żółw")} {C.strdup("naïve")} {C.atof("2.5e1")} {C.ldexpf(1.5f, 3)} {C.isdigit('7')} {C.toupper('q')}");
Console.WriteLine($"{C.div(17, 5)} {C.ldiv(-1L << 40, 7)} {C.conj(new(1.5, 2))} {C.cabsf(new(3, 4))}");
var text = new StringBuilder(40);
C.snprintf(text, 40, "%d %d %d %d %ld %s", 1, 2, 3, 4, 1L << 33, "six");
Console.WriteLine(text);
Console.WriteLine($"{C.asprintf(out string made, "%s!", "made")} {made}");
Console.WriteLine($"{C.access("/no/such/file", 0)} {Marshal.GetLastPInvokeError()} {C.access("/", 0)} {Marshal.GetLastPInvokeError()}");

int[] ends = new int[2];
C.pipe(ends);
using (SafeFileHandle reader = C.dup(ends[0]), writer = new(ends[1], ownsHandle: true))
{
    byte[] bytes = new byte[8];
    Console.WriteLine($"{C.write(writer, "héllo", 4)} {C.read(reader, bytes, 8)} {Convert.ToHexString(bytes)}");
    writer.Dispose();
    Fails(() => C.write(writer, "closed", 1));
    Fails(() => C.write(null!, "null", 1));
}

C.uname(out SystemName system);
var time = new Time();
C.gmtime_r(86400L * 365, time);
Console.WriteLine($"{system.Kernel} {system.Machine} {time.Year} {time.WeekDay}");

string[] words = ["pear", "äpfel", "fig", "banana"];
C.qsort(words, 4, 8, (in string a, in string b) => a.Length - b.Length);
Console.WriteLine(string.Join(' ', words));

Fails(() => C.missing_function());
Fails(() => C.InMissingLibrary());
nint library = NativeLibrary.Load("libm.so.6");
var power = Marshal.GetDelegateForFunctionPointer<Binary>(NativeLibrary.GetExport(library, "pow"));
Console.WriteLine($"{power(2, 10)} {Marshal.GetFunctionPointerForDelegate(power) == NativeLibrary.GetExport(library, "pow")}");
Console.WriteLine($"{NativeLibrary.TryGetExport(library, "nothing", out _)} {NativeLibrary.TryLoad("libnothing.so", out _)}");

unsafe
{
    // Threads that the C library starts call back, allocate and collect.
    nint* threads = stackalloc nint[3];
    for (int i = 0; i < 3; i++)
        C.pthread_create(out threads[i], 0, &Callbacks.OnForeignThread, i + 1);
    for (int i = 0; i < 3; i++)
        Console.Write(C.pthread_join(threads[i], out nint result) + result + " ");

    // No collection interrupts a system call.
    bool isDone = false;
    var collector = new Thread(() =>
    {
        while (!Volatile.Read(ref isDone))
            GC.Collect(0);
    });
    collector.Start();
    int interrupted = 0;
    for (int i = 0; i < 200; i++)
        interrupted -= C.usleep(50);
    Volatile.Write(ref isDone, true);
    collector.Join();
    Console.WriteLine(interrupted);

    // Out through a native call and in through a thunk, with arguments of every class and more than the registers hold.
    Crowded crowded = (sbyte a, Mixed b, Large c, double d, Floats e, Packed f, long g, long h, Mixed i, Complex j, Complex k, Complex l, float m, ushort n, bool o) =>
    {
        GC.Collect();
        Console.WriteLine($"{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k} {l} {m} {n} {o}");
        return c with { B = a };
    };
    nint pointer = Marshal.GetFunctionPointerForDelegate(crowded);
    var call = (delegate* unmanaged<sbyte, Mixed, Large, double, Floats, Packed, long, long, Mixed, Complex, Complex, Complex, float, ushort, bool, Large>)pointer;
    Console.WriteLine(call(-1, new(2, 3), new(4, 5, 6), 7, new(8, 9), new(10, 11), 12, 13, new(14, 15), new(16, 17), new(18, 19), new(20, 21), 22, 65535, true));
    Console.WriteLine(Marshal.GetDelegateForFunctionPointer(pointer, typeof(Crowded)) == (Delegate)crowded);
    Console.WriteLine(((delegate* unmanaged<Mixed, short, Mixed>)&Callbacks.Swap)(new(1.5, 2), -3));

    // What the callee converts, and hands back.
    Edit edit = (ref Record record, byte[] bytes, int count, out string note) =>
    {
        bytes[count - 1] = 9;
        note = $"{record.Title} {record.Combine!(2, 3)} {bytes.Length}";
        record.IsSet = !record.IsSet;
        return "done";
    };
    var original = new Record { IsSet = true, Letter = 'x', Title = "title", Code = "too long", Counts = [1, 2, 3], Wide = "wïde", Combine = (a, b) => a * b };
    nint memory = Marshal.AllocHGlobal(Marshal.SizeOf<Record>()), message;
    Marshal.StructureToPtr(original, memory, fDeleteOld: false);
    byte* buffer = stackalloc byte[] { 1, 2, 3 };
    nint answer = ((delegate* unmanaged<nint, byte*, int, nint*, nint>)Marshal.GetFunctionPointerForDelegate((Delegate)edit))(memory, buffer, 3, &message);
    Console.WriteLine($"{Marshal.PtrToStringUTF8(answer)} {Marshal.PtrToStringUTF8(message)} {buffer[2]}");
    Record copy = (Record)Marshal.PtrToStructure(memory, typeof(Record))!;
    Console.WriteLine($"{copy.IsSet} {copy.Letter} {copy.Title} {copy.Code} {string.Join(',', copy.Counts)} {copy.Wide} {copy.Combine == original.Combine}");
    Console.WriteLine($"{Marshal.SizeOf<Record>()} {Marshal.SizeOf(time)} {Marshal.OffsetOf<Record>("Counts")} {Marshal.OffsetOf(typeof(Packed), "<B>k__BackingField")}");
    Marshal.DestroyStructure<Record>(memory);
    Fails(() => Marshal.StructureToPtr(original with { Counts = [1] }, memory, fDeleteOld: false));
    Fails(() => Marshal.OffsetOf<Record>("None"));
    Fails(() => Marshal.GetFunctionPointerForDelegate<Func<int>>(() => 1));
    GC.KeepAlive(edit);
}

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message.Split('\n')[0]}");
    }
}

delegate int Compare(in string a, in string b);
delegate double Binary(double a, double b);
delegate Large Crowded(sbyte a, Mixed b, Large c, double d, Floats e, Packed f, long g, long h, Mixed i, Complex j, Complex k, Complex l, float m, ushort n, bool o);
delegate string Edit(ref Record record, [In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 2)] byte[] bytes, int count, out string note);

record struct Quotient(int Whole, int Rest);
record struct LongQuotient(long Whole, long Rest);
record struct Complex(double Real, double Imaginary);
record struct Floats(float Real, float Imaginary);
record struct Mixed(double A, int B);
record struct Large(long A, int B, double C);

[StructLayout(LayoutKind.Sequential, Pack = 1)]
record struct Packed(byte A, int B);

struct Record
{
    public bool IsSet;
    public char Letter;
    public string Title;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Code;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Counts;
    [MarshalAs(UnmanagedType.LPWStr)] public string Wide;
    public Binary? Combine;
}

struct SystemName
{
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 65)] public string Kernel, Node, Release, Version, Machine, Domain;
}

[StructLayout(LayoutKind.Sequential)]
sealed class Time
{
    public int Second, Minute, Hour, Day, Month, Year, WeekDay, YearDay, IsSummer;
    public long Offset, Zone;
}

static class Callbacks
{
    [UnmanagedCallersOnly]
    public static Mixed Swap(Mixed value, short extra) => new(value.B + extra, (int)value.A);

    [UnmanagedCallersOnly]
    public static nint OnForeignThread(nint count)
    {
        var kept = new List<string>();
        for (int i = 0; i < 20_000; i++)
            kept.Add(new string('x', (int)count));
        GC.Collect();
        int length = 0;
        foreach (string item in kept)
            length += item.Length;
        return Thread.CurrentThread.IsBackground ? length : -1;
    }
}

static unsafe class C
{
    [DllImport("libc")] public static extern nuint strlen(string text);
    [DllImport("libc")] public static extern string strdup(string text);
    [DllImport("libc")] public static extern double atof(string text);
    [DllImport("libc")] public static extern bool isdigit(char value);
    [DllImport("libc")] public static extern char toupper(char value);
    [DllImport("libc")] public static extern Quotient div(int a, int b);
    [DllImport("libc")] public static extern LongQuotient ldiv(long a, long b);
    [DllImport("libm.so.6")] public static extern float ldexpf(float value, int exponent);
    [DllImport("libm.so.6")] public static extern Complex conj(Complex value);
    [DllImport("libm.so.6")] public static extern float cabsf(Floats value);
    [DllImport("libc")] public static extern int snprintf(StringBuilder into, nuint size, string format, int a, int b, int c, int d, long e, string f);
    [DllImport("libc")] public static extern int asprintf(out string made, string format, string text);
    [DllImport("libc", SetLastError = true)] public static extern int access(string path, int mode);
    [DllImport("libc")] public static extern int pipe(int[] ends);
    [DllImport("libc")] public static extern SafeFileHandle dup(int file);
    [DllImport("libc")] public static extern nint read(SafeFileHandle file, byte[] bytes, nint count);
    [DllImport("libc", CharSet = CharSet.Unicode)] public static extern nint write(SafeFileHandle file, string text, nint count);
    [DllImport("libc")] public static extern int uname(out SystemName name);
    [DllImport("libc")] public static extern nint gmtime_r(in long seconds, Time time);
    [DllImport("libc")] public static extern void qsort([In, Out] string[] items, nuint count, nuint size, Compare compare);
    [DllImport("libc")] public static extern int pthread_create(out nint thread, nint attributes, delegate* unmanaged<nint, nint> start, nint argument);
    [DllImport("libc")] public static extern int pthread_join(nint thread, out nint result);
    [DllImport("libc")] public static extern int usleep(int microseconds);
    [DllImport("libc")] public static extern void missing_function();
    [DllImport("absent")] public static extern void InMissingLibrary();
}
