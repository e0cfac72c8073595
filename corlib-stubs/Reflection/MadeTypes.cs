// Generic instances, pointers and byrefs that reflection asks for by their parts, as MakeGenericType does.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// Finds the type of a given shape. An open program asks the late compiler for it. A closed one looks among the
/// compiled types or, failing that, makes a descriptor: such a type can be named, compared and looked into, but has no
/// code and no objects.
/// </summary>
static unsafe class MadeTypes
{
    const int PoolSize = 8 << 20, BucketsIfOpen = 1021;

    // Relative pointers reach only 2 GB, so descriptors must lie in the program's own memory.
    struct Pool
    {
        public fixed long Words[PoolSize / sizeof(long)];
    }

    // Kept apart, so that no static constructor has the pool to initialise.
    static class Memory
    {
        public static Pool Pool;
        public static int Used;
    }

    // A chain only ever gains a new head, so it can be searched without the lock.
    sealed class Shape(RuntimeType type, Shape? next)
    {
        public readonly RuntimeType Type = type;
        public readonly Shape? Next = next;
    }

    static Shape?[]? shapes;

    /// <summary>Zeroed memory that lasts, within reach of the catalog.</summary>
    public static byte* Reserve(int size)
    {
        lock (Catalog.Gate)
        {
            if (size > PoolSize - Memory.Used)
                throw new OutOfMemoryException();
            byte* start = (byte*)Unsafe.AsPointer(ref Memory.Pool) + Memory.Used;
            Memory.Used += size + 7 & ~7;
            return start;
        }
    }

    public static RuntimeType[] ArgumentsOf(RuntimeType type)
    {
        var arguments = new RuntimeType[type.Descriptor->ArgumentCount];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = TypeQueries.AsRuntimeType(type.Descriptor->Details->Argument(i));
        return arguments;
    }

    /// <summary>A copy that can hold any Type.</summary>
    public static Type[] AsTypes(RuntimeType[] types) => new ReadOnlySpan<Type>(Unsafe.As<Type[]>(types)).ToArray();

    public static bool AreSame(ReadOnlySpan<RuntimeType> a, ReadOnlySpan<RuntimeType> b)
    {
        bool areSame = a.Length == b.Length;
        for (int i = 0; areSame && i < a.Length; i++)
            areSame = a[i] == b[i];
        return areSame;
    }

    public static int IndexOf(List<RuntimeType> types, RuntimeType wanted)
    {
        int index = types.Count - 1;
        while (index >= 0 && types[index] != wanted)
            index--;
        return index;
    }

    public static RuntimeType Instance(RuntimeType definition, RuntimeType[] arguments) =>
        AreSame(arguments, LoadedType.Of(definition).Arguments)
            ? definition
            : Get(definition.Descriptor->Kind, definition.Descriptor, arguments);

    /// <summary>A pointer or a byref.</summary>
    public static RuntimeType Holder(TypeKind kind, RuntimeType element)
    {
        if (element.Descriptor->Kind == TypeKind.ByRef)
        {
            string what = kind == TypeKind.ByRef ? "a ByRef of" : "a pointer to";
            throw new TypeLoadException($"Could not create {what} a ByRef. Type: '{element}'. Assembly: '" +
                $"{TypeNames.AssemblyName(element.Descriptor)}'.");
        }
        return Get(kind, element.Descriptor, []);
    }

    /// <summary>The result comes after the parameters.</summary>
    public static RuntimeType FunctionPointer(RuntimeType[] types) => Get(TypeKind.FunctionPointer, null, types);

    /// <summary>The type of this shape, if it has been asked for before.</summary>
    public static RuntimeType? Find(TypeKind kind, TypeDescriptor* head, RuntimeType[] arguments)
    {
        for (Shape? shape = shapes is null ? null : Bucket(head, arguments); shape is not null; shape = shape.Next)
        {
            TypeDescriptor* type = shape.Type.Descriptor;
            bool isSame = type->Kind == kind && Head(type) == head && type->ArgumentCount == arguments.Length;
            for (int i = 0; isSame && i < arguments.Length; i++)
                isSame = type->Details->Argument(i) == arguments[i].Descriptor;
            if (isSame)
                return shape.Type;
        }
        return null;
    }

    public static RuntimeType MethodParameter(LoadedMethod method, int position, byte* name)
    {
        if (Late.IsOpen)
        {
            RuntimeType parameter = LateMetadata.MethodParameter(method.Owner.Type, method.Row->Token, position);
            LoadedType.Of(parameter).DeclaringMethod = method;
            return parameter;
        }
        lock (Catalog.Gate)
        {
            TypeDescriptor* type = New(TypeKind.Parameter, ElementCode.MethodParameter, TypeFlags.IsOpen, []);
            type->Rank = (byte)position;
            type->Details->Name = name;
            type->Details->Enclosing = method.Owner.Definition.Type.Descriptor;
            type->Details->Assembly = method.Owner.Type.Descriptor->Details->Assembly;
            LoadedType.Of(TypeQueries.AsRuntimeType(type)).DeclaringMethod = method;
            return TypeQueries.AsRuntimeType(type);
        }
    }

    // What a type is made from, besides its arguments.
    static TypeDescriptor* Head(TypeDescriptor* type) =>
        type->Details == null ? type->Element : type->Details->Definition;

    static ref Shape? Bucket(TypeDescriptor* head, ReadOnlySpan<RuntimeType> arguments)
    {
        nuint hash = (nuint)head;
        foreach (RuntimeType argument in arguments)
            hash = hash * 31 + (nuint)argument.Descriptor;
        return ref shapes![hash / 8 % (uint)shapes.Length];
    }

    static void Remember(RuntimeType type)
    {
        ref Shape? bucket = ref Bucket(Head(type.Descriptor), ArgumentsOf(type));
        bucket = new Shape(type, bucket);
    }

    static RuntimeType Get(TypeKind kind, TypeDescriptor* head, RuntimeType[] arguments)
    {
        if (Late.IsOpen)
            return Find(kind, head, arguments) ?? AskFor(kind, head, arguments);
        lock (Catalog.Gate)
        {
            if (shapes is null)
            {
                shapes = new Shape?[Catalog.Header->TypeCount | 1];
                for (int i = 1; i < Catalog.Header->TypeCount; i++)
                {
                    if (Catalog.Type(i).IsConstructedGenericType ||
                        Catalog.Type(i).Descriptor->Kind is >= TypeKind.Pointer and < TypeKind.Parameter)
                        Remember(Catalog.Type(i));
                }
            }
            return Find(kind, head, arguments) ??
                (kind <= TypeKind.Value ? MakeInstance(head, arguments) : MakeHolder(kind, head, arguments));
        }
    }

    static RuntimeType AskFor(TypeKind kind, TypeDescriptor* head, RuntimeType[] arguments)
    {
        RuntimeType type = LateMetadata.MakeType((int)kind, head, arguments);
        lock (Catalog.Gate)
        {
            shapes ??= new Shape?[BucketsIfOpen];
            Remember(type);
        }
        return type;
    }

    static RuntimeType MakeHolder(TypeKind kind, TypeDescriptor* element, RuntimeType[] arguments)
    {
        ElementCode code = kind == TypeKind.ByRef
            ? ElementCode.ByRef
            : kind == TypeKind.Pointer ? ElementCode.Pointer : ElementCode.FunctionPointer;
        TypeDescriptor* type = New(kind, code, element == null ? 0 : element->Flags & TypeFlags.IsOpen, arguments);
        type->Element = element;
        if (element != null)
            type->Details = null;
        Remember(TypeQueries.AsRuntimeType(type));
        return TypeQueries.AsRuntimeType(type);
    }

    static RuntimeType MakeInstance(TypeDescriptor* definition, RuntimeType[] arguments)
    {
        bool isNullable = definition == TypeDescriptor.Of(typeof(Nullable<>));
        TypeFlags flags = definition->Flags & ~TypeFlags.IsOpen | (isNullable ? TypeFlags.IsNullable : 0);
        TypeDescriptor* type = New(definition->Kind, definition->Code, flags, arguments);
        type->Element = isNullable ? arguments[0].Descriptor : definition->Element;
        TypeDetails* details = type->Details;
        TypeDetails* pattern = definition->Details;
        details->Name = pattern->Name;
        details->Namespace = pattern->Namespace;
        details->Assembly = pattern->Assembly;
        details->Enclosing = pattern->Enclosing;
        details->Members = pattern->Members;
        details->Attributes = pattern->Attributes;
        details->Definition = definition;
        RuntimeType made = TypeQueries.AsRuntimeType(type);
        // The type is recorded before its base is resolved, because the base may have it as a type argument.
        Remember(made);
        LoadedType loaded = LoadedType.Of(made);
        if (definition->Base != null)
            type->Base = loaded.Module.TypeIn(loaded.Row, arguments, []).Descriptor;
        return made;
    }

    static TypeDescriptor* New(TypeKind kind, ElementCode code, TypeFlags flags, RuntimeType[] arguments)
    {
        var type = (TypeDescriptor*)Reserve(
            sizeof(TypeDescriptor) + sizeof(TypeDetails) + arguments.Length * sizeof(Relative));
        type->Header = TypeDescriptor.Of(typeof(object))->Header;
        type->Number = type->LastSubtype = uint.MaxValue;
        type->Flags = flags | TypeFlags.IsMadeAtRunTime;
        type->Kind = kind;
        type->Code = code;
        type->ArgumentCount = (byte)arguments.Length;
        type->Details = (TypeDetails*)(type + 1);
        for (int i = 0; i < arguments.Length; i++)
        {
            type->Details->SetArgument(i, arguments[i].Descriptor);
            type->Flags |= arguments[i].Descriptor->Flags & TypeFlags.IsOpen;
        }
        return type;
    }
}
