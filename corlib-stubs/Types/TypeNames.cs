// Builds the names of types from their descriptors.
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>The names of types, as reflection spells them.</summary>
static unsafe class TypeNames
{
    enum Style
    {
        Simple,
        Text,
        Full,
    }

    static TypeCache simpleNames, texts, fullNames;

    /// <summary>List`1</summary>
    public static string Name(TypeDescriptor* type) => Cached(ref simpleNames, type, Style.Simple);

    /// <summary>System.Collections.Generic.List`1[System.Int32]</summary>
    public static string Text(TypeDescriptor* type) => Cached(ref texts, type, Style.Text);

    /// <summary>
    /// As Text, with the assembly of each argument. Null for a type that no name could find, such as a generic
    /// parameter.
    /// </summary>
    public static string? FullName(TypeDescriptor* type)
    {
        TypeDescriptor* root = TypeQueries.Root(type);
        bool hasName = TypeQueries.IsNamed(root) &&
            (!root->Has(TypeFlags.IsOpen) || TypeQueries.IsGenericDefinition(root));
        return hasName ? Cached(ref fullNames, type, Style.Full) : null;
    }

    public static string? QualifiedName(TypeDescriptor* type) =>
        FullName(type) is { } name ? name + ", " + AssemblyName(type) : null;

    public static string? Namespace(TypeDescriptor* type)
    {
        type = TypeQueries.Root(type);
        while (TypeQueries.Enclosing(type) != null)
            type = TypeQueries.Enclosing(type);
        return type->Details == null || type->Details->Namespace == null ? null : Decode(type->Details->Namespace);
    }

    public static string AssemblyName(TypeDescriptor* type)
    {
        TypeDetails* details = TypeQueries.Root(type)->Details;
        return details == null || details->Assembly == null ? "" : Decode(details->Assembly);
    }

    public static string Brackets(int rank, bool isVector)
    {
        string text = rank == 1 && !isVector ? "[*" : "[";
        for (int i = 1; i < rank; i++)
            text += ",";
        return text + "]";
    }

    /// <summary>
    /// Metadata's UTF-8. The library's own decoder is several kilobytes, and every program names types.
    /// </summary>
    public static string Decode(byte* text, bool escapes = false)
    {
        string result = Intrinsics.NewString(Decode(text, escapes, null));
        fixed (char* characters = result)
            Decode(text, escapes, characters);
        return result;
    }

    /// <summary>Gives the length. It only measures if <paramref name="output"/> is null.</summary>
    static int Decode(byte* text, bool escapes, char* output)
    {
        int length = 0;
        while (*text != 0)
        {
            int scalar = *text++;
            int following = scalar >= 0xF0 ? 3 : scalar >= 0xE0 ? 2 : scalar >= 0xC0 ? 1 : 0;
            if (following > 0)
                scalar &= 0x3F >> following;
            for (; following > 0 && *text >= 0x80; following--)
                scalar = scalar << 6 | *text++ & 0x3F;

            if (scalar > char.MaxValue)
            {
                Put(output, length++, 0xD7C0 + (scalar >> 10));
                scalar = 0xDC00 + (scalar & 0x3FF);
            }
            else if (escapes && scalar is ',' or '[' or ']' or '&' or '*' or '+' or '\\')
                Put(output, length++, '\\');
            Put(output, length++, scalar);
        }
        return length;
    }

    static void Put(char* output, int index, int unit)
    {
        if (output != null)
            output[index] = (char)unit;
    }

    static string Cached(ref TypeCache cache, TypeDescriptor* type, Style style)
    {
        var name = Unsafe.As<string?>(cache.Find(type));
        if (name is null)
            cache.Add(type, name = Spell(type, style));
        return name;
    }

    static string Spell(TypeDescriptor* type, Style style)
    {
        if (TypeQueries.HasElementType(type))
            return Spell(type->Element, style) +
                (type->IsArray ? Brackets(type->Rank, type->Kind == TypeKind.Vector) : type->IsPointer ? "*" : "&");
        if (Late.IsOpen && type->Kind == TypeKind.FunctionPointer && style != Style.Simple)
            return SignatureText(type);
        if (type->Kind == TypeKind.FunctionPointer)
            return style == Style.Simple || type->Details == null ? "" : Decode(type->Details->Name);
        if (style == Style.Simple || type->Kind == TypeKind.Parameter)
            return Decode(type->Details->Name, escapes: true);

        string text = Path(type);
        if (type->ArgumentCount == 0 || style == Style.Full && TypeQueries.IsGenericDefinition(type))
            return text;
        for (int i = 0; i < type->ArgumentCount; i++)
        {
            TypeDescriptor* argument = type->Details->Argument(i);
            string spelled = Spell(argument, style);
            if (style == Style.Full)
                spelled = string.Concat("[" + spelled, ", ", AssemblyName(argument) + "]");
            text += (i == 0 ? "[" : ",") + spelled;
        }
        return text + "]";
    }

    /// <summary>System.Void(System.Int32, System.String)</summary>
    static string SignatureText(TypeDescriptor* type)
    {
        int count = type->ArgumentCount - 1;
        string text = Spell(type->Details->Argument(count), Style.Text) + "(";
        for (int i = 0; i < count; i++)
            text += (i == 0 ? "" : ", ") + Spell(type->Details->Argument(i), Style.Text);
        return text + ")";
    }

    static string Path(TypeDescriptor* type)
    {
        TypeDetails* details = type->Details;
        string name = Decode(details->Name, escapes: true);
        if (details->Enclosing != null)
            return Path(details->Enclosing) + "+" + name;
        return details->Namespace == null ? name : Decode(details->Namespace, escapes: true) + "." + name;
    }
}
