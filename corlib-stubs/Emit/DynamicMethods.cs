// What DynamicMethod asks of the virtual machine. It, its ILGenerator and their checks are the class library's own.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Pencil;

[Alias("System.Reflection.Emit.AssemblyBuilder")]
static class DynamicCodeSwitch
{
    [ThreadStatic]
    static bool t_allowDynamicCode;

    static extern void ThrowDynamicCodeNotSupported();

    // Every way of emitting code starts here.
    [Replace]
    static void EnsureDynamicCodeSupported()
    {
        Intrinsics.NeedsLateCompiler("Reflection.Emit");
        if (!RuntimeFeature.IsDynamicCodeSupported && !t_allowDynamicCode)
            ThrowDynamicCodeNotSupported();
    }
}

[Alias("System.Reflection.Emit.DynamicMethod")]
sealed class DynamicMethodAlias
{
    public RuntimeType[] _parameterTypes = null!;
    public RuntimeType _returnType = null!;
}

[Alias("System.Reflection.Emit.DynamicScope")]
sealed class DynamicScope
{
    public readonly List<object?> m_tokens = null!;
}

[Alias("System.Reflection.Emit.DynamicResolver")]
sealed unsafe class DynamicResolver
{
    public readonly DynamicMethod m_method = null!;
    public readonly DynamicScope m_scope = null!;

    public extern byte[]? GetCodeInfo(out int stackSize, out int zeroesLocals, out int clauseCount);

    public extern byte[] GetLocalsSignature();

    public extern byte[]? GetRawEHInfo();

    public extern void GetEHInfo(int index, void* clause);

    public extern void ResolveToken(int token, out nint type, out nint method, out nint field);

    // DynamicCode frees the code, with no thread for finalizers.
    [Replace, Named("Finalize")]
    void RunFinalizer() { }
}

[Alias("System.ModuleHandle")]
struct DynamicModuleHandle
{
    [Replace]
    static IRuntimeMethodInfo GetDynamicMethod(RuntimeModule module, string name, byte[] signature, Resolver resolver)
    {
        Intrinsics.NeedsLateCompiler("Reflection.Emit");
        return new DynamicCode(module, Unsafe.As<DynamicResolver>(resolver));
    }
}

[Alias("System.Runtime.CompilerServices.RuntimeHelpers")]
static class DynamicCompilation
{
    [Replace]
    static void CompileMethod(MethodPointer method) => DynamicCode.Of(method)?.Compile();
}

[Alias("System.Signature")]
sealed class DynamicSignature
{
    RuntimeType[] _arguments;
    RuntimeType _returnTypeORfieldType;
    int _managedCallingConventionAndArgIteratorFlags;
    MethodPointer _pMethod;

    [Replace]
    DynamicSignature(
        IRuntimeMethodInfo method, RuntimeType[] parameters, RuntimeType result, CallingConventions convention)
    {
        _arguments = parameters;
        _returnTypeORfieldType = result;
        _managedCallingConventionAndArgIteratorFlags = (int)convention;
        _pMethod = method.Value;
    }
}

[Alias("System.Delegate")]
static class DynamicDelegates
{
    [Replace]
    static Delegate CreateDelegateNoSecurityCheck(Type type, object? target, RuntimeMethodHandle method)
    {
        Intrinsics.NeedsLateCompiler("Reflection.Emit");
        ArgumentNullException.ThrowIfNull(type);
        if ((object)type is not RuntimeType wanted)
            throw new ArgumentException(SR.GetResourceString("Argument_MustBeRuntimeType"), nameof(type));
        if (type.BaseType != typeof(MulticastDelegate))
            throw new ArgumentException(SR.GetResourceString("Arg_MustBeDelegate"), nameof(type));
        return Unsafe.As<RuntimeMethodHandle, DynamicCode>(ref method).TryBind(wanted, target) ??
            throw new ArgumentException(SR.GetResourceString("Arg_DlgtTargMeth"));
    }
}
