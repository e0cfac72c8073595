using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// A delegate runs as <c>_methodPtr(_target, arguments)</c>. A multicast one is its own target, and its code is a
/// thunk that runs its invocation list.
/// </summary>
[StackTraceHidden]
static class Delegates
{
    /// <summary>Null after the last.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Delegate? InvocationAt(object multicast, int index)
    {
        var owner = Unsafe.As<MulticastDelegateAlias>(multicast);
        return index < owner._invocationCount ? Unsafe.As<Delegate>(Unsafe.As<object[]>(owner._invocationList!)[index]) : null;
    }

    public static void ThrowNullTarget() => throw new ArgumentException(SR.GetResourceString("Arg_DlgtNullInst"));

    [PerType]
    public static nint MulticastThunk<T>(MulticastDelegate self) => Intrinsics.MulticastThunk<T>();

    /// <summary>A single delegate is its own only invocation.</summary>
    public static DelegateAlias Invocation(MulticastDelegateAlias owner, int index) =>
        Unsafe.As<DelegateAlias>((object?)InvocationAt(owner, index) ?? owner);

    public static int InvocationCount(MulticastDelegateAlias owner) => owner._invocationCount == 0 ? 1 : (int)owner._invocationCount;
}

[Alias("System.Delegate")]
sealed class DelegateAlias
{
    public object? _target;
    public nint _methodPtr;

    [Replace]
    public object? DynamicInvokeImpl(object?[]? arguments)
    {
        Intrinsics.Unsupported("Delegate.DynamicInvoke needs reflection on methods");
        return null;
    }
}

[Alias("System.MulticastDelegate")]
sealed class MulticastDelegateAlias
{
    public object? _invocationList;
    public nint _invocationCount;

    [Replace]
    public MulticastDelegate NewMulticastDelegate(object[] invocations, int count, bool isMulticastAlready)
    {
        var result = Unsafe.As<MulticastDelegateAlias>(Objects.Clone(this));
        result._invocationList = invocations;
        result._invocationCount = count;
        Unsafe.As<DelegateAlias>(result)._target = result;
        Unsafe.As<DelegateAlias>(result)._methodPtr = Delegates.MulticastThunk<Exact>(Unsafe.As<MulticastDelegate>(this));
        return Unsafe.As<MulticastDelegate>(result);
    }

    [Replace]
    public override bool Equals(object? value)
    {
        if (value is null || value.GetType() != GetType())
            return false;
        var other = Unsafe.As<MulticastDelegateAlias>(value);
        if (other._invocationCount != _invocationCount)
            return false;
        for (int i = 0; i < Delegates.InvocationCount(this); i++)
        {
            DelegateAlias mine = Delegates.Invocation(this, i), theirs = Delegates.Invocation(other, i);
            if (mine._target != theirs._target || mine._methodPtr != theirs._methodPtr)
                return false;
        }
        return true;
    }

    [Replace]
    public override int GetHashCode()
    {
        int hash = RuntimeHelpers.GetHashCode(GetType());
        for (int i = 0; i < Delegates.InvocationCount(this); i++)
        {
            DelegateAlias invocation = Delegates.Invocation(this, i);
            hash = (hash * 33 + RuntimeHelpers.GetHashCode(invocation._target)) * 33 + (int)invocation._methodPtr;
        }
        return hash;
    }

    [Replace]
    public object? GetTarget() => Delegates.Invocation(this, Delegates.InvocationCount(this) - 1)._target;

    [Replace]
    public MethodInfo GetMethodImpl()
    {
        Intrinsics.Unsupported("Delegate.Method needs reflection on methods");
        return null;
    }
}
