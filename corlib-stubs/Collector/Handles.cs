// GCHandle, DependentHandle and weak references, over the runtime's handles.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>The mirror of runtime/collector/handles.h.</summary>
static unsafe class Handles
{
    public const GCHandleType Dependent = (GCHandleType)4;

    [Import("pencil_new_handle")]
    public static extern nint New(GCHandleType kind, object? target, object? other);

    [Import("pencil_free_handle")]
    public static extern void Free(nint handle);

    public static ref object? Target(nint handle) => ref Unsafe.AsRef<object?>((void*)handle);

    public static ref object? Other(nint handle) => ref Unsafe.Add(ref Target(handle), 1);

    /// <summary>
    /// The collector frees the handle with its owner. The class library keeps the kind in the lowest bit.
    /// </summary>
    public static nint NewWeak(object owner, object? target, bool tracksResurrection) =>
        tracksResurrection
            ? New(GCHandleType.WeakTrackResurrection, target, owner) | 1
            : New(GCHandleType.Weak, target, owner);

    public static ref object? WeakTarget(nint taggedHandle) => ref Target(taggedHandle & ~1);

    /// <summary>A weak reference that no constructor has run on has no handle.</summary>
    public static object? ReadWeak(nint taggedHandle) =>
        taggedHandle == 0 ? null : Volatile.Read(ref WeakTarget(taggedHandle));

    public static void WriteWeak(nint taggedHandle, object? target)
    {
        if (taggedHandle == 0)
            throw new InvalidOperationException(SR.GetResourceString("InvalidOperation_HandleIsNotInitialized"));
        WeakTarget(taggedHandle) = target;
    }
}

[Alias("System.Runtime.InteropServices.GCHandle")]
struct GCHandleAlias
{
    [Replace]
    static nint InternalAlloc(object? value, GCHandleType type) => Handles.New(type, value, null);

    [Replace]
    static void InternalFree(nint handle) => Handles.Free(handle);

    // The collector may clear the target during any allocation, so an earlier read of it must not be reused.
    [Replace]
    static object? InternalGet(nint handle) => Volatile.Read(ref Handles.Target(handle));

    [Replace]
    static void InternalSet(nint handle, object? value) => Handles.Target(handle) = value;

    [Replace]
    static object? InternalCompareExchange(nint handle, object? value, object? oldValue) =>
        Interlocked.CompareExchange(ref Handles.Target(handle), value, oldValue);
}

[Alias("System.Runtime.DependentHandle")]
struct DependentHandleAlias
{
    [Replace]
    static nint InternalAlloc(object? target, object? dependent) => Handles.New(Handles.Dependent, target, dependent);

    [Replace]
    static nint InternalAllocWithGCTransition(object? target, object? dependent) => InternalAlloc(target, dependent);

    [Replace]
    static object? InternalGetTarget(nint handle) => Volatile.Read(ref Handles.Target(handle));

    [Replace]
    static object? InternalGetDependent(nint handle) =>
        InternalGetTarget(handle) is null ? null : Volatile.Read(ref Handles.Other(handle));

    [Replace]
    static object? InternalGetTargetAndDependent(nint handle, out object? dependent)
    {
        object? target = InternalGetTarget(handle);
        dependent = InternalGetDependent(handle);
        return target;
    }

    [Replace]
    static void InternalSetDependent(nint handle, object? dependent) => Handles.Other(handle) = dependent;

    [Replace]
    static void InternalSetTargetToNull(nint handle) => Handles.Target(handle) = null;

    [Replace]
    static bool InternalFree(nint handle)
    {
        Handles.Free(handle);
        return true;
    }

    [Replace]
    static void InternalFreeWithGCTransition(nint handle) => Handles.Free(handle);
}

/// <summary>The collector frees its handle, so a WeakReference needs no finalizer, nor a thread for one.</summary>
[Alias("System.WeakReference")]
class WeakReferenceAlias
{
    nint _taggedHandle;

    nint WeakHandle
    {
        [Replace]
        get => _taggedHandle & ~1;
    }

    public virtual object? Target
    {
        [Replace]
        get => Handles.ReadWeak(_taggedHandle);
        [Replace]
        set => Handles.WriteWeak(_taggedHandle, value);
    }

    [Replace]
    void Create(object? target, bool trackResurrection) =>
        _taggedHandle = Handles.NewWeak(this, target, trackResurrection);

    [Replace, Named("Finalize")]
    protected virtual void RunFinalizer() { }
}

[Alias("System.WeakReference`1")]
sealed class WeakReferenceAlias<T> where T : class?
{
    nint _taggedHandle;

    T? Target
    {
        [Replace]
        get => Unsafe.As<T?>(Handles.ReadWeak(_taggedHandle));
    }

    [Replace]
    public void SetTarget(T target) => Handles.WriteWeak(_taggedHandle, target);

    [Replace]
    void Create(T target, bool trackResurrection) => _taggedHandle = Handles.NewWeak(this, target, trackResurrection);

    [Replace, Named("Finalize")]
    void RunFinalizer() { }
}
