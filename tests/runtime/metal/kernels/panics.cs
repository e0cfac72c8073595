// Ends in the way that its argument names.
using Pencil.Metal;

static unsafe class Panics
{
    static void Main(string[] args)
    {
        Console.Write("before");
        switch (args[0])
        {
            case "throw":
                try { Throw(); }
                finally { Console.Write(" finally"); }
                break;
            case "recurse": Recurse(0); break;
            case "wild": Poke(); break;
            case "protection": PokeNowhere(); break;
            case "handler": ThrowInHandler(); break;
            case "code": PokeCode(); break;
            case "thread": Cores.Start(1, () => Recurse(0)).Join(); break;
            case "memory": Exhaust(); break;
        }
    }

    static void Throw() => throw new InvalidOperationException("no way");

    static int Recurse(int depth) => Recurse(depth + 1) * Recurse(depth + 2);

    static void Poke() => *(int*)(Pages.UpperHalf + 8) = 1;

    static void PokeCode() => Volatile.Write(ref *(byte*)(delegate*<void>)&Throw, 0);

    static void PokeNowhere() => *(int*)0x4000_0000_0000_0000 = 1;

    static void ThrowInHandler()
    {
        int[] counts = [];
        Uefi.ExitBootServices();
        Interrupts.SetHandler(Interrupts.Timer, () => counts[0]++);
        while (true)
            Cpu.WaitForInterrupt();
    }

    static void Exhaust()
    {
        for (var kept = new List<byte[]>(); ;)
            kept.Add(new byte[4 << 20]);
    }
}
