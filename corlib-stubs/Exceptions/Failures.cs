// The exceptions for failed checks and faults in compiled code, such as a null reference or an invalid cast.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>The mirror of Failure in runtime/exceptions/exceptions.h.</summary>
enum Failure
{
    NullReference,
    IndexOutOfRange,
    Overflow,
    CheckedOverflow,
    DivideByZero,
    OutOfMemory,
    ArrayTooLong,
    StringTooLong,
    ArrayTypeMismatch,
    InvalidCast,
    Unsupported,
}

/// <summary>Makes the exceptions that the runtime throws.</summary>
[StackTraceHidden]
static unsafe class Failures
{
    // Made at start-up, because there may be no room to make it when it is needed.
    static OutOfMemoryException? outOfMemory;

    public static void Initialize() =>
        outOfMemory = new OutOfMemoryException("Exception of type 'System.OutOfMemoryException' was thrown.");

    /// <summary>
    /// Returns the exception for the runtime to throw. Those that CoreLib throws on .NET are thrown from here instead,
    /// so that they have the same Source.
    /// </summary>
    [Export("pencil_new_failure")]
    static Exception? New(Failure failure, object? subject, TypeDescriptor* wanted)
    {
        Exception? exception = Make(failure, subject, wanted);
        bool isFromLibrary = failure is Failure.IndexOutOfRange or Failure.CheckedOverflow
                                     or Failure.ArrayTypeMismatch or Failure.InvalidCast;
        return isFromLibrary ? throw exception! : exception;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static Exception? Make(Failure failure, object? subject, TypeDescriptor* wanted) => failure switch
    {
        Failure.NullReference => new NullReferenceException(),
        Failure.IndexOutOfRange => new IndexOutOfRangeException(),
        Failure.Overflow or Failure.CheckedOverflow => new OverflowException(),
        Failure.DivideByZero => new DivideByZeroException(),
        Failure.OutOfMemory => outOfMemory,
        Failure.ArrayTooLong => new OutOfMemoryException("Array dimensions exceeded supported range."),
        Failure.StringTooLong => new OutOfMemoryException(),
        Failure.ArrayTypeMismatch => new ArrayTypeMismatchException(),
        Failure.InvalidCast => InvalidCast(TypeDescriptor.Of(Unsafe.As<Type>(subject)), wanted),
        _ => new NotSupportedException(Unsafe.As<string>(subject)),
    };

    static InvalidCastException InvalidCast(TypeDescriptor* actual, TypeDescriptor* wanted) =>
        new(Quoted("Unable to cast object of type '", actual, Quoted("' to type '", wanted, "'.")));

    // Three parts at a time, since joining more would bring in more of the class library.
    static string Quoted(string before, TypeDescriptor* type, string after) => before + CastName(type) + after;

    /// <summary>The type's name in the message of a failed cast, which leaves out the types that enclose it.</summary>
    static string CastName(TypeDescriptor* type)
    {
        if (type->IsArray)
            return CastName(type->Element) + TypeNames.Brackets(type->Rank, type->Kind == TypeKind.Vector);
        if (type->Kind > TypeKind.Value)
            return TypeNames.Text(type);
        string name = DefinitionName(type);
        for (int i = 0; i < type->ArgumentCount; i++)
            name = name + (i == 0 ? "[" : ",") + TypeNames.Text(type->Details->Argument(i));
        return type->ArgumentCount == 0 ? name : name + "]";
    }

    /// <summary>The namespace and name that metadata gives. A nested type has no namespace there.</summary>
    public static string DefinitionName(TypeDescriptor* type)
    {
        TypeDetails* details = type->Details;
        string name = TypeNames.Decode(details->Name);
        return details->Namespace == null ? name : TypeNames.Decode(details->Namespace) + "." + name;
    }
}
