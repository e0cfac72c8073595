// The exceptions that the bodies written by frontend/import/unsafe-accessors.c throw.
using System;
using System.Diagnostics;

namespace Pencil;

/// <summary>What an [UnsafeAccessor] method does when it matches no member.</summary>
[StackTraceHidden]
static class Accessors
{
    public enum Fault { MissingMethod, MissingField, MissingType, Misused }

    public static void Throw(Fault fault, string name) => throw fault switch
    {
        Fault.MissingMethod => new MissingMethodException("Method not found: '" + name + "'."),
        Fault.MissingField => new MissingFieldException("Field not found: '" + name + "'."),
        Fault.MissingType => new TypeLoadException("Could not resolve type '" + name + "'."),
        _ => new BadImageFormatException("Invalid usage of UnsafeAccessorAttribute."),
    };
}
