// What surrounds calls between managed and native code, in both directions.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Pencil;

/// <summary>The steps that the compiler puts around a call of native code, and around a callback.</summary>
static class NativeCalls
{
    public static void ClearError() => Marshal.SetLastSystemError(0);

    public static void SaveError() => Marshalling.LastError = Marshal.GetLastSystemError();

    [Import("pencil_leave_managed")]
    public static extern void Leave();

    [Import("pencil_return_to_managed")]
    public static extern void Return();

    [Import("pencil_enter_callback")]
    public static extern void EnterCallback(nint arrival);

    [Import("pencil_leave_callback")]
    public static extern void LeaveCallback(nint arrival);
}

/// <summary>
/// Delegates as function pointers, and the reverse. A pointer is good for as long as its delegate lives.
/// </summary>
static class NativeDelegates
{
    /// <summary>A function pointer whose context is a weak handle to the delegate.</summary>
    sealed class Thunk
    {
        public readonly nint Pointer;
        public readonly nint Context;

        public Thunk(Delegate target, nint code)
        {
            Context = Handles.New(GCHandleType.WeakTrackResurrection, target, null);
            Pointer = NewThunk(code, Context);
            if (Pointer == 0)
                throw new OutOfMemoryException();
            lock (contexts)
                contexts[Pointer] = Context;
        }

        ~Thunk()
        {
            // The delegate's owner is being finalized too, and may yet use the pointer.
            if (Context != 0 && Volatile.Read(ref Handles.Target(Context)) is not null && Pointer != 0)
            {
                GC.ReRegisterForFinalize(this);
                return;
            }
            lock (contexts)
                contexts.Remove(Pointer);
            if (Pointer != 0)
                FreeThunk(Pointer);
            if (Context != 0)
                Handles.Free(Context);
        }
    }

    /// <summary>The target of a delegate that calls native code. It is laid out as a box is.</summary>
    sealed class NativeFunction(nint pointer)
    {
        public readonly nint Pointer = pointer;
    }

    static readonly ConditionalWeakTable<Delegate, Thunk> thunks = new();
    static readonly Dictionary<nint, nint> contexts = [];

    public static nint PointerFor(Delegate target, nint code)
    {
        if (Unsafe.As<DelegateAlias>(target)._target is NativeFunction function)
            return function.Pointer;
        lock (contexts)
        {
            if (!thunks.TryGetValue(target, out Thunk? thunk))
                thunks.Add(target, thunk = new Thunk(target, code));
            return thunk.Pointer;
        }
    }

    /// <summary>The delegate that a pointer was made for, or null.</summary>
    public static Delegate? Behind(nint pointer)
    {
        lock (contexts)
            return contexts.TryGetValue(pointer, out nint context)
                ? Unsafe.As<Delegate?>(Volatile.Read(ref Handles.Target(context)))
                : null;
    }

    public static Delegate Wrap(object? blank, nint pointer, nint code)
    {
        var fields =
            Unsafe.As<DelegateAlias>(blank ?? throw new ArgumentException(SR.GetResourceString("Arg_MustBeDelegate")));
        fields._target = new NativeFunction(pointer);
        fields._methodPtr = code;
        return Unsafe.As<Delegate>(fields);
    }

    public static object TargetOf(nint context)
    {
        object? target = Volatile.Read(ref Handles.Target(context));
        if (target is null)
            Environment.FailFast("A callback was made on a garbage collected delegate.");
        return target;
    }

    [Import("pencil_new_thunk")]
    static extern nint NewThunk(nint code, nint context);

    [Import("pencil_free_thunk")]
    static extern void FreeThunk(nint pointer);
}
