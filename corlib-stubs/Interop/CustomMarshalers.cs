// The form of an argument or a result that has an ICustomMarshaler. See NativeForms.cs. Each T is the class that the
// MarshalAs names, and the form's name is its cookie. As on .NET, a marshaler is never given null or zero.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

[StackTraceHidden]
static unsafe class CustomForm
{
    /// <summary>The marshalers that T has given, one for each cookie.</summary>
    sealed class Instance<T>(string cookie, ICustomMarshaler marshaler, Instance<T>? next)
    {
        public static Instance<T>? Newest;
        public readonly string Cookie = cookie;
        public readonly ICustomMarshaler Marshaler = marshaler;
        public readonly Instance<T>? Next = next;
    }

    /// <summary>
    /// Calls the static GetInstance of T, which it may inherit. Without one, it calls <see cref="LacksFactory"/>.
    /// </summary>
    static extern ICustomMarshaler? CallFactory<T>(string cookie);

    static ICustomMarshaler LacksFactory<T>(string cookie) => throw Misdeclared<T>(
        "does not implement a static GetInstance method that takes a single string parameter " +
        "and returns an ICustomMarshaler.");

    static ApplicationException Misdeclared<T>(string fault) =>
        new("Custom marshaler '" + typeof(T).ToString() + "' " + fault);

    static ICustomMarshaler Make<T>(string cookie)
    {
        if (!typeof(ICustomMarshaler).IsAssignableFrom(typeof(T)))
            throw Misdeclared<T>("does not implement the ICustomMarshaler interface.");
        return CallFactory<T>(cookie) ?? throw new ApplicationException(
            "A call to GetInstance() for custom marshaler '" + typeof(T).ToString() +
            "' returned null, which is not allowed.");
    }

    // Threads that race may each make a marshaler, but all use the first that is listed.
    static ICustomMarshaler Marshaler<T>(NativeForm* form)
    {
        string cookie = Unsafe.As<string>(Objects.At(form->Name));
        for (ICustomMarshaler? made = null; ;)
        {
            Instance<T>? newest = Volatile.Read(ref Instance<T>.Newest);
            for (Instance<T>? known = newest; known is not null; known = known.Next)
            {
                if (known.Cookie == cookie)
                    return known.Marshaler;
            }
            made ??= Make<T>(cookie);
            Interlocked.CompareExchange(ref Instance<T>.Newest, new Instance<T>(cookie, made, newest), newest);
        }
    }

    /// <summary>Makes the marshaler, even if no value will need it.</summary>
    public static void Prepare<T>(NativeForm* form, ref byte managed, byte* native) => Marshaler<T>(form);

    public static void ThrowMissing(string name, string assembly) =>
        throw new TypeLoadException("Could not resolve type '" + name + "' in assembly '" + assembly + "'.");

    public static void ToNative<T>(NativeForm* form, ref byte managed, byte* native) =>
        *(nint*)native = NativeForms.As<object?>(ref managed) is { } value
            ? Marshaler<T>(form).MarshalManagedToNative(value)
            : 0;

    public static void ToManaged<T>(NativeForm* form, ref byte managed, byte* native) =>
        NativeForms.As<object?>(ref managed) = *(nint*)native == 0
            ? null
            : Marshaler<T>(form).MarshalNativeToManaged(*(nint*)native);

    // .NET drops what this throws, so that the other arguments are released too.
    public static void Release<T>(NativeForm* form, ref byte managed, byte* native)
    {
        try
        {
            if (native != null && *(nint*)native != 0)
                Marshaler<T>(form).CleanUpNativeData(*(nint*)native);
        }
        catch
        {
        }
    }

    public static void ReleaseManaged<T>(NativeForm* form, ref byte managed, byte* native)
    {
        if (NativeForms.As<object?>(ref managed) is { } value)
            Marshaler<T>(form).CleanUpManagedData(value);
    }
}
