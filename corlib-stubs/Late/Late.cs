// What all the stubs that use the late compiler share. docs/late-compiler.md describes it.
using System;
using System.Diagnostics;

namespace Pencil;

[StackTraceHidden]
static unsafe class Late
{
    /// <summary>As LateFailureKind in abi/late.h. The first four are those of LoadFailures.</summary>
    enum Failure { BadImage = 4, InvalidProgram, NotSupported, Argument, OutOfMemory }

    /// <summary>
    /// A constant: whether the program carries the late compiler. Only then do the <c>pencil_late</c> functions exist.
    /// </summary>
    public static extern bool IsOpen { get; }

    /// <summary>Completes the descriptor of a class that no code has made an object of.</summary>
    [Import("pencil_late_prepare_type")]
    public static extern void PrepareType(TypeDescriptor* type);

    [LateExport("pencil_new_late_failure")]
    static Exception NewFailure(Failure kind, byte* name, byte* message)
    {
        string text = TypeNames.Decode(message);
        return kind switch
        {
            Failure.BadImage => new BadImageFormatException(text, name == null ? null : TypeNames.Decode(name)),
            Failure.InvalidProgram => new InvalidProgramException(text),
            Failure.NotSupported => new NotSupportedException(text),
            Failure.Argument => new ArgumentException(text),
            Failure.OutOfMemory => new OutOfMemoryException(text),
            _ => LoadFailures.Make((LoadFailures.Kind)kind, name == null ? "" : TypeNames.Decode(name), text),
        };
    }
}
