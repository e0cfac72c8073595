// The GUID that .NET gives a type without a GuidAttribute: a hash of what COM would know of it (RFC 4122, 4.3).
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

static unsafe class TypeGuids
{
    static ReadOnlySpan<byte> NameSpace =>
        [0x69, 0xf9, 0xcb, 0xc9, 0xda, 0x05, 0x11, 0xd1, 0x94, 0x08, 0x00, 0x00, 0xf8, 0x08, 0x34, 0x60];

    public static Guid Of(Type type)
    {
        if (type.IsGenericType)
            type = type.GetGenericTypeDefinition();
        List<byte> name = [.. NameSpace, .. Encoding.Unicode.GetBytes(type.FullName!)];
        if (type.IsInterface)
            AddMembers(name, LoadedType.Of(type));
        else
            AddAssembly(name, type.Assembly.GetName());
        if (name.Count % 2 != 0)
            name.Add(0);
        byte[] hash = Md5(name);
        (hash[6], hash[8]) = ((byte)(hash[6] & 0x0f | 0x30), (byte)(hash[8] & 0x3f | 0x80));
        return new Guid(hash, bigEndian: true);
    }

    // The major version stands in the minor's place too.
    static void AddAssembly(List<byte> name, AssemblyName assembly)
    {
        name.AddRange(Encoding.Unicode.GetBytes(assembly.Name!.ToLowerInvariant().Replace('.', '_').Replace(' ', '_')));
        name.AddRange("TypeLib"u8);
        Version version = assembly.Version!;
        foreach (int part in (ReadOnlySpan<int>)[version.Major, version.Major, version.Build, version.Revision])
            name.AddRange(BitConverter.GetBytes((ushort)part));
        if (version.Minor != 0)
            name.AddRange(BitConverter.GetBytes((ushort)version.Minor));
        name.AddRange(assembly.GetPublicKey() ?? []);
    }

    static void AddMembers(List<byte> name, LoadedType type)
    {
        const BindingFlags Public = BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance;
        MemberInfo[] members = [.. type.Type.AsType.GetMethods(Public), .. type.Type.AsType.GetFields(Public)];
        foreach (MemberInfo member in members)
        {
            if (member is MethodInfo { IsGenericMethod: true } ||
                member.GetCustomAttribute<ComVisibleAttribute>() is { Value: false })
                continue;
            var reader = new SignatureReader(type.Module.Get(member.MetadataToken)->Blob, type, []);
            name.AddRange(Encoding.UTF8.GetBytes(SignatureText(ref reader)));
            foreach (ParameterInfo parameter in (member as MethodInfo)?.GetParameters() ?? [])
            {
                if ((parameter.MetadataToken & 0xffffff) != 0)
                    name.Add((byte)parameter.Attributes);
            }
        }
    }

    static string SignatureText(ref SignatureReader reader)
    {
        (int flags, int count) = reader.ReadHead();
        string result = TypeText(ref reader);
        return flags == SignatureReader.Field
            ? result
            : $"{((flags & SignatureReader.HasThis) != 0 ? "instance " : "")}{result}({Texts(ref reader, count - 1)})";
    }

    static string Texts(ref SignatureReader reader, int count)
    {
        string text = "";
        for (int i = 0; i < count; i++)
            text += (i == 0 ? "" : ",") + TypeText(ref reader);
        return text;
    }

    static string NameText(ref SignatureReader reader)
    {
        Type type = reader.Resolve(RawSignatures.ReadToken(ref reader.Blob)).AsType;
        return type.IsNested || type.Namespace is null ? type.Name : type.Namespace + "." + type.Name;
    }

    static string ArrayText(ref SignatureReader reader)
    {
        string text = TypeText(ref reader) + "[" + new string(',', reader.Blob.ReadNumber() - 1) + "]";
        RawSignatures.SkipBounds(ref reader.Blob);
        return text;
    }

    static string TypeText(ref SignatureReader reader) => (ElementCode)(*reader.Blob.Take(1)) switch
    {
        <= ElementCode.String and var code => ("end,void,bool,wchar,int8,unsigned int8,int16,unsigned int16,int32," +
            "unsigned int32,int64,unsigned int64,float32,float64,class System.String").Split(',')[(int)code],
        ElementCode.IntPtr => "int",
        ElementCode.UIntPtr => "unsigned int",
        ElementCode.Object => "class System.Object",
        ElementCode.Class => "class " + NameText(ref reader),
        ElementCode.ValueType => "value class " + NameText(ref reader),
        ElementCode.RequiredModifier => $"required_modifier {NameText(ref reader)} {TypeText(ref reader)}",
        ElementCode.OptionalModifier => $"optional_modifier {NameText(ref reader)} {TypeText(ref reader)}",
        ElementCode.Pointer => TypeText(ref reader) + "*",
        ElementCode.ByRef => TypeText(ref reader) + "&",
        ElementCode.Vector => TypeText(ref reader) + "[]",
        ElementCode.Array => ArrayText(ref reader),
        ElementCode.TypeParameter => "!" + reader.Blob.ReadNumber(),
        ElementCode.GenericInstance => $"{TypeText(ref reader)}<{Texts(ref reader, reader.ReadCount())}>",
        ElementCode.FunctionPointer => "fnptr " + SignatureText(ref reader),
        _ => "refany",
    };

    // RFC 1321. The library's own is in another assembly, and needs OpenSSL.
    static byte[] Md5(List<byte> message)
    {
        const int BlockWords = 16;
        ReadOnlySpan<byte> shifts = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21];
        byte[] padded =
            [.. message, 0x80, .. new byte[55 - message.Count & 63], .. BitConverter.GetBytes(message.Count * 8L)];
        uint[] state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
        Span<uint> words = MemoryMarshal.Cast<byte, uint>(padded.AsSpan());
        for (; !words.IsEmpty; words = words[BlockWords..])
        {
            (uint a, uint b, uint c, uint d) = (state[0], state[1], state[2], state[3]);
            for (int step = 0; step < 4 * BlockWords; step++)
            {
                (uint mixed, int word) = (step / BlockWords) switch
                {
                    0 => (b & c | ~b & d, step),
                    1 => (d & b | ~d & c, 5 * step + 1),
                    2 => (b ^ c ^ d, 3 * step + 5),
                    _ => (c ^ (b | ~d), 7 * step),
                };
                mixed += a + words[word % BlockWords] + (uint)(Math.Abs(Math.Sin(step + 1)) * (1L << 32));
                (a, d, c) = (d, c, b);
                b += BitOperations.RotateLeft(mixed, shifts[step / BlockWords * 4 + step % 4]);
            }
            state = [state[0] + a, state[1] + b, state[2] + c, state[3] + d];
        }
        return MemoryMarshal.AsBytes(state.AsSpan()).ToArray();
    }
}
