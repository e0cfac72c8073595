// Measures messages of a few kilobytes each: allocating their arrays, and reading them through slices of Memory<byte>.
var pending = new Queue<ReadOnlyMemory<byte>>();
long total = 0;
for (int number = 0; number < 500_000; number++)
{
    var message = new byte[1024 << number % 5];
    for (int at = 0; at < message.Length; at += 256)
        message[at] = (byte)(number + at / 256);
    pending.Enqueue(message);
    if (pending.Count > 16)
        total += Read(pending.Dequeue());
}
Console.WriteLine(total);

static int Read(ReadOnlyMemory<byte> message)
{
    int sum = 0;
    for (; message.Length >= 64; message = message[64..])
        sum += Field(message, 0) + Field(message, 32);
    return sum;
}

static int Field(ReadOnlyMemory<byte> record, int offset) => record.Slice(offset, 4).Span[0];
