// The parts of the library's reflection that an open program compiles only if it runs them.
using System;

namespace Pencil;

// These list the fields of an attribute, and so lead to every kind of constant.
[Alias("System.Attribute")]
sealed class AttributeEquality
{
    [Rare]
    public override extern bool Equals(object? other);

    [Rare]
    public override extern int GetHashCode();
}

[Alias("System.Reflection.Emit.TypeBuilderInstantiation")]
static class BuilderInstances
{
    [Rare]
    static extern Type MakeGenericType(Type type, Type[] arguments);
}

[Alias("System.Reflection.RuntimeParameterInfo")]
sealed class ParameterDefaults
{
    [Rare]
    extern object? GetDefaultValueFromCustomAttributes();

    [Rare]
    extern object? GetDefaultValueFromCustomAttributeData();
}
