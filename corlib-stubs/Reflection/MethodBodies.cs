// MethodBase.GetMethodBody, from the CIL that an open program carries (ECMA-335 II.25.4).
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Pencil;

static unsafe class MethodBodies
{
    const int FormatMask = 0x3, TinyFormat = 0x2, HasSections = 0x8, ZeroesLocals = 0x10;
    const int IsClauseSection = 0x1, IsFatSection = 0x40, HasNextSection = 0x80;

    public static RuntimeMethodBody? Of(LoadedMethod method)
    {
        if (method.Owner.Type.Descriptor->IsArray ||
            ((MethodImplAttributes)(method.Row->Flags >>> 16) & MethodImplAttributes.CodeTypeMask) != 0)
            return null;
        Blob bytes = LateMetadata.Contents(method.Owner.Module.Native, method.Row->Token);
        if (bytes.Left == 0)
            return null;
        byte* start = bytes.Next;
        var body = new RuntimeMethodBody { _maxStackSize = 8, _exceptionHandlingClauses = [], _localVariables = [] };
        int flags = Take(ref bytes, 1), size = flags >> 2;
        if ((flags & FormatMask) == TinyFormat)
        {
            flags = 0;
        }
        else
        {
            int headerSize = (Take(ref bytes, 1) >> 4) * sizeof(int);
            (body._maxStackSize, size, body._localSignatureMetadataToken) =
                (Take(ref bytes, 2), Take(ref bytes, 4), Take(ref bytes, 4));
            body._initLocals = (flags & ZeroesLocals) != 0;
            bytes.Next = start + headerSize;
        }
        body._IL = new ReadOnlySpan<byte>(bytes.Take(size), size).ToArray();
        for (bool hasMore = (flags & HasSections) != 0; hasMore;)
        {
            bytes.Take((int)(start - bytes.Next) & 3);
            hasMore = ReadSection(ref bytes, body);
        }
        if (body._localSignatureMetadataToken != 0)
            body._localVariables = Locals(method, body._localSignatureMetadataToken);
        return body;
    }

    static int Take(ref Blob bytes, int size)
    {
        int value = 0;
        Buffer.MemoryCopy(bytes.Take(size), &value, sizeof(int), size);
        return value;
    }

    /// <summary>Says whether another follows.</summary>
    static bool ReadSection(ref Blob bytes, RuntimeMethodBody body)
    {
        int kind = Take(ref bytes, 1);
        bool isFat = (kind & IsFatSection) != 0;
        int size = Take(ref bytes, 3) & (isFat ? -1 : byte.MaxValue);
        (int offsetSize, int lengthSize, int clauseSize) = isFat ? (4, 4, 24) : (2, 1, 12);
        if ((kind & IsClauseSection) == 0)
            bytes.Take(size - sizeof(int));
        else
            body._exceptionHandlingClauses = new ExceptionHandlingClause[size / clauseSize];
        for (int i = 0; (kind & IsClauseSection) != 0 && i < size / clauseSize; i++)
        {
            var clause = new RuntimeClause
            {
                _methodBody = body,
                _flags = (ExceptionHandlingClauseOptions)Take(ref bytes, offsetSize),
                _tryOffset = Take(ref bytes, offsetSize),
                _tryLength = Take(ref bytes, lengthSize),
                _handlerOffset = Take(ref bytes, offsetSize),
                _handlerLength = Take(ref bytes, lengthSize),
            };
            (clause._flags == ExceptionHandlingClauseOptions.Filter
                ? ref clause._filterOffset
                : ref clause._catchMetadataToken) = Take(ref bytes, sizeof(int));
            body._exceptionHandlingClauses[i] = Unsafe.As<ExceptionHandlingClause>(clause);
        }
        return (kind & HasNextSection) != 0;
    }

    static LocalVariableInfo[] Locals(LoadedMethod method, int token)
    {
        var reader = new SignatureReader(method.Owner.Module.Get(token)->Blob, method.Owner, method.Arguments);
        reader.Blob.Take(1);
        var locals = new LocalVariableInfo[reader.ReadCount()];
        for (int i = 0; i < locals.Length; i++)
        {
            RawSignatures.SkipModifiers(ref reader.Blob);
            bool isPinned = reader.Blob.Left > 0 && *reader.Blob.Next == RawSignatures.Pinned;
            locals[i] = Unsafe.As<LocalVariableInfo>(
                new RuntimeLocal { _localIndex = i, _isPinned = isPinned, _type = reader.ReadType() });
        }
        return locals;
    }
}

[Alias("System.Reflection.RuntimeMethodBody")]
sealed class RuntimeMethodBody
{
    public byte[] _IL = null!;
    public ExceptionHandlingClause[] _exceptionHandlingClauses = null!;
    public LocalVariableInfo[] _localVariables = null!;
    public int _localSignatureMetadataToken, _maxStackSize;
    public bool _initLocals;
}

[Alias("System.Reflection.RuntimeExceptionHandlingClause")]
sealed class RuntimeClause
{
    public RuntimeMethodBody _methodBody = null!;
    public ExceptionHandlingClauseOptions _flags;
    public int _tryOffset, _tryLength, _handlerOffset, _handlerLength, _catchMetadataToken, _filterOffset;
}

[Alias("System.Reflection.RuntimeLocalVariableInfo")]
sealed class RuntimeLocal
{
    public RuntimeType _type = null!;
    public int _localIndex;
    public bool _isPinned;
}
