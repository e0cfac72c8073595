// Expression trees run in the library's interpreter. These replace the two places where it still makes code at run
// time: the delegate that calls the interpreter, and the Expression<TDelegate> of a lambda.
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

[Alias("System.Dynamic.Utils.DelegateHelpers", "System.Linq.Expressions")]
static unsafe class DelegateHelpers
{
    [Replace]
    [Named(".cctor")]
    static void Initialize() { }

    [Replace]
    static Delegate CreateObjectArrayDelegate(Type type, Func<object?[], object?> handler)
    {
        Intrinsics.MayInterpretDelegates();
        CatalogEntry* thunk = LoadedType.Of(type).FindEntry(CatalogEntry.ArrayThunk);
        if (thunk == null)
            return TypeDescriptor.Of(type)->Has(TypeFlags.IsMadeAtRunTime)
                ? new LateDelegate(handler)
                : throw Objects.Missing("the delegates of " + type);
        var made = Unsafe.As<DelegateAlias>(Objects.New(TypeDescriptor.Of(type)));
        made._target = handler;
        made._methodPtr = Catalog.Function(thunk->Code);
        return Unsafe.As<Delegate>(made);
    }
}

[Alias("System.Linq.Expressions.Expression", "System.Linq.Expressions")]
static unsafe class ExpressionAlias
{
    [Replace]
    static LambdaExpression CreateLambda(Type delegateType, Expression body, string? name, bool isTailCall,
        ReadOnlyCollection<ParameterExpression> parameters)
    {
        Type type = typeof(Expression<>).MakeGenericType(delegateType);
        return TypeDescriptor.Of(type)->Has(TypeFlags.IsMadeAtRunTime)
            ? Unsafe.As<LambdaExpression>(new LateLambda(delegateType, body, name, parameters))
            : (LambdaExpression)type.GetMethod("Create", BindingFlags.Static | BindingFlags.NonPublic)!.Invoke(
                null, [body, name, isTailCall, parameters])!;
    }
}

[Alias("System.Linq.Expressions.ExpressionN`1", "System.Linq.Expressions")]
class LambdaWithParameters<TDelegate>
{
    public extern LambdaWithParameters(Expression body, IReadOnlyList<ParameterExpression> parameters);

    internal virtual Type TypeCore => null!;
    internal virtual string? NameCore => null;

    internal virtual extern Expression<TDelegate> Rewrite(Expression body, ParameterExpression[]? parameters);
}

/// <summary>
/// A lambda whose Expression&lt;TDelegate&gt; was not compiled. It differs from one only in its own type.
/// </summary>
sealed class LateLambda(Type type, Expression body, string? name, IReadOnlyList<ParameterExpression> parameters)
    : LambdaWithParameters<LateDelegate>(body, parameters)
{
    internal override Type TypeCore => type;
    internal override string? NameCore => name;

    internal override Expression<LateDelegate> Rewrite(Expression body, ParameterExpression[]? changed) =>
        Unsafe.As<Expression<LateDelegate>>(new LateLambda(type, body, name,
            changed ?? (IReadOnlyList<ParameterExpression>)Unsafe.As<LambdaExpression>(this).Parameters));
}
