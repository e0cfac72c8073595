// Puts the body of a DynamicMethod into the form that late/emit/dynamic-methods.c compiles.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pencil;

/// <summary>
/// No managed code may run while the compiler does, so this resolves every token first. That waits until the method is
/// compiled, because it finishes the other dynamic methods that this one calls.
/// </summary>
sealed unsafe class DynamicBody
{
    // ECMA-335 II.25.4.
    const int HeaderSize = 12, FatHeader = 0x3003, HasSections = 0x8, ZeroesLocals = 0x10;
    const int ClauseSize = 24, ClauseSection = 0x1, FatSection = 0x40;

    enum TokenKind { None, String, Type, Method, Field, Signature }

    /// <summary>The mirror of DynamicToken.</summary>
    struct Token
    {
        public object? Object;
        public RuntimeType[]? Types;
        public nint Member;
        public TokenKind Kind;
        public int SignatureFlags;
    }

    /// <summary>The mirror of DynamicBody.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct Request
    {
        public nint Stub;
        public LateModule* Module;
        public byte* Name, TraceName, Bytes;
        public void* Tokens;
        public nint Locals;
        public bool* Pinned;
        public int ByteCount, TokenCount;
    }

    readonly DynamicCode code;

    // The compiled code reads its strings and handles from here.
    readonly Token[] tokens;

    public DynamicBody(DynamicCode code)
    {
        this.code = code;
        List<object?> scope = code.Resolver.m_scope.m_tokens;
        tokens = new Token[scope.Count];
        tokens[0] = new Token { Kind = TokenKind.Signature, Object = code.Method, Types = code.Types };
        // The second entry is the method's own signature again.
        for (int i = 2; i < tokens.Length; i++)
            tokens[i] = Resolve(i, scope[i]);
    }

    public nint Compile()
    {
        byte[] body = Assemble();
        RuntimeType[] locals =
            new DynamicSignatureReader(code.Resolver.GetLocalsSignature(), code.Module).ReadLocals(out bool[] pinned);
        fixed (byte* bytes = body, name = Utf8(code.Method.Name), traceName = Utf8(TraceName()))
        fixed (bool* firstPinned = pinned)
        {
            var request = new Request
            {
                Stub = code.Stub, Module = code.Module.Loaded.Native, Name = name, TraceName = traceName,
                Bytes = bytes, ByteCount = body.Length, Locals = Objects.AddressOf(locals), Pinned = firstPinned,
                Tokens = Unsafe.AsPointer(ref tokens[0]), TokenCount = tokens.Length,
            };
            nint compiled = Submit(&request);
            GC.KeepAlive(locals);
            GC.KeepAlive(this);
            return compiled;
        }
    }

    static nint Submit(Request* request)
    {
        try
        {
            return Compile(request);
        }
        catch (InvalidProgramException failure)
        {
            // .NET's message does not say what is wrong.
            throw new InvalidProgramException { Data = { ["Fault"] = failure.Message } };
        }
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

    string TraceName()
    {
        var text = new StringBuilder(code.Method.Name).Append('(');
        foreach (ParameterInfo parameter in code.Method.GetParameters())
        {
            text.Append(parameter.Position > 0 ? ", " : "").Append(parameter.ParameterType.Name);
            if (parameter.Name is { } name)
                text.Append(' ').Append(name);
        }
        return text.Append(')').ToString();
    }

    Token Resolve(int token, object? entry)
    {
        if (entry is null)
            return default;
        if (entry is string text)
            return new Token { Kind = TokenKind.String, Object = DynamicRemains.Intern(text) };
        if (entry is byte[] signature)
            return ResolveSignature(signature);
        code.Resolver.ResolveToken(token, out nint type, out nint method, out nint field);
        if (method != 0)
            return ResolveMethod(new MethodPointer { m_handle = method });
        if (field == 0)
            return new Token { Kind = type != 0 ? TokenKind.Type : TokenKind.None, Member = type };
        LoadedField loaded = new FieldPointer { m_handle = field }.Loaded;
        RuntimeFieldHandle handle = loaded.Handle;
        return new Token
        {
            Kind = TokenKind.Field, Member = loaded.Native, Object = Unsafe.As<RuntimeFieldHandle, object>(ref handle),
        };
    }

    static Token ResolveMethod(MethodPointer method)
    {
        if (DynamicCode.Of(method) is { } callee)
            return new Token { Kind = TokenKind.Signature, Member = callee.Target, Types = callee.Types };
        RuntimeMethodHandle handle = RuntimeMethodHandle.FromIntPtr(method.m_handle);
        return new Token
        {
            Kind = TokenKind.Method, Member = method.Loaded.Native,
            Object = Unsafe.As<RuntimeMethodHandle, object>(ref handle),
        };
    }

    Token ResolveSignature(byte[] signature)
    {
        try
        {
            RuntimeType[] types = new DynamicSignatureReader(signature, code.Module).ReadMethod(out int flags);
            return new Token { Kind = TokenKind.Signature, Types = types, SignatureFlags = flags };
        }
        catch (BadImageFormatException)
        {
            return default; // It matters only if the code uses it.
        }
    }

    byte[] Assemble()
    {
        byte[] cil = code.Resolver.GetCodeInfo(out _, out int zeroesLocals, out int clauseCount) ?? [];
        byte[] clauses = clauseCount <= 0 ? [] : code.Resolver.GetRawEHInfo() ?? ListClauses(clauseCount);
        int clausesStart = (HeaderSize + cil.Length + 3) & ~3;
        var bytes = new byte[clausesStart + clauses.Length];
        Span<int> header = MemoryMarshal.Cast<byte, int>(bytes.AsSpan());
        header[0] = FatHeader | (zeroesLocals != 0 ? ZeroesLocals : 0) | (clauses.Length > 0 ? HasSections : 0);
        header[1] = cil.Length;
        cil.CopyTo(bytes, HeaderSize);
        clauses.CopyTo(bytes, clausesStart);
        if (clauses.Length > 0)
            bytes[clausesStart] = (byte)(clauses[0] & FatSection | ClauseSection);
        return bytes;
    }

    // The resolver writes each clause just as a fat section has it.
    byte[] ListClauses(int count)
    {
        var section = new byte[sizeof(int) + count * ClauseSize];
        fixed (byte* start = section)
        {
            *(int*)start = section.Length << 8 | FatSection;
            for (int i = 0; i < count; i++)
                code.Resolver.GetEHInfo(i, start + sizeof(int) + i * ClauseSize);
        }
        return section;
    }

    [Import("pencil_late_compile_dynamic_method")]
    static extern nint Compile(Request* request);
}
