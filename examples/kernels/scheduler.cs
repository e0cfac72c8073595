// A round-robin scheduler. The timer takes the processor from tasks that never offer it.
//
// pencil run --target multiboot examples/kernels/scheduler.cs
using System;
using System.Collections.Generic;
using System.Linq;
using Pencil.Metal;

Uefi.ExitBootServices();

// The first task can end only if the last gets a turn meanwhile.
var race = new Race();
var scheduler = new RoundRobin(
    () => Console.WriteLine($"The waiter saw {race.AwaitWinner()} finish."),
    () => Console.WriteLine($"There are {CountPrimes(30_000)} primes below 30000."),
    () => race.Winner = "the sprinter");
scheduler.Run(hertz: 200);
Console.WriteLine("All tasks have ended.");

// Tasks are ordinary code. They may allocate, throw and lock, and be preempted in the middle of it.
static int CountPrimes(int limit)
{
    var primes = new List<int>();
    for (int number = 2; number < limit; number++)
    {
        if (primes.TakeWhile(prime => prime * prime <= number).All(prime => number % prime != 0))
            primes.Add(number);
    }
    return primes.Count;
}

sealed class Race
{
    public volatile string? Winner;

    public string AwaitWinner()
    {
        while (Winner is null)
            Cpu.Pause();
        return Winner;
    }
}

sealed class RoundRobin(params Action[] actions)
{
    // A task that returns gives the processor to the context that made it, which waits for the next tick.
    readonly Context caller = Context.Current;
    readonly Context[] tasks = [.. actions.Select(action => new Context(action))];
    int turn = -1;

    public void Run(int hertz)
    {
        Interrupts.SetTimerRate(hertz);
        Interrupts.SetHandler(Interrupts.Timer, OnTick);
        while (!tasks.All(task => task.IsFinished))
            Cpu.WaitForInterrupt();
        Interrupts.SetHandler(Interrupts.Timer, null);
    }

    // A handler must not allocate, so the tasks are in an array that was made beforehand.
    void OnTick() => (NextTask() ?? caller).TrySwitchTo();

    Context? NextTask()
    {
        for (int i = 0; i < tasks.Length; i++)
        {
            turn = (turn + 1) % tasks.Length;
            if (!tasks[turn].IsFinished)
                return tasks[turn];
        }
        return null;
    }
}
