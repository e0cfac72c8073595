// The standard files as streams of bytes.
using System;
using System.IO;

namespace Pencil;

/// <summary>
/// What Console.OpenStandardOutput and its kin return. Disposing of one leaves the file open for the others.
/// </summary>
[PartOf("System.Console")]
sealed class StandardStream(StandardFile file) : Stream
{
    bool isDisposed;

    public override bool CanRead => !isDisposed && file == StandardFile.Input;
    public override bool CanWrite => !isDisposed && file != StandardFile.Input;
    public override bool CanSeek => false;
    public override long Length => throw CannotSeek();

    public override long Position
    {
        get => throw CannotSeek();
        set => throw CannotSeek();
    }

    public override long Seek(long offset, SeekOrigin origin) => throw CannotSeek();

    public override void SetLength(long value) => throw CannotSeek();

    public override void Flush()
    {
        if (isDisposed)
            throw new ObjectDisposedException(null, SR.GetResourceString("ObjectDisposed_FileClosed"));
    }

    public override int Read(Span<byte> buffer) => StandardFiles.Read(OpenFile(), buffer);

    public override int Read(byte[] buffer, int offset, int count)
    {
        ValidateBufferArguments(buffer, offset, count);
        if (!CanRead)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_UnreadableStream"));
        return Read(new Span<byte>(buffer, offset, count));
    }

    public override int ReadByte()
    {
        byte value = 0;
        return Read(new Span<byte>(ref value)) == 0 ? -1 : value;
    }

    public override void Write(ReadOnlySpan<byte> buffer) => StandardFiles.Write(OpenFile(), buffer);

    public override void Write(byte[] buffer, int offset, int count)
    {
        ValidateBufferArguments(buffer, offset, count);
        if (!CanWrite)
            throw new NotSupportedException(SR.GetResourceString("NotSupported_UnwritableStream"));
        Write(new ReadOnlySpan<byte>(buffer, offset, count));
    }

    public override void WriteByte(byte value) => Write(new ReadOnlySpan<byte>(in value));

    protected override void Dispose(bool disposing) => isDisposed = true;

    // On .NET it is the stream's handle that throws, so the exception names the handle's type.
    StandardFile OpenFile() =>
        isDisposed ? throw new ObjectDisposedException("Microsoft.Win32.SafeHandles.SafeFileHandle") : file;

    static NotSupportedException CannotSeek() => new(SR.GetResourceString("NotSupported_UnseekableStream"));
}
