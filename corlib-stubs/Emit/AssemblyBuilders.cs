// Assemblies that are made at run time.
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;

namespace Pencil;

[Alias("System.Reflection.Emit.RuntimeAssemblyBuilder")]
sealed class RuntimeAssemblyBuilder;

[Alias("System.Reflection.Emit.AssemblyBuilder")]
static class AssemblyBuilderAlias
{
    [Replace]
    static RuntimeAssemblyBuilder? DefineDynamicAssembly(AssemblyName name, AssemblyBuilderAccess access,
        IEnumerable<CustomAttributeBuilder> attributes, Assembly caller)
    {
        Intrinsics.Unsupported("AssemblyBuilder, of Reflection.Emit, makes code at run time");
        return null;
    }
}
