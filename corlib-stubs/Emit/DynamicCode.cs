// The code of a DynamicMethod: its first call, its delegates and Invoke. late/emit/dynamic-blocks.h says how it lives.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Pencil;

/// <summary>Its address is the method's handle.</summary>
sealed unsafe class DynamicCode : IRuntimeMethodInfo
{
    public readonly RuntimeModule Module;
    public readonly DynamicResolver Resolver;
    public readonly nint Stub;

    /// <summary>The result, then the parameters.</summary>
    public readonly RuntimeType[] Types;

    DynamicBody? body;
    nint code, entry, invoker;

    public DynamicCode(RuntimeModule module, DynamicResolver resolver)
    {
        Module = module;
        Resolver = resolver;
        var method = Unsafe.As<DynamicMethodAlias>(Method);
        Types = [method._returnType, .. method._parameterTypes];
        Stub = DynamicRemains.Add(this, &CompileAtFirstCall);
    }

    public DynamicMethod Method => Resolver.m_method;
    public MethodPointer Value => new() { m_handle = Objects.AddressOf(this) };

    /// <summary>Where a call can go now.</summary>
    public nint Target => Volatile.Read(ref code) is var known && known != 0 ? known : Stub;

    /// <summary>The same, but it never changes, so that delegates are equal.</summary>
    public nint Entry => Interlocked.CompareExchange(ref entry, Target, 0) is var known && known != 0 ? known : entry;

    /// <summary>Null for any other method.</summary>
    public static DynamicCode? Of(MethodPointer method) =>
        Late.IsOpen ? Objects.At(method.m_handle) as DynamicCode : null;

    /// <summary>The one that has this address in its code, or null.</summary>
    [Import("pencil_late_dynamic_method_at")]
    public static extern DynamicCode? At(nint address);

    public nint Compile()
    {
        // It compiles no other, so each thread holds one such lock at most.
        lock (this)
        {
            if (code == 0)
                Volatile.Write(ref code, (body ??= new DynamicBody(this)).Compile());
            return code;
        }
    }

    /// <summary>Null if the signatures do not fit.</summary>
    public Delegate? TryBind(RuntimeType type, object? target)
    {
        RuntimeType[] offered = DelegateBinding.InvokeOf(LoadedType.Of(type)).Types;
        bool isOpen = offered.Length == Types.Length;
        bool canTakeTarget = isOpen
            ? target is null
            : offered.Length + 1 == Types.Length && Types[1].Descriptor->IsReference &&
              (target is null || Types[1].IsInstanceOfType(target));
        if (!canTakeTarget || !DelegateBinding.Fits(Types[0], offered[0], isRelaxed: true))
            return null;
        for (int i = 1; i < offered.Length; i++)
        {
            if (!DelegateBinding.Fits(offered[^i], Types[^i], isRelaxed: true))
                return null;
        }
        var made = Unsafe.As<DelegateAlias>(Objects.New(type.Descriptor));
        made._methodBase = Method;
        made._target = isOpen ? made : target;
        made._methodPtr = isOpen ? OpenThunk(type) : Entry;
        made._methodPtrAux = isOpen ? Entry : 0;
        return Unsafe.As<Delegate>(made);
    }

    public object? Invoke(void** arguments)
    {
        if (invoker == 0 && (invoker = LateMetadata.Invoker(Types)) == 0)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLike"));
        object? result = ((delegate*<nint, void**, object?>)invoker)(Target, arguments);
        GC.KeepAlive(this);
        return Types[0].Descriptor->Kind == TypeKind.Pointer
            ? Pointer.Box((void*)(nint)result!, Types[0].AsType)
            : result;
    }

    static nint CompileAtFirstCall(nint cell) => At(cell)!.Compile();

    [Import("pencil_late_pointer_thunk")]
    static extern nint OpenThunk(RuntimeType type);
}
