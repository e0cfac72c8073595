// One generic loop over two structs that differ only in name. With the argument "Late", only the late compiler can
// make the instance that runs.
long total = args[0] == "Early"
    ? Loop.Run<Early>()
    : (long)typeof(Loop).GetMethod("Run")!.MakeGenericMethod(Type.GetType(args[0])!).Invoke(null, null)!;
Console.WriteLine(total);

interface IMixer
{
    int Mix(int value);
}

struct Early : IMixer
{
    public int Mix(int value) => value * 31 ^ value >> 7;
}

struct Late : IMixer
{
    public int Mix(int value) => value * 31 ^ value >> 7;
}

static class Loop
{
    public static long Run<T>() where T : struct, IMixer
    {
        var items = new List<(T Mixer, int Value)>();
        for (int i = 0; i < 4096; i++)
            items.Add((default, i));
        long total = 0;
        for (int round = 0; round < 100_000; round++)
        {
            for (int i = 0; i < items.Count; i++)
                total += items[i].Mixer.Mix(items[i].Value + round) & 1023;
        }
        return total;
    }
}
