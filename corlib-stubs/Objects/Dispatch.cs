// What an interface call does when it has no method to go to.
using System;
using System.Diagnostics;
using System.Runtime;

namespace Pencil;

[StackTraceHidden]
static class Dispatch
{
    /// <summary>
    /// Runs in place of an interface method for which a type has no default implementation, or several.
    /// </summary>
    public static void ThrowNoTarget(bool isAmbiguous) =>
        throw (isAmbiguous ? new AmbiguousImplementationException() : new EntryPointNotFoundException());
}
