using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Pencil;

[Alias("System.Runtime.InteropServices.Marshal")]
static class ResultCodes
{
    [Replace]
    static Exception GetExceptionForHRInternal(int code, nint details)
    {
        Exception exception = (uint)code switch
        {
            0x80004001 => new NotImplementedException(),
            0x80004002 => new InvalidCastException(),
            0x80004003 => new NullReferenceException(),
            0x80020012 => new DivideByZeroException(),
            0x80070002 => new FileNotFoundException(),
            0x80070003 => new DirectoryNotFoundException(),
            0x80070005 => new UnauthorizedAccessException(),
            0x8007000E => new OutOfMemoryException(),
            0x80070020 => new FileLoadException(),
            0x80070057 => new ArgumentException(),
            0x80131500 => new Exception(),
            0x80131502 => new ArgumentOutOfRangeException(),
            0x80131508 => new IndexOutOfRangeException(),
            0x80131509 => new InvalidOperationException(),
            0x80131515 => new NotSupportedException(),
            0x80131516 => new OverflowException(),
            0x80131537 => new FormatException(),
            0x8013153B => new OperationCanceledException(),
            0x80131620 => new IOException(),
            0x80131622 => new ObjectDisposedException(null),
            0x80004005 => new COMException(),
            _ => new COMException("0x" + ((uint)code).ToString("X8")),
        };
        exception.HResult = code;
        return exception;
    }
}
