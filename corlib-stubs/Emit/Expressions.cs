// The class library's interpreter of expression trees does not always give what their compiled code does.
using System.Runtime.CompilerServices;

namespace Pencil;

[Alias("System.Linq.Expressions.LambdaExpression", "System.Linq.Expressions")]
static class LambdaExpressionAlias
{
    public static bool CanCompileToIL
    {
        [Replace]
        get
        {
            Intrinsics.NeedsLateCompiler("compiling an expression tree");
            return RuntimeFeature.IsDynamicCodeSupported;
        }
    }
}
