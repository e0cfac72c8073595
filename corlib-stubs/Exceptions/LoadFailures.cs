// FileNotFoundException, TypeLoadException and their kin, for what was missing when the program was compiled.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>What code does when an assembly, a type or a member that it names was not there to compile.</summary>
[StackTraceHidden]
static class LoadFailures
{
    /// <summary>As LoadFailureKind in frontend/load/loader.h.</summary>
    public enum Kind { Assembly, Type, Method, Field }

    [DoesNotReturn, MethodImpl(MethodImplOptions.NoInlining)]
    public static void Throw(Kind kind, string name, string message) => throw Make(kind, name, message);

    public static Exception Make(Kind kind, string name, string message) => kind switch
    {
        Kind.Assembly => new FileNotFoundException(message, name),
        Kind.Type => Unsafe.As<Exception>(new NamedTypeLoadException(message, name)),
        Kind.Method => new MissingMethodException(message),
        _ => new MissingFieldException(message),
    };
}

[Alias("System.TypeLoadException")]
sealed class NamedTypeLoadException
{
    public extern NamedTypeLoadException(string message, string typeName);
}
