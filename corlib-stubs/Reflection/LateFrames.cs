// The methods of an open program's frames, and who has called whom. late/reflection/frames.c is the other side.
using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Pencil;

[StructLayout(LayoutKind.Sequential)]
unsafe struct ListedFrame
{
    public nint Address;

    /// <summary>A FrameMethod of abi/late.h. Zero for a dynamic method.</summary>
    public ulong Method;

    /// <summary>The name is null if stack traces hide the method.</summary>
    public byte* Type, Name, File;

    public int Line, WasThrownAgain;
}

static unsafe class LateFrames
{
    /// <summary>Each method that has CIL, whether or not it is inlined, or hidden from the text of a trace.</summary>
    public static ListedFrame[] Of(nint[] trace)
    {
        fixed (nint* first = trace)
        {
            var frames = new ListedFrame[List(first + 1, trace[0], null, 0)];
            fixed (ListedFrame* output = frames)
                List(first + 1, trace[0], output, frames.Length);
            return frames;
        }
    }

    public static MethodBase MethodOf(ulong method)
    {
        int token;
        TypeDescriptor* owner = Owner(method, &token);
        return LoadedType.Of(TypeQueries.AsRuntimeType(owner)).Method(token).Info;
    }

    /// <summary>
    /// For a method of reflection: the assembly of its caller or, if <paramref name="depth"/> is 1, of that one's.
    /// Without so many callers, it is that of the last.
    /// </summary>
    public static RuntimeAssembly AssemblyOfCaller(int depth)
    {
        const int MostFrames = 64;
        ListedFrame? found = null;
        foreach (ListedFrame frame in Of(StackTraces.Capture(MostFrames)))
        {
            if (IsReflection(MemoryMarshal.CreateReadOnlySpanFromNullTerminated(frame.Type)))
                continue;
            found = frame;
            if (depth-- == 0)
                break;
        }
        return found is { } caller ? AssemblyOf(caller) : LoadedModule.Entry.Assembly;
    }

    static RuntimeAssembly AssemblyOf(ListedFrame frame)
    {
        if (frame.Method == 0)
            return DynamicCode.At(frame.Address)!.Module.Loaded.Assembly;
        int token;
        return LoadedType.Of(TypeQueries.AsRuntimeType(Owner(frame.Method, &token))).Module.Assembly;
    }

    /// <summary>These only pass a call on, so .NET does not count them as callers.</summary>
    static bool IsReflection(ReadOnlySpan<byte> type) =>
        type.StartsWith("System.Reflection."u8) && !type.StartsWith("System.Reflection.Metadata"u8) ||
        type.SequenceEqual("System.Type"u8) || type.SequenceEqual("System.RuntimeType"u8) ||
        type.SequenceEqual("System.RuntimeMethodHandle"u8) || type.SequenceEqual("System.Activator"u8) ||
        type.SequenceEqual("System.Delegate"u8) || type.SequenceEqual("System.MulticastDelegate"u8) ||
        type.SequenceEqual("System.AppDomain"u8) || type.SequenceEqual("System.Runtime.Loader.AssemblyLoadContext"u8);

    [Import("pencil_late_list_frames")]
    static extern nint List(nint* addresses, nint count, ListedFrame* frames, nint capacity);

    [Import("pencil_late_frame_owner")]
    static extern TypeDescriptor* Owner(ulong method, int* token);
}
