// MethodBase.Invoke and Activator.CreateInstance, through the invokers that the compiler makes.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>Calls methods whose arguments the library has checked, each given by its address.</summary>
[StackTraceHidden]
static unsafe class Invocation
{
    /// <summary>The code that takes <paramref name="target"/> as its first argument.</summary>
    public static nint CodeOn(LoadedMethod method, object target)
    {
        CatalogEntry* entry = method.Entry;
        if (entry->Resolver != 0)
            return ((delegate*<object, nint>)Catalog.Function(entry->Resolver))(target);
        return entry->Boxed != 0 ? Catalog.Function(entry->Boxed) : throw method.Missing();
    }

    public static object? Call(LoadedMethod method, object? target, void** arguments)
    {
        if (method.Entry->Invoker == 0)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLike"));
        var invoke = (delegate*<nint, void**, object?>)Catalog.Function(method.Entry->Invoker);
        RuntimeType[] types = method.Types;
        object? result;
        if (target is null || method.IsStatic)
        {
            if (Late.IsOpen && method.Entry->Code == 0)
                throw new BadImageFormatException();
            result = invoke(Catalog.Function(method.Entry->Code), arguments);
        }
        else
        {
            if (method.Owner.Type.IsNullableOfT)
                target = BoxOfNullable(target, method.Owner.Type);
            void** all = stackalloc void*[types.Length];
            all[0] = Unsafe.AsPointer(ref target);
            for (int i = 1; i < types.Length; i++)
                all[i] = arguments[i - 1];
            result = invoke(CodeOn(method, target), all);
        }
        return types[0].Descriptor->Kind == TypeKind.Pointer
            ? Pointer.Box((void*)(nint)result!, types[0].AsType)
            : result;
    }

    public static object? Construct(LoadedMethod constructor, void** arguments)
    {
        RuntimeType type = constructor.Owner.Type;
        // The code of a string's or a delegate's constructor is a static method.
        if (type.AsType == typeof(string) || Late.IsOpen && type.IsDelegate())
            return Call(constructor, null, arguments);
        if (type.Descriptor->IsArray)
            return ArrayMethods.Construct(type.AsType, arguments, constructor.Types.Length - 1);
        if (type.IsNullableOfT)
            return Boxing.Read(ref *(byte*)arguments[0], type.Descriptor->Element);
        _ = constructor.Entry;
        object made = Objects.New(type.Descriptor);
        // The commonest constructor needs no invoker.
        if (constructor.Types.Length == 1)
            ((delegate*<object, void>)CodeOn(constructor, made))(made);
        else
            Call(constructor, made, arguments);
        return made;
    }

    public static LoadedMethod? DefaultConstructor(RuntimeType type)
    {
        LoadedType loaded = LoadedType.Of(type);
        if (loaded.DefaultConstructor is not null)
            return loaded.DefaultConstructor;
        foreach (LoadedMethod method in loaded.Methods)
        {
            if (method.IsConstructor && !method.IsStatic && method.Row->Blob.Next[1] == 0)
                return loaded.DefaultConstructor = method;
        }
        return null;
    }

    public static object? CreateDefault(RuntimeType type, bool isPublicOnly, bool wrapsExceptions)
    {
        if (type.IsNullableOfT)
            return null;
        if (type.IsByRefLike)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_ByRefLike"));
        Intrinsics.MayUseMembers();
        bool isPlain = type.Descriptor->HoldsPrimitive;
        LoadedMethod? constructor = isPlain || Objects.ObstacleToNew(type.Descriptor) is not null
            ? null
            : DefaultConstructor(type);
        if (constructor is null)
            return type.IsActualValueType ? Objects.New(type.Descriptor) : throw Activation.NoConstructor(type.AsType);
        if (isPublicOnly && !constructor.IsPublic)
            throw new MissingMethodException(SR.Format(SR.GetResourceString("Arg_NoDefCTor"), type));
        _ = constructor.Entry;
        try
        {
            return Construct(constructor, null);
        }
        catch (Exception thrown) when (wrapsExceptions)
        {
            throw new TargetInvocationException(thrown);
        }
    }

    /// <summary>A box that holds the Nullable itself, which only reflection's own code ever sees.</summary>
    public static object BoxOfNullable(object? value, RuntimeType type)
    {
        if (!Late.IsOpen && type.Descriptor->Has(TypeFlags.IsMadeAtRunTime))
            throw Objects.Missing("the objects of " + type);
        object box = Objects.Allocate(type.Descriptor);
        Boxing.TryUnbox(value, ref Objects.Data(box), type.Descriptor);
        return box;
    }

    /// <summary>The address of a value, or of a variable that holds a reference.</summary>
    public static void* AddressOf(ref object? argument, RuntimeType type) =>
        type.IsActualValueType ? Unsafe.AsPointer(ref Objects.Data(argument!)) : Unsafe.AsPointer(ref argument);
}

// The library would otherwise emit a method for each one that is invoked twice. Those of a shape share an invoker.
[Alias("System.LocalAppContextSwitches")]
static class InvocationSwitches
{
    static bool ForceInterpretedInvoke { [Replace] get => true; }
    static bool ForceEmitInvoke { [Replace] get => false; }
}

// Stacks are scanned conservatively, so nothing on them needs to be declared.
[Alias("System.Runtime.GCFrameRegistration")]
unsafe struct FrameRegistration
{
    [Replace]
    static void RegisterForGCReporting(FrameRegistration* registration) { }

    [Replace]
    static void UnregisterForGCReporting(FrameRegistration* registration) { }
}
