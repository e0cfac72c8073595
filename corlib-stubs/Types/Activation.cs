// `new T()`, RuntimeHelpers.GetUninitializedObject and RunClassConstructor. None of them needs reflection's catalog.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Objects that are made without a newobj.</summary>
static unsafe class Activation
{
    public static void ThrowNoConstructor(Type type) => throw new NoConstructorException();

    public static Exception FailureOfNew(Exception thrown, Type type) =>
        thrown is NoConstructorException ? NoConstructor(type) : new TargetInvocationException(thrown);

    public static Exception NoConstructor(Type type)
    {
        TypeDescriptor* descriptor = TypeDescriptor.Of(type);
        string reason = Objects.ObstacleToNew(descriptor) ?? "No parameterless constructor defined.";
        string message = SR.Format(SR.GetResourceString("Activator_CannotCreateInstance"), type, reason);
        return descriptor->Has(TypeFlags.IsDelegate)
            ? new ArgumentException(message)
            : new MissingMethodException(message);
    }

    public static object NewUninitialized(TypeDescriptor* type)
    {
        if (Objects.ObstacleToNew(type) is { } obstacle)
        {
            bool isIncomplete = TypeQueries.IsNamed(type) && type->Has(TypeFlags.IsAbstract | TypeFlags.IsOpen);
            throw isIncomplete ? new MemberAccessException(obstacle) : new ArgumentException(obstacle);
        }
        if (type->Has(TypeFlags.IsByRefLike))
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLike"));
        if (type->Has(TypeFlags.IsNullable))
            type = type->Element;
        Intrinsics.MayMakeObjects();
        RunStaticConstructor(TypeDescriptor.AsType(type));
        return Objects.New(type);
    }

    public static void RunStaticConstructor(Type type)
    {
        Intrinsics.RunStaticConstructor(type);
        OpenTypeQueries.Instance?.RunStaticConstructor(Unsafe.As<RuntimeType>(type));
    }

    /// <summary>
    /// Tells a missing constructor from one that throws MissingMethodException. Programs never see it.
    /// </summary>
    sealed class NoConstructorException : Exception;
}

[Alias("System.Activator")]
static class ActivatorAlias
{
    [Replace]
    public static T CreateInstance<T>()
    {
        try
        {
            return Intrinsics.New<T>();
        }
        catch (Exception thrown)
        {
            throw Activation.FailureOfNew(thrown, typeof(T));
        }
    }
}
