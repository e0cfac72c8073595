// Combining, comparing and hashing delegates. Reflection/DelegateBinding.cs makes them from a MethodInfo.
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
    /// <summary>One delegate of the invocation list, or null past its end.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static Delegate? InvocationAt(object multicast, int index)
    {
        var owner = Unsafe.As<MulticastDelegateAlias>(multicast);
        return index < owner._invocationCount
            ? Unsafe.As<Delegate>(Unsafe.As<object[]>(owner._invocationList!)[index])
            : null;
    }

    public static void ThrowNullTarget() => throw new ArgumentException(SR.GetResourceString("Arg_DlgtNullInst"));

    public static void ThrowAsynchronous() => throw new PlatformNotSupportedException();

    [PerType]
    public static nint MulticastThunk<T>(MulticastDelegate self) => Intrinsics.MulticastThunk<T>();

    /// <summary>A single delegate is its own only invocation.</summary>
    public static DelegateAlias Invocation(MulticastDelegateAlias owner, int index) =>
        Unsafe.As<DelegateAlias>((object?)InvocationAt(owner, index) ?? owner);

    public static DelegateAlias Last(MulticastDelegateAlias owner) => Invocation(owner, InvocationCount(owner) - 1);

    public static object? TargetOf(DelegateAlias single) => single._methodPtrAux == 0 ? single._target : null;

    public static nint CodeOf(DelegateAlias single) =>
        single._methodPtrAux == 0 ? single._methodPtr : single._methodPtrAux;

    public static int InvocationCount(MulticastDelegateAlias owner) =>
        owner._invocationCount == 0 ? 1 : (int)owner._invocationCount;
}

[Alias("System.Delegate")]
sealed partial class DelegateAlias
{
    public object? _target;
    public nint _methodPtr;
    public object? _methodBase; // Its MethodInfo, once that is known.

    // The code to call, in an open delegate that was made by reflection or from a pointer. Such a one is its own
    // target.
    public nint _methodPtrAux;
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
        Unsafe.As<DelegateAlias>(result)._methodPtr =
            Delegates.MulticastThunk<Exact>(Unsafe.As<MulticastDelegate>(this));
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
            if (Delegates.TargetOf(mine) != Delegates.TargetOf(theirs) ||
                Delegates.CodeOf(mine) != Delegates.CodeOf(theirs))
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
            hash = (hash * 33 + RuntimeHelpers.GetHashCode(Delegates.TargetOf(invocation))) * 33 +
                (int)Delegates.CodeOf(invocation);
        }
        return hash;
    }

    [Replace]
    public object? GetTarget() => Delegates.TargetOf(Delegates.Last(this));

    [Replace]
    public MethodInfo GetMethodImpl() => DelegateBinding.MethodOf(Delegates.Last(this));
}
