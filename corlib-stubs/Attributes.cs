// The attributes by which the stubs tell the compiler what they stand for. docs/class-library.md shows their use.
using System;

namespace Pencil;

/// <summary>
/// The type stands for a type of the class library: pencil reads every mention of it as the real one.
/// Its fields and methods stand for the real members of the same name and signature, whatever their access, and
/// pencil checks that each exists. Bodies are ignored, except those marked <see cref="ReplaceAttribute"/>.
/// Its own base type, constraints and constructors that nothing calls do not matter.
/// </summary>
/// <param name="name">As in metadata, such as <c>System.Enum+EnumInfo`1</c>.</param>
/// <param name="assembly">The assembly that defines it.</param>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Interface | AttributeTargets.Enum |
    AttributeTargets.Delegate)]
sealed class AliasAttribute(string name, string assembly = "System.Private.CoreLib") : Attribute
{
    public string Name => name;
    public string Assembly => assembly;
}

/// <summary>
/// In an alias: this body replaces that of the real method. On a property, put it on the accessor.
/// With <see cref="ImportAttribute"/> and no body, the runtime's function replaces it.
/// </summary>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Constructor)]
sealed class ReplaceAttribute : Attribute;

/// <summary>In an alias: only some patches of .NET 10 have this method, so it is no error if it is missing.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class SomePatchesAttribute : Attribute;

/// <summary>
/// In an alias: the real name of a member that C# cannot spell, such as <c>.cctor</c>, <c>Finalize</c> or
/// <c>System.ISpanFormattable.TryFormat</c>. A final <c>*</c> stands for the numbers in a compiler-made name.
/// </summary>
[AttributeUsage(AttributeTargets.Method | AttributeTargets.Field)]
sealed class NamedAttribute(string name) : Attribute
{
    public string Name => name;
}

/// <summary>
/// The extern method is this C function of the runtime. Arguments and the result are scalars, objects and refs
/// included.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class ImportAttribute(string symbol) : Attribute
{
    public string Symbol => symbol;
}

/// <summary>The import depends on its arguments alone, changes nothing and cannot throw.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class PureAttribute : Attribute;

/// <summary>The runtime or the back end calls the static method by this name. Every program reaches it.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class ExportAttribute(string symbol) : Attribute
{
    public string Symbol => symbol;
}

/// <summary>The late compiler calls the static method by this name. Every open program reaches it.</summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class LateExportAttribute(string symbol) : Attribute
{
    public string Symbol => symbol;
}

/// <summary>
/// On a static method with one type parameter, whose first parameter is an object. A call with <see cref="Exact"/> as
/// the type argument is a virtual call: it runs the instance for the exact type of that object.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class PerTypeAttribute : Attribute;

/// <summary>The assembly that is the Source of what the class throws. Without this, that is CoreLib.</summary>
[AttributeUsage(AttributeTargets.Class)]
sealed class PartOfAttribute(string assembly) : Attribute
{
    public string Assembly => assembly;
}

/// <summary>See <see cref="PerTypeAttribute"/>.</summary>
struct Exact;

/// <summary>The type argument of a body that serves for any reference type. No object has this type.</summary>
abstract class AnyClass;
