// The class Enum, over the members that a type's descriptor lists.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// The names and values of enums. The library has a copy of its formatting for each underlying type, and a boxed enum
/// would reach them all. Here a boxed value is widened, so it needs only the copy for ulong.
/// </summary>
static unsafe class Enums
{
    static class Cache<TStorage>
    {
        public static TypeCache Infos;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static EnumInfo<TStorage> Info<TStorage>(RuntimeType type) =>
        Unsafe.As<EnumInfo<TStorage>?>(Cache<TStorage>.Infos.Find(type.Descriptor)) ??
            MakeInfo<TStorage>(type.Descriptor);

    /// <summary>The array's elements have the size of the enum's, and it has one for each member.</summary>
    public static Array FillWithValues(Array array, RuntimeType type) => Fill(array, Info<ulong>(type).Values);

    public static Array NewUnderlyingArray(RuntimeType type)
    {
        int count = type.Descriptor->Details->Members->Count;
        return type.Descriptor->Code switch
        {
            ElementCode.SByte => new sbyte[count],
            ElementCode.Byte => new byte[count],
            ElementCode.Int16 => new short[count],
            ElementCode.UInt16 => new ushort[count],
            ElementCode.Int32 => new int[count],
            ElementCode.UInt32 => new uint[count],
            ElementCode.Int64 => new long[count],
            ElementCode.UInt64 => new ulong[count],
            _ => ArrayCreation.NewVector(ArrayCreation.ArrayType(type.Descriptor->Element, 1, isVector: true), count),
        };
    }

    public static string Format(RuntimeType type, char format, ref byte data)
    {
        TypeDescriptor* descriptor = type.Descriptor;
        ulong value = Read(ref data, descriptor->ElementSize);
        string? text = (format | 0x20) switch
        {
            'g' when !descriptor->Has(TypeFlags.IsFlagsEnum) => EnumAlias.GetNameInlined(Info<ulong>(type), value),
            'g' or 'f' => EnumAlias.FormatFlagNames(Info<ulong>(type), value),
            'x' => Hexadecimal(value, 2 * (int)descriptor->ElementSize),
            'd' => null,
            _ => throw EnumAlias.CreateInvalidFormatSpecifierException(),
        };
        return text ?? Number(value, descriptor);
    }

    public static NotSupportedException RareType() =>
        new("pencil does not support this for an enum whose underlying type is not an integer of a fixed size.");

    static ulong Read(ref byte data, uint size) => size switch
    {
        1 => data,
        2 => Unsafe.As<byte, ushort>(ref data),
        4 => Unsafe.As<byte, uint>(ref data),
        _ => Unsafe.As<byte, ulong>(ref data),
    };

    static string Number(ulong value, TypeDescriptor* type)
    {
        int unused = 64 - 8 * (int)type->ElementSize;
        return type->Code switch
        {
            ElementCode.SByte or ElementCode.Int16 or ElementCode.Int32 or ElementCode.Int64 or ElementCode.IntPtr =>
                ((long)value << unused >> unused).ToString(),
            ElementCode.Char => ((char)value).ToString(),
            ElementCode.Single or ElementCode.Double => throw RareType(),
            _ => value.ToString(),
        };
    }

    static string Hexadecimal(ulong value, int length)
    {
        string text = Intrinsics.NewString(length);
        fixed (char* digits = text)
        {
            for (int i = length - 1; i >= 0; i--, value >>= 4)
                digits[i] = "0123456789ABCDEF"[(int)value & 15];
        }
        return text;
    }

    static Array Fill(Array array, ulong[] values)
    {
        for (int i = 0; i < values.Length; i++)
            Bytes.CopyValues(ref Arrays.Element(array, i), ref Unsafe.As<ulong, byte>(ref values[i]), 1,
                TypeDescriptor.OfObject(array));
        return array;
    }

    static EnumInfo<TStorage> MakeInfo<TStorage>(TypeDescriptor* type)
    {
        ulong[] values = SortedMembers(type->Details->Members, out string[] names);
        var info = new EnumInfo<TStorage>(
            type->Has(TypeFlags.IsFlagsEnum), Unsafe.As<TStorage[]>(Fill(new TStorage[values.Length], values)), names)
        {
            ValuesAreSequentialFromZero = CountFromZero(values),
        };
        Cache<TStorage>.Infos.Add(type, info);
        return info;
    }

    static ulong[] SortedMembers(EnumMembers* members, out string[] names)
    {
        var values = new ulong[members->Count];
        names = new string[values.Length];
        byte* name = members->Names;
        bool isSorted = true;
        for (int i = 0; i < values.Length; i++)
        {
            values[i] = members->Value(i);
            isSorted &= i == 0 || values[i - 1] <= values[i];
            names[i] = TypeNames.Decode(name);
            while (*name++ != 0) { }
        }
        // The library's own sort, which is not stable: it decides which name is printed for a value that has two.
        if (!isSorted)
            GenericArraySortHelper<ulong, string>.IntroSort(
                values, names, 2 * (BitOperations.Log2((uint)values.Length) + 1));
        return values;
    }

    static bool CountFromZero(ulong[] values)
    {
        for (int i = 0; i < values.Length; i++)
        {
            if (values[i] != (ulong)i)
                return false;
        }
        return true;
    }
}

[Alias("System.Enum+EnumInfo`1")]
sealed class EnumInfo<TStorage>
{
    public bool HasFlagsAttribute;
    public bool ValuesAreSequentialFromZero;
    public TStorage[] Values;
    public string[] Names;

    // The real one sorts, which would compile a sort for each storage type.
    [Replace]
    public EnumInfo(bool hasFlagsAttribute, TStorage[] values, string[] names)
    {
        HasFlagsAttribute = hasFlagsAttribute;
        Values = values;
        Names = names;
    }
}

[Alias("System.Enum")]
sealed unsafe class EnumAlias
{
    public static extern string? GetNameInlined<TStorage>(EnumInfo<TStorage> info, TStorage value);

    public static extern string? FormatFlagNames<TStorage>(EnumInfo<TStorage> info, TStorage value);

    public static extern FormatException CreateInvalidFormatSpecifierException();

    [Replace, MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static EnumInfo<TStorage> GetEnumInfo<TStorage>(RuntimeType type, bool getNames) =>
        Enums.Info<TStorage>(type);

    [Replace]
    public static ElementCode InternalGetCorElementType(RuntimeType type) => type.Descriptor->Code;

    [Replace]
    public ElementCode InternalGetCorElementType() => TypeDescriptor.OfObject(this)->Code;

    [Replace]
    public static RuntimeType InternalGetUnderlyingType(RuntimeType type) =>
        TypeQueries.AsRuntimeType(type.Descriptor->Element);

    [Replace]
    public static object InternalBoxEnum(RuntimeTypeHandle type, long value)
    {
        Intrinsics.MayBoxEnums();
        return Boxing.Read(ref Unsafe.As<long, byte>(ref value), TypeDescriptor.Of(Type.GetTypeFromHandle(type)))!;
    }

    [Replace]
    public static string[] GetNamesNoCopy(RuntimeType type) => Enums.Info<ulong>(type).Names;

    [Replace]
    public static TEnum[] GetValues<TEnum>()
    {
        var type = Unsafe.As<RuntimeType>(typeof(TEnum));
        return Unsafe.As<TEnum[]>(Enums.FillWithValues(new TEnum[type.Descriptor->Details->Members->Count], type));
    }

    [Replace]
    public static Array GetValuesAsUnderlyingType(RuntimeType type) =>
        Enums.FillWithValues(Enums.NewUnderlyingArray(type), type);

    [Replace]
    public override string ToString() => Enums.Format(Unsafe.As<RuntimeType>(GetType()), 'G', ref Objects.Data(this));

    [Replace]
    public string ToString(string? format)
    {
        if (format?.Length > 1)
            throw CreateInvalidFormatSpecifierException();
        return Enums.Format(
            Unsafe.As<RuntimeType>(GetType()), string.IsNullOrEmpty(format) ? 'G' : format[0], ref Objects.Data(this));
    }

    [Replace]
    public static string ToString<TUnderlying, TStorage>(RuntimeType type, char format, ref byte data) =>
        Enums.Format(type, format, ref data);

    [Replace, Named("System.ISpanFormattable.TryFormat")]
    public bool TryFormat(Span<char> destination, out int written, ReadOnlySpan<char> format, IFormatProvider? provider)
    {
        if (format.Length > 1)
            throw CreateInvalidFormatSpecifierException();
        string text =
            Enums.Format(Unsafe.As<RuntimeType>(GetType()), format.IsEmpty ? 'G' : format[0], ref Objects.Data(this));
        bool fits = text.TryCopyTo(destination);
        written = fits ? text.Length : 0;
        return fits;
    }

    // C# cannot declare such an enum, and parsing one reaches Convert.ChangeType, DateTime and time zones.
    [Replace, Named("<TryParse>g__TryParseRareTypes|*")]
    public static bool TryParseRareTypes(
        RuntimeType type, ReadOnlySpan<char> text, bool ignoreCase, bool throwOnFailure, out long result) =>
        throw Enums.RareType();
}
