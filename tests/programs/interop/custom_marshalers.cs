// ICustomMarshaler, in calls and callbacks: each of its methods runs when and as often as on .NET.
using System.Runtime.InteropServices;

Show("by value", () => Native.Length("four"));
Show("again", () => Native.Length("one"));
Show("null", () => Native.Echo(null, 0, 0));
Show("result", () => Native.Duplicate("copy"));
Show("null result", () => Native.Variable("NO_SUCH_VARIABLE"));
Show("two", () => Native.Compare("a", "a"));
Show("by name", () => Native.LengthByName(new Word("abc")));
Show("array", () => Native.LengthOfChars(['x', 'y']));
Show("object", () => Native.LengthOfObject(12345));
Show("generic", () => Native.LengthGeneric("gen"));
Show("inherited", () => Native.LengthInherited("inherited"));
Show("in and out", () => Native.FillInOut("abc", 'x', 2) != 0);
Show("result first", () => Native.Token(Marshal.StringToCoTaskMemUTF8("a,b"), ",", out _));
Show("out", () => { string text = "old"; Native.Produce(out text, Native.Make("made"), 8); return text; });
Show("ref", () => { string text = "old"; Native.Replace(ref text, Native.Make("new"), 8); return text; });
Show("ref kept", () => { string text = "old"; Native.Replace(ref text, Native.Make("new"), 0); return text; });
Show("ref null", () => { string? text = null; Native.Replace(ref text!, Native.Make("new"), 8); return text; });
Show("in", () => { string text = "old"; Native.Read(in text, Native.Make("new"), 8); return text; });
Show("throws going in", () => Native.Compare("a", "throw"));
Show("throws coming out", () => Native.Duplicate("refuse"));
Show("throws cleaning up", () => Native.Length("dirty"));
Show("no instance", () => Native.LengthNull("x"));
Show("no instance again", () => Native.LengthNull("x"));
Show("no method", () => Native.LengthWithoutMethod("x"));
Show("no interface", () => Native.LengthWithoutInterface("x"));
Show("factory throws", () => Native.LengthThrowing("x"));
Show("no type", () => Native.LengthMissing("x"));

unsafe
{
    Transform transform = text => text + "!";
    Show("callback", () =>
    {
        var pointer = (delegate* unmanaged<nint, nint>)Marshal.GetFunctionPointerForDelegate(transform);
        return Marshal.PtrToStringUTF8(pointer(Marshal.StringToCoTaskMemUTF8("called")));
    });
    Change change = (ref string both, out string made, string filled) => { made = both + filled; both = "changed"; };
    Show("callback by reference", () =>
    {
        var pointer = (delegate* unmanaged<nint*, nint*, nint, void>)Marshal.GetFunctionPointerForDelegate(change);
        nint both = Marshal.StringToCoTaskMemUTF8("both"), made = 0;
        pointer(&both, &made, Marshal.StringToCoTaskMemUTF8("filled"));
        return Marshal.PtrToStringUTF8(both) + " " + Marshal.PtrToStringUTF8(made);
    });
    nint duplicate = NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "strdup");
    Show("delegate", () => Marshal.GetDelegateForFunctionPointer<Transform>(duplicate)("through"));
    GC.KeepAlive(transform);
    GC.KeepAlive(change);
}

static void Show(string label, Func<object?> body)
{
    Console.Write($"{label}:");
    try { Console.WriteLine($" = {body() ?? "null"}"); }
    catch (Exception thrown) { Console.WriteLine($" {thrown.GetType().Name}: {thrown.Message}"); }
}

record Word(string Text) { public override string ToString() => Text; }

[return: MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text), MarshalCookie = "r")]
delegate string Transform([MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text))] string text);

delegate void Change(
    [MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text))] ref string both,
    [MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text))] out string made,
    [In, Out, MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Text))] string filled);

// It frees nothing, so that it can show what each pointer leads to.
class Text(string cookie) : ICustomMarshaler
{
    static ICustomMarshaler GetInstance(string cookie)
    {
        Console.Write($" new({cookie})");
        return new Text(cookie);
    }

    public nint MarshalManagedToNative(object value)
    {
        string text = value is char[] chars ? new string(chars) : value.ToString()!;
        Console.Write($" native{cookie}({text})");
        return text == "throw" ? throw new FormatException("in") : Marshal.StringToCoTaskMemUTF8(text);
    }

    public object MarshalNativeToManaged(nint pointer)
    {
        string text = Marshal.PtrToStringUTF8(pointer)!;
        Console.Write($" managed{cookie}({text})");
        return text == "refuse" ? throw new FormatException("out") : text;
    }

    public void CleanUpNativeData(nint pointer)
    {
        string text = Marshal.PtrToStringUTF8(pointer)!;
        Console.Write($" free{cookie}({text})");
        if (text == "dirty")
            throw new FormatException("cleaning");
    }

    public void CleanUpManagedData(object value) => Console.Write($" drop{cookie}({value})");

    public int GetNativeDataSize() => throw new NotSupportedException();
}

class Shared() : Text("") { public static ICustomMarshaler GetInstance(string cookie) => new Text("shared"); }
class Inherited : Shared;
class Generic<T>() : Text("") { public static ICustomMarshaler GetInstance(string _) => new Text(typeof(T).Name); }
class Null() : Text("") { public static ICustomMarshaler? GetInstance(string cookie) => null; }
class Throwing() : Text("") { public static ICustomMarshaler GetInstance(string _) => throw new FormatException("no"); }
class WithoutInterface { public static ICustomMarshaler GetInstance(string cookie) => new Text("other"); }

abstract class WithoutMethod : ICustomMarshaler
{
    public abstract nint MarshalManagedToNative(object value);
    public abstract object MarshalNativeToManaged(nint pointer);
    public abstract void CleanUpNativeData(nint pointer);
    public abstract void CleanUpManagedData(object value);
    public abstract int GetNativeDataSize();
}

static class Native
{
    const UnmanagedType Custom = UnmanagedType.CustomMarshaler;

    // The address of a pointer to the text.
    public static nint Make(string text)
    {
        nint holder = Marshal.AllocHGlobal(8);
        Marshal.WriteIntPtr(holder, Marshal.StringToCoTaskMemUTF8(text));
        return holder;
    }

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int Length([MarshalAs(Custom, MarshalTypeRef = typeof(Text))] string text);

    [DllImport("libc", EntryPoint = "memset")]
    public static extern nint Echo(
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text))] string? text, int value, nint size);

    [DllImport("libc", EntryPoint = "strdup")]
    [return: MarshalAs(Custom, MarshalTypeRef = typeof(Text), MarshalCookie = "r")]
    public static extern string Duplicate([MarshalAs(Custom, MarshalTypeRef = typeof(Text))] string text);

    [DllImport("libc", EntryPoint = "getenv")]
    [return: MarshalAs(Custom, MarshalTypeRef = typeof(Text), MarshalCookie = "unused")]
    public static extern string? Variable(string name);

    [DllImport("libc", EntryPoint = "strcmp")]
    public static extern int Compare(
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text), MarshalCookie = "1")] string first,
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text), MarshalCookie = "é")] string second);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthByName([MarshalAs(Custom, MarshalType = "Text")] Word word);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthOfChars([MarshalAs(Custom, MarshalTypeRef = typeof(Text))] char[] text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthOfObject([MarshalAs(Custom, MarshalTypeRef = typeof(Text))] object text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthGeneric([MarshalAs(Custom, MarshalTypeRef = typeof(Generic<int>))] string text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthInherited([MarshalAs(Custom, MarshalTypeRef = typeof(Inherited))] string text);

    [DllImport("libc", EntryPoint = "memset")]
    public static extern nint FillInOut(
        [In, Out, MarshalAs(Custom, MarshalTypeRef = typeof(Text))] string text, int value, nint size);

    [DllImport("libc", EntryPoint = "strtok_r")]
    [return: MarshalAs(Custom, MarshalTypeRef = typeof(Text), MarshalCookie = "r")]
    public static extern string Token(
        nint text, string separators, [MarshalAs(Custom, MarshalTypeRef = typeof(Text))] out string rest);

    [DllImport("libc", EntryPoint = "memcpy")]
    public static extern void Produce(
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text))] out string text, nint from, nint size);

    [DllImport("libc", EntryPoint = "memcpy")]
    public static extern void Replace(
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text))] ref string text, nint from, nint size);

    [DllImport("libc", EntryPoint = "memcpy")]
    public static extern void Read(
        [MarshalAs(Custom, MarshalTypeRef = typeof(Text))] in string text, nint from, nint size);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthNull([MarshalAs(Custom, MarshalTypeRef = typeof(Null))] string text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthWithoutMethod(
        [MarshalAs(Custom, MarshalTypeRef = typeof(WithoutMethod))] string text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthWithoutInterface([MarshalAs(Custom, MarshalType = "WithoutInterface")] string text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthThrowing([MarshalAs(Custom, MarshalTypeRef = typeof(Throwing))] string text);

    [DllImport("libc", EntryPoint = "strlen")]
    public static extern int LengthMissing([MarshalAs(Custom, MarshalType = "Missing")] string text);
}
