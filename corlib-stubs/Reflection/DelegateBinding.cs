// Delegate.CreateDelegate, Delegate.Method and DynamicInvoke. A delegate is closed if its target is the method's first
// argument, and open if its caller passes every argument.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

[Flags]
[Alias("System.DelegateBindingFlags")]
enum BindingRules
{
    StaticOnly = 1,
    InstanceOnly = 2,
    OpenOnly = 4,
    ClosedOnly = 8,
    NeverClosedOverNull = 0x10,
    IgnoresCase = 0x20,
    IsRelaxed = 0x40,
}

/// <summary>Makes delegates from methods, and finds the method of a delegate.</summary>
static unsafe class DelegateBinding
{
    public static bool TryBind(DelegateAlias made, object? target, LoadedMethod method, BindingRules rules)
    {
        if (method.Info.ContainsGenericParameters)
            throw new ArgumentException(SR.GetResourceString("Arg_DlgtTargMeth"));
        LoadedType type = LoadedType.Of(made.GetType());
        RuntimeType[] offered = InvokeOf(type).Types, wanted = method.Types;
        int firstCount = wanted.Length + (method.IsStatic ? 0 : 1) - offered.Length; // One if the delegate is closed.
        bool isRelaxed = (rules & BindingRules.IsRelaxed) != 0;
        BindingRules forbidding = (firstCount == 0 ? BindingRules.ClosedOnly : BindingRules.OpenOnly) |
                                  (method.IsStatic ? BindingRules.InstanceOnly : BindingRules.StaticOnly) |
                                  (firstCount == 1 && target is null ? BindingRules.NeverClosedOverNull : 0);
        if (firstCount is not (0 or 1) || (rules & forbidding) != 0 || !Fits(wanted[0], offered[0], isRelaxed))
            return false;
        for (int i = 1; i < Math.Min(offered.Length, wanted.Length); i++)
        {
            if (!Fits(offered[^i], wanted[^i], isRelaxed))
                return false;
        }
        if (firstCount == 0 ? !TryOpen(made, type, target, method, offered) : !TryClose(made, target, method))
            return false;
        // The method of a closed delegate is the override that it calls.
        if (!Late.IsOpen || firstCount == 0 || method.Entry->Resolver == 0)
            made._methodBase = method.Info;
        return true;
    }

    /// <summary>What the open thunk of a delegate calls. An open program uses that only for virtual methods.</summary>
    [StackTraceHidden]
    public static nint CodeFor(object open, object? first)
    {
        var self = Unsafe.As<DelegateAlias>(open);
        return Late.IsOpen || Unsafe.As<MethodInfo>(self._methodBase!) is { IsVirtual: true } info &&
            LoadedMethod.Of(info).Entry->Resolver != 0
            ? ((delegate*<object?, nint>)self._methodPtrAux)(first)
            : self._methodPtrAux;
    }

    public static MethodInfo MethodOf(DelegateAlias single)
    {
        Intrinsics.MayNameDelegates();
        if (Late.IsOpen)
            single._methodBase ??= RealMethod(LateMembers.MethodAt(Delegates.CodeOf(single)));
        for (int i = 0; !Late.IsOpen && single._methodBase is null && i < Catalog.Header->MemberCount; i++)
        {
            if (Catalog.Function(NamedMembers.At(i)->Code) == single._methodPtr)
                single._methodBase = NamedMembers.Method(i);
        }
        return Unsafe.As<MethodInfo?>(single._methodBase) ??
               throw new NotSupportedException(Late.IsOpen
                   ? "The delegate was made from the address of something that is no method."
                   : "pencil knows the method of a delegate only if the class library did not make it.");
    }

    public static LoadedMethod InvokeOf(LoadedType type)
    {
        if (type.Invoke is not null)
            return type.Invoke;
        foreach (LoadedMethod method in type.Methods)
        {
            if (Catalog.Text(method.Row->Name) == "Invoke")
                return type.Invoke = method;
        }
        throw Objects.Missing("the members of " + type.Type);
    }

    public static bool Fits(RuntimeType given, RuntimeType wanted, bool isRelaxed)
    {
        TypeDescriptor* from = given.Descriptor;
        TypeDescriptor* to = wanted.Descriptor;
        if (from == to || !isRelaxed)
            return from == to;
        return from->IsReference ? TypeQueries.IsAssignable(from, to) : from->HoldsPrimitive && from->Code == to->Code;
    }

    // A struct that does not override Equals or GetHashCode runs a stub in place of that of ValueType.
    static MethodBase? RealMethod(LoadedMethod? method) =>
        method?.Owner.Type.AsType == typeof(ValueTypes)
            ? typeof(ValueType).GetMethod(Catalog.Text(method.Row->Name))
            : method?.Info;

    static bool TryOpen(DelegateAlias made, LoadedType type, object? target, LoadedMethod method, RuntimeType[] offered)
    {
        RuntimeType owner = method.Owner.Type;
        if (target is not null ||
            !method.IsStatic &&
            !Fits(offered[1], owner.IsActualValueType ? MadeTypes.Holder(TypeKind.ByRef, owner) : owner, true))
            return false;
        Intrinsics.MayBindDelegates();
        if (Late.IsOpen && method.Entry->Resolver == 0)
        {
            made._methodPtr = LateMetadata.OpenEntry(method.Native);
            return true;
        }
        CatalogEntry* thunk = type.FindEntry(CatalogEntry.OpenThunk);
        made._target = made;
        made._methodPtr = thunk != null
            ? Catalog.Function(thunk->Code)
            : throw Objects.Missing("the delegates of " + type.Type);
        made._methodPtrAux =
            Catalog.Function(method.Entry->Resolver != 0 ? method.Entry->Resolver : method.Entry->Code);
        return true;
    }

    static bool TryClose(DelegateAlias made, object? target, LoadedMethod method)
    {
        RuntimeType first = method.IsStatic ? method.Types[1] : method.Owner.Type;
        if (method.IsStatic && !first.Descriptor->IsReference || target is not null && !first.IsInstanceOfType(target))
            return false;
        made._target = target;
        made._methodPtr = method.IsStatic || target is null
            ? Catalog.Function(method.Entry->Code)
            : Invocation.CodeOn(method, target);
        return made._methodPtr != 0;
    }
}

sealed unsafe partial class DelegateAlias
{
    [Replace]
    static MulticastDelegate InternalAlloc(RuntimeType type)
    {
        Intrinsics.MayBindDelegates();
        return Unsafe.As<MulticastDelegate>(Objects.New(type.Descriptor));
    }

    [Replace]
    bool BindToMethodInfo(object? target, IRuntimeMethodInfo method, RuntimeType owner, BindingRules rules) =>
        DelegateBinding.TryBind(this, target, method.Value.Loaded, rules);

    [Replace]
    bool BindToMethodName(object? target, RuntimeType owner, string name, BindingRules rules)
    {
        StringComparison comparison = (rules & BindingRules.IgnoresCase) != 0
            ? StringComparison.OrdinalIgnoreCase
            : StringComparison.Ordinal;
        for (RuntimeType? level = owner; level is not null; level = level.GetParentType())
        {
            foreach (LoadedMethod method in LoadedType.Of(level).Methods)
            {
                if (!method.IsGeneric && name.Equals(Catalog.Text(method.Row->Name), comparison) &&
                    DelegateBinding.TryBind(this, target, method, rules))
                    return true;
            }
        }
        return false;
    }

    [Replace]
    object? DynamicInvokeImpl(object?[]? arguments)
    {
        Intrinsics.MayInvokeDelegates();
        return DelegateBinding.InvokeOf(LoadedType.Of(GetType())).Info.Invoke(this, arguments);
    }
}

/// <summary>The compiler's invokers and thunks count as methods of this.</summary>
static class Thunks;
