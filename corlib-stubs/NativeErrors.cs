using System;

namespace Pencil;

static class NativeErrors
{
    [ThreadStatic]
    public static int Last;
}

[Alias("System.Runtime.InteropServices.Marshal")]
static class MarshalErrors
{
    [Replace]
    public static int GetLastPInvokeError() => NativeErrors.Last;

    [Replace]
    public static void SetLastPInvokeError(int error) => NativeErrors.Last = error;
}
