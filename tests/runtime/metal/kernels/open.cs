// Late code in a kernel: generic instances, exceptions, privileged instructions, and interrupts while it is compiled.
using System.Reflection;
using Pencil.Metal;

static class Clock
{
    public static volatile int Ticks;

    // Only reflection calls this.
    public static void Start()
    {
        Port.Write8(0x43, 0x34);
        Port.Write8(0x40, 0);
        Port.Write8(0x40, 4);
        Interrupts.SetHandler(Interrupts.Timer, () => Ticks++);
        Cpu.EnableInterrupts();
    }

    public static void Unchecked() => Ticks = -1;
}

class Probe<T> where T : struct
{
    static readonly List<T> seen = [];

    public override string ToString()
    {
        seen.Add(default);
        GC.Collect();
        try
        {
            return ((T[])null!).Length.ToString();
        }
        catch (NullReferenceException)
        {
            return $"{typeof(T).Name} {seen.Count} paging={Cpu.Cr0 >> 31 & 1} {Math.Sqrt(6.25) / 4}";
        }
    }
}

static class Kernel
{
    static void Main(string[] args)
    {
        Uefi.ExitBootServices();
        Type clock = Type.GetType(args[0])!;
        clock.GetMethod(args[1])!.Invoke(null, null);
        Console.WriteLine(Activator.CreateInstance(typeof(Probe<>).MakeGenericType(Type.GetType(args[2])!)));
        Type[] types = [typeof(Guid), typeof(TimeSpan), typeof(Half), typeof(DateOnly)];
        int count = types.AsParallel().Count(type => $"{Activator.CreateInstance(typeof(Probe<>).MakeGenericType(type))}".StartsWith(type.Name));
        Console.WriteLine(Clock.Ticks > 1 && count == types.Length);
        Interrupts.SetHandler(Interrupts.Timer, clock.GetMethod(args[3])!.CreateDelegate<InterruptHandler>());
        while (Clock.Ticks >= 0)
            Cpu.WaitForInterrupt();
    }
}
