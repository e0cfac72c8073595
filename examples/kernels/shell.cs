// A shell that sleeps until the timer, the keyboard or the serial port interrupts.
//
// pencil run --target multiboot examples/kernels/shell.cs
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Pencil.Metal;

Uefi.ExitBootServices();
Clock.Start();
Input.Start();
Cpu.EnableInterrupts();

var commands = new SortedDictionary<string, Func<string[], string>>
{
    ["echo"] = words => string.Join(' ', words),
    ["sum"] = words => $"{words.Sum(long.Parse)}",
    ["uptime"] = _ => $"{Clock.Ticks} ticks, or {(double)Clock.Ticks / Clock.Hertz:F2} s",
    ["date"] = _ => $"{DateTime.UtcNow:yyyy-MM-dd HH:mm:ss} UTC",
    ["memory"] = _ => $"{GC.GetTotalMemory(false) >> 10} kB in objects, {Pages.FreeBytes >> 20} MB free",
    ["collect"] = _ => Collect(),
};
commands["help"] = _ => string.Join(' ', commands.Keys) + " exit";

while (true)
{
    Console.Write("> ");
    switch (Input.ReadLine()?.Split(' ', StringSplitOptions.RemoveEmptyEntries))
    {
        case null or ["exit"]:
            return;
        case [var name, .. var words]:
            try
            {
                Console.WriteLine(commands.TryGetValue(name, out var command) ? command(words) : $"No {name} here. Try help.");
            }
            catch (Exception error)
            {
                Console.WriteLine(error.Message);
            }
            break;
    }
}

// Handlers go on running in the middle of a collection.
static string Collect()
{
    var list = new LinkedList<int>(Enumerable.Range(0, 500_000));
    long before = Clock.Ticks;
    GC.Collect();
    return $"{Clock.Ticks - before} ticks while the collector traced {list.Count} nodes";
}

/// <summary>Channel 0 of the 8254 timer.</summary>
static class Clock
{
    public const int Hertz = 1000;
    const ushort Counter = 0x40, Command = 0x43;
    const byte Periodic = 0x34;

    static long ticks;

    public static long Ticks => Volatile.Read(ref ticks);

    public static void Start()
    {
        const int Divisor = 1_193_182 / Hertz;
        Port.Write8(Command, Periodic);
        Port.Write8(Counter, Divisor & 0xFF);
        Port.Write8(Counter, Divisor >> 8);
        Interrupts.SetHandler(Interrupts.Timer, () => ticks++);
    }
}

/// <summary>Handlers cannot allocate, so they put characters in a ring that was made beforehand.</summary>
static class Input
{
    const ushort KeyboardData = 0x60, SerialData = 0x3F8, SerialInterrupts = 0x3F9, SerialStatus = 0x3FD;
    const char EndOfInput = '\x04', Delete = '\x7F';

    // By scan code. A key's release has the top bit set.
    const string Keys = "\0\01234567890-=\b\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";

    static readonly char[] ring = new char[1024];
    static uint written, taken;

    public static void Start()
    {
        Interrupts.SetHandler(Interrupts.Keyboard, OnKey);
        Interrupts.SetHandler(Interrupts.Serial, OnSerial);
        Port.Write8(SerialInterrupts, 1);
    }

    public static string? ReadLine()
    {
        string line = "";
        for (char next; (next = Take()) is not ('\r' or '\n');)
        {
            if (next == EndOfInput)
                return null;
            if (next is '\b' or Delete && line != "")
            {
                line = line[..^1];
                Console.Write("\b \b");
            }
            else if (!char.IsControl(next))
            {
                line += next;
                Console.Write(next);
            }
        }
        Console.WriteLine();
        return line;
    }

    static void OnKey()
    {
        byte code = Port.Read8(KeyboardData);
        if (code < Keys.Length && Keys[code] != 0)
            Put(Keys[code]);
    }

    static void OnSerial()
    {
        while ((Port.Read8(SerialStatus) & 1) != 0)
            Put((char)Port.Read8(SerialData));
    }

    static void Put(char character)
    {
        if (written - taken < ring.Length)
            ring[written++ % ring.Length] = character;
    }

    // With interrupts off, no character can slip in between the test and the sleep.
    static char Take()
    {
        for (Cpu.DisableInterrupts(); taken == written; Cpu.DisableInterrupts())
            Cpu.WaitForInterrupt();
        char character = ring[taken++ % ring.Length];
        Cpu.EnableInterrupts();
        return character;
    }
}
