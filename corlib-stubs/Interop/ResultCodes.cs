// Marshal.GetExceptionForHR: the exception that stands for each HRESULT.
using System;
using System.IO;
using System.Reflection;
using System.Resources;
using System.Runtime;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Security;
using System.Security.Cryptography;
using System.Threading;

#pragma warning disable CS0618 // .NET still makes an ExecutionEngineException here, though it is obsolete.

namespace Pencil;

[Alias("System.Runtime.InteropServices.Marshal")]
static class ResultCodes
{
    // Only Windows has the structured exceptions that these two describe.
    [Replace]
    static nint GetExceptionPointers() => 0;

    [Replace]
    static int GetExceptionCode() => 0;

    [Replace]
    static Exception GetExceptionForHRInternal(int code, nint details)
    {
        Exception exception = (uint)code switch
        {
            0x80004001 => new NotImplementedException(),
            0x80004002 => new InvalidCastException(),
            0x80004003 => new NullReferenceException(),
            0x8002000E => new TargetParameterCountException(),
            0x80020012 or 0x800A000B => new DivideByZeroException(),
            0x80030003 or 0x80070003 or 0x800A004C => new DirectoryNotFoundException(),
            0x80070002 or 0x80070015 or 0x80070035 or 0x80070043 or 0x8007007B or 0x8007007E or 0x80070485 or 0x80070574
                or 0x800A0035 => new FileNotFoundException(),
            0x80070004 or 0x80070020 or 0x80070021 or 0x8007006E or 0x800703ED or 0x800703EE or 0x8007045A or 0x80070571
                or 0x80131016 or 0x80131040 or 0x80131047 or 0x80131621 => new FileLoadException(),
            0x80070005 or 0x800A004B or 0x800A014F => new UnauthorizedAccessException(),
            0x8007000B or 0x800700B6 or 0x800700C0 or 0x800700C1 or 0x800703E6 or 0x80070482 or 0x80070570 or 0x80131018
                or 0x8013101B or 0x80131058 or 0x80131107 or 0x8013110E or 0x80131124 or 0x80131192 or 0x8013141D =>
                new BadImageFormatException(),
            0x8007000E or 0x800A0007 => new OutOfMemoryException(),
            0x80070026 or 0x800A003E => new EndOfStreamException(),
            0x80070057 or 0x800A01C1 or 0x800A01C2 => new ArgumentException(),
            0x800700CE => new PathTooLongException(),
            0x80070216 => new ArithmeticException(),
            0x800703E9 or 0x800A001C => new StackOverflowException(),
            0x80070459 or 0x80131502 => new ArgumentOutOfRangeException(),
            0x80131013 => new TypeUnloadedException(),
            0x8013106A => new AmbiguousImplementationException(),
            0x801311E6 or 0x80131510 => new MethodAccessException(),
            0x8013141A or 0x8013141E or 0x80131420 or 0x8013150A or 0x800A0046 or 0x800A01A3 => new SecurityException(),
            0x80131430 => new CryptographicException(),
            0x80131500 => new Exception(),
            0x80131501 => new SystemException(),
            0x80131503 => new ArrayTypeMismatchException(),
            0x80131506 => new ExecutionEngineException(),
            0x80131507 => new FieldAccessException(),
            0x80131508 or 0x800A0009 => new IndexOutOfRangeException(),
            0x80131509 => new InvalidOperationException(),
            0x8013150C => new SerializationException(),
            0x8013150D => new VerificationException(),
            0x80131511 => new MissingFieldException(),
            0x80131512 or 0x800A01CD => new MissingMemberException(),
            0x80131513 => new MissingMethodException(),
            0x80131514 => new MulticastNotSupportedException(),
            0x80131515 or 0x800A01B6 or 0x800A01BD or 0x800A01CA or 0x800A01CB => new NotSupportedException(),
            0x80131516 or 0x800A0006 => new OverflowException(),
            0x80131517 => new RankException(),
            0x80131518 => new SynchronizationLockException(),
            0x80131519 => new ThreadInterruptedException(),
            0x8013151A => new MemberAccessException(),
            0x80131520 => new ThreadStateException(),
            0x80131522 => new TypeLoadException(),
            0x80131523 => new EntryPointNotFoundException(),
            0x80131524 => new DllNotFoundException(),
            0x80131528 => new NotFiniteNumberException(),
            0x80131529 => new DuplicateWaitObjectException(),
            0x80131531 => new InvalidOleVariantTypeException(),
            0x80131532 => new MissingManifestResourceException(),
            0x80131534 => new TypeInitializationException(null, null),
            0x80131535 => new MarshalDirectiveException(),
            0x80131537 => new FormatException(),
            0x80131539 => new PlatformNotSupportedException(),
            0x8013153A => new InvalidProgramException(),
            0x8013153B => new OperationCanceledException(),
            0x80131541 => new DataMisalignedException(),
            0x80131543 => new TypeAccessException(),
            0x80131578 => new InsufficientExecutionStackException(),
            0x80131600 => new ApplicationException(),
            0x80131601 => new InvalidFilterCriteriaException(),
            0x80131603 => new TargetException(),
            0x80131605 => new CustomAttributeFormatException(),
            0x80131620 or 0x800A0039 => new IOException(),
            0x80131622 => new ObjectDisposedException(null),
            0x80004005 => new COMException(),
            _ => new COMException("0x" + ((uint)code).ToString("X8")),
        };
        exception.HResult = code;
        return exception;
    }
}
