// The timer interrupts a method that has no frame, and its handler formats a number.
using System.Runtime.CompilerServices;
using Pencil.Metal;

static class Kernel
{
    static volatile bool isSpinning, hasTicked;
    static volatile uint number = 42;

    static void Main()
    {
        Uefi.ExitBootServices();
        Interrupts.SetHandler(Interrupts.Timer, () =>
        {
            if (isSpinning && !hasTicked)
                OnTick();
        });
        Wait();
        Console.WriteLine();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Wait()
    {
        Cpu.EnableInterrupts();
        Spin();
        Cpu.DisableInterrupts();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin()
    {
        while (!hasTicked)
            isSpinning = true;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void OnTick()
    {
        Span<char> text = stackalloc char[20];
        hasTicked = number.TryFormat(text, out int length);
        Interrupts.Print(text[..length]);
    }
}
