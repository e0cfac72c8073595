// Reflection/Invocation.cs switches the library's emitted invokers off, in a way that reachability cannot see.
// Without these, each open program that calls Invoke would have all of Reflection.Emit compiled ahead of time.
using System.Reflection;

namespace Pencil;

[Alias("System.Reflection.InvokerEmitUtil+InvokeFunc_Obj4Args")]
sealed class FewArgumentsInvoker;

[Alias("System.Reflection.InvokerEmitUtil+InvokeFunc_ObjSpanArgs")]
sealed class SpanInvoker;

[Alias("System.Reflection.InvokerEmitUtil+InvokeFunc_RefArgs")]
sealed class AddressInvoker;

[Alias("System.Reflection.InvokerEmitUtil")]
static class EmittedInvokers
{
    [Replace]
    static FewArgumentsInvoker? CreateInvokeDelegate_Obj4Args(MethodBase method, bool isCompatible) => null;

    [Replace]
    static SpanInvoker? CreateInvokeDelegate_ObjSpanArgs(MethodBase method, bool isCompatible) => null;

    [Replace]
    static AddressInvoker? CreateInvokeDelegate_RefArgs(MethodBase method, bool isCompatible) => null;
}
