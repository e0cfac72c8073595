// The attributes that metadata holds as flags or rows of their own (ECMA-335 II.21.2.1). A builder is given them like
// any other.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

static unsafe class PseudoAttributes
{
    /// <summary>Gives false if it is an ordinary attribute.</summary>
    public static bool Apply(BuiltModule module, int owner, int constructor, ReadOnlySpan<byte> bytes)
    {
        byte* name = NameOf(module.Native, constructor);
        Table table = BuiltModule.TableOf(owner);
        switch (name == null ? null : TypeNames.Decode(name), table)
        {
            case ("SerializableAttribute", Table.TypeDef):
                module.SetFlags(owner, 0x2000);
                break;
            case ("NonSerializedAttribute", Table.Field):
                module.SetFlags(owner, 0x80);
                break;
            case ("ComImportAttribute", Table.TypeDef):
                module.SetFlags(owner, (int)TypeAttributes.Import);
                break;
            case ("SpecialNameAttribute",
                Table.TypeDef or Table.MethodDef or Table.Field or Table.Property or Table.Event):
                module.SetFlags(owner, table switch
                {
                    Table.TypeDef => (int)TypeAttributes.SpecialName,
                    Table.MethodDef => (int)MethodAttributes.SpecialName,
                    _ => (int)FieldAttributes.SpecialName,
                });
                break;
            case ("InAttribute", Table.Param):
                module.SetFlags(owner, (int)ParameterAttributes.In);
                break;
            case ("OutAttribute", Table.Param):
                module.SetFlags(owner, (int)ParameterAttributes.Out);
                break;
            case ("OptionalAttribute", Table.Param):
                module.SetFlags(owner, (int)ParameterAttributes.Optional);
                break;
            case ("PreserveSigAttribute", Table.MethodDef):
                module.SetImplementationFlags(owner, (int)MethodImplAttributes.PreserveSig);
                break;
            case ("MethodImplAttribute", Table.MethodDef):
                ApplyImplementation(module, owner, new Arguments(bytes, FixedSize(module, constructor)));
                break;
            case ("FieldOffsetAttribute", Table.Field):
                module.AddRow(Table.FieldLayout, owner, NotNegative(new Arguments(bytes, sizeof(int)).Number), owner);
                break;
            case ("StructLayoutAttribute", Table.TypeDef):
                ApplyLayout(module, owner, new Arguments(bytes, FixedSize(module, constructor)));
                break;
            case ("DllImportAttribute", Table.MethodDef):
                ApplyImport(module, owner, new Arguments(bytes, Arguments.OneText));
                break;
            case ("MarshalAsAttribute", Table.Field or Table.Param):
                ApplyMarshalling(module, owner, new Arguments(bytes, FixedSize(module, constructor)));
                break;
            case ("MarshalAsAttribute", Table.Property):
                break; // It would matter only to COM.
            case ("SerializableAttribute" or "NonSerializedAttribute" or "ComImportAttribute" or "SpecialNameAttribute"
                or "InAttribute" or "OutAttribute" or "OptionalAttribute" or "PreserveSigAttribute"
                or "MethodImplAttribute" or "FieldOffsetAttribute" or "StructLayoutAttribute" or "DllImportAttribute"
                or "MarshalAsAttribute", _):
                throw Invalid();
            default:
                return false;
        }
        return true;
    }

    public static void AddImport(BuiltModule module, int method, string library, string symbol, int flags)
    {
        int reference = module.AddRow(Table.ModuleRef, 0, module.Text(library));
        module.AddRow(Table.ImplMap, method, flags, method, module.Text(symbol), reference);
        module.SetFlags(method, (int)MethodAttributes.PinvokeImpl);
    }

    [Import("pencil_late_name_of_attribute")]
    static extern byte* NameOf(LateModule* module, int constructor);

    // These constructors take nothing, a short or an enum.
    static int FixedSize(BuiltModule module, int constructor) => module.Loaded.Get(constructor)->Blob.Span switch
    {
        [_, 0, ..] => 0,
        [.., (byte)ElementCode.Int16] and { Length: 4 } => sizeof(short),
        _ => sizeof(int),
    };

    static ArgumentException Invalid() => new("Invalid custom attribute provided.");

    static int NotNegative(int value) => value >= 0 ? value : throw Invalid();

    static void ApplyImplementation(BuiltModule module, int method, Arguments arguments)
    {
        const int CodeType = (int)MethodImplAttributes.CodeTypeMask;
        module.SetImplementationFlags(method, (ushort)arguments.Number & ~CodeType);
        if (arguments["MethodCodeType"] is int kind)
            module.SetImplementationFlags(method, kind is >= 0 and <= CodeType ? kind : throw Invalid(), CodeType);
    }

    static void ApplyLayout(BuiltModule module, int type, Arguments arguments)
    {
        TypeAttributes layout = (LayoutKind)arguments.Number switch
        {
            LayoutKind.Sequential => TypeAttributes.SequentialLayout,
            LayoutKind.Explicit => TypeAttributes.ExplicitLayout,
            LayoutKind.Auto => TypeAttributes.AutoLayout,
            _ => throw Invalid(),
        };
        module.SetFlags(type, (int)layout, (int)TypeAttributes.LayoutMask);
        if (arguments["CharSet"] is int characters)
        {
            if (characters is < (int)CharSet.Ansi or > (int)CharSet.Auto)
                throw Invalid();
            module.SetFlags(type, characters - (int)CharSet.Ansi << 16, (int)TypeAttributes.StringFormatMask);
        }
        if (arguments["Pack"] is null && arguments["Size"] is null)
            return;
        int packing = arguments["Pack"] as int? ?? 0;
        if (packing is < 0 or > 128 || (packing & packing - 1) != 0)
            throw Invalid();
        module.AddRow(Table.ClassLayout, type, packing, NotNegative(arguments["Size"] as int? ?? 0), type);
    }

    // The flags are those of ECMA-335 II.23.1.8.
    static void ApplyImport(BuiltModule module, int method, Arguments arguments)
    {
        if (string.IsNullOrEmpty(arguments.Text))
            throw Invalid();
        int Choice(string name, int ifSet, int ifClear) => arguments[name] is int on ? on != 0 ? ifSet : ifClear : 0;
        int flags = (arguments["CallingConvention"] as int? ?? (int)CallingConvention.Winapi) << 8 & 0x700 |
            (arguments["CharSet"] is int characters and > 0 ? characters - 1 << 1 & 0x6 : 0) |
            Choice("ExactSpelling", 0x1, 0) | Choice("SetLastError", 0x40, 0) | Choice("BestFitMapping", 0x10, 0x20) |
            Choice("ThrowOnUnmappableChar", 0x1000, 0x2000);
        string symbol = arguments["EntryPoint"] as string ?? Catalog.Text(module.Loaded.Get(method)->Name);
        AddImport(module, method, arguments.Text, symbol, flags);
        const int PreserveSig = (int)MethodImplAttributes.PreserveSig;
        module.SetImplementationFlags(method, arguments["PreserveSig"] is 0 ? 0 : PreserveSig, PreserveSig);
    }

    // ECMA-335 II.23.4
    static void ApplyMarshalling(BuiltModule module, int owner, Arguments arguments)
    {
        const int NoSubType = 0x50;
        var bytes = new List<byte>();
        void Add(int? number)
        {
            if (number is not int value)
                return;
            if (value is < 0 or > 0x1fffffff)
                throw Invalid();
            int size = value < 0x80 ? 1 : value < 0x4000 ? 2 : 4;
            value |= size == 1 ? 0 : size == 2 ? 0x8000 : 3 << 30;
            while (size-- > 0)
                bytes.Add((byte)(value >> size * 8));
        }
        void AddText(object? text)
        {
            byte[] encoded = Encoding.UTF8.GetBytes(text as string ?? "");
            Add(encoded.Length);
            bytes.AddRange(encoded);
        }
        int? size = arguments["SizeConst"] as int?, index = arguments["SizeParamIndex"] as int?;
        Add(arguments.Number);
        switch ((UnmanagedType)arguments.Number)
        {
            case UnmanagedType.ByValTStr:
                Add(size ?? throw Invalid());
                break;
            case UnmanagedType.ByValArray:
                Add(size ?? 1);
                Add(arguments["ArraySubType"] as int?);
                break;
            case UnmanagedType.LPArray:
                Add(arguments["ArraySubType"] as int? ?? NoSubType);
                Add(size is null ? index : index ?? 0);
                Add(size);
                Add(size is null ? null : index is null ? 0 : 1);
                break;
            case UnmanagedType.CustomMarshaler:
                AddText(null);
                AddText(null);
                AddText(arguments["MarshalType"] ?? arguments["MarshalTypeRef"] ?? throw Invalid());
                AddText(arguments["MarshalCookie"]);
                break;
            default:
                Add(arguments["IidParameterIndex"] as int? ?? arguments["SafeArraySubType"] as int?);
                break;
        }
        module.AddRow(Table.FieldMarshal, owner, owner, module.Blob(CollectionsMarshal.AsSpan(bytes)));
        module.SetFlags(owner, BuiltModule.TableOf(owner) == Table.Field
            ? (int)FieldAttributes.HasFieldMarshal
            : (int)ParameterAttributes.HasFieldMarshal);
    }

    /// <summary>At most one fixed argument, and named ones that are numbers or texts. ECMA-335 II.23.3</summary>
    ref struct ArgumentReader(ReadOnlySpan<byte> bytes)
    {
        ReadOnlySpan<byte> rest = bytes;

        public readonly bool IsAtEnd => rest.IsEmpty;

        public int ReadNumber(int size)
        {
            int value = 0;
            ReadOnlySpan<byte> part = Take(size);
            while (size-- > 0)
                value = value << 8 | part[size];
            return value;
        }

        public string? ReadText()
        {
            int length = ReadNumber(1);
            if (length == 0xff)
                return null;
            int more = length < 0x80 ? 0 : length < 0xc0 ? 1 : 3;
            for (length &= more == 0 ? 0x7f : more == 1 ? 0x3f : 0x1f; more > 0; more--)
                length = length << 8 | ReadNumber(1);
            return Encoding.UTF8.GetString(Take(length));
        }

        ReadOnlySpan<byte> Take(int size)
        {
            ReadOnlySpan<byte> part = size <= rest.Length ? rest[..size] : throw Invalid();
            rest = rest[size..];
            return part;
        }
    }

    sealed class Arguments
    {
        public const int OneText = -1;
        const int TypeCode = 0x50, EnumCode = 0x55;

        public readonly int Number;
        public readonly string? Text;
        readonly Dictionary<string, object?> named = [];

        public Arguments(ReadOnlySpan<byte> bytes, int fixedSize)
        {
            var reader = new ArgumentReader(bytes);
            if (reader.ReadNumber(2) != 1)
                throw Invalid();
            if (fixedSize == OneText)
                Text = reader.ReadText();
            else
                Number = reader.ReadNumber(fixedSize);
            for (int count = reader.IsAtEnd ? 0 : reader.ReadNumber(2); count > 0; count--)
            {
                int code = reader.ReadNumber(2) >> 8; // The first byte tells a field from a property.
                if (code == EnumCode)
                    reader.ReadText();
                named[reader.ReadText() ?? throw Invalid()] = code switch
                {
                    (int)ElementCode.Boolean => reader.ReadNumber(1),
                    (int)ElementCode.Int16 => (int)(short)reader.ReadNumber(2),
                    (int)ElementCode.Int32 or EnumCode => reader.ReadNumber(4),
                    (int)ElementCode.String or TypeCode => reader.ReadText(),
                    _ => throw Invalid(),
                };
            }
        }

        public object? this[string name] => named.GetValueOrDefault(name);
    }
}
