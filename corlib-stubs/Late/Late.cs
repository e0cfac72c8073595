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

    /// <summary>
    /// The address of the instance for this type argument of a static generic method, given that of another instance.
    /// </summary>
    [Import("pencil_late_instance")]
    public static extern void* Instance(Type argument, void* pattern);

    /// <summary>
    /// Code that takes a target, and makes the delegate of this type that <c>ldftn</c> would have led to. Zero if the
    /// address is not that of a method that fits.
    /// </summary>
    [Import("pencil_late_delegate_maker")]
    public static extern nint DelegateMaker(Type type, nint code);

    /// <summary>
    /// What this interface for an IDynamicInterfaceCastable has for the method of a dynamic target. Zero if nothing.
    /// </summary>
    [Import("pencil_late_dynamic_implementation")]
    public static extern nint DynamicImplementation(Type implementation, nint target);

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
