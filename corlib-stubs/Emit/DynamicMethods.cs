// No code can be made or loaded at run time. Each way in is cut early, so that it draws one warning.
using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Pencil;

[Alias("System.Reflection.Emit.DynamicMethod")]
sealed class DynamicMethodAlias
{
    [Replace]
    void Init(string name, MethodAttributes attributes, CallingConventions convention, Type result, Type[] parameters,
        Type owner, Module module, bool skipsVisibility, bool isTransparent) =>
        Intrinsics.Unsupported("DynamicMethod, of Reflection.Emit, makes code at run time");

    // As Init always throws, nothing has an object on which to call these.
    [Replace]
    RuntimeMethodHandle GetMethodDescriptor() => throw new PlatformNotSupportedException();

    [Replace]
    ILGenerator GetILGenerator(int size) => throw new PlatformNotSupportedException();

    [Replace]
    DynamicILInfo GetDynamicILInfo() => throw new PlatformNotSupportedException();
}
