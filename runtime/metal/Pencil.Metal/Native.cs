using System.Reflection;
using System.Runtime.CompilerServices;

[assembly: AssemblyVersion("1.0.0.0")]
[assembly: DisableRuntimeMarshalling]

namespace Pencil.Metal;

/// <summary>
/// Each import from this library is a function of runtime/metal, or an instruction of backend/x86/privileged.c.
/// pencil compiles its own copy of the assembly, whichever one a program was built against.
/// </summary>
static class Native
{
    public const string Library = "pencil-metal";
}
