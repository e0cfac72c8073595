// The tests find their places by the comments at the ends of lines.
enum Kind : sbyte { Closed = -1, Current, Savings }

record struct Money(long Cents, char Currency);

class Holder
{
    public string Name { get; set; } = "Zoë";
    public string? Title;
}

class Account : Holder
{
    public static int Opened;
    Kind kind = Kind.Closed;
    Money balance = new(250, '€');
    readonly List<int> history = [7, 8];

    public long Deposit(int amount, double rate, string note, Money fee, ref int count)
    {
        long total = balance.Cents + amount; // deposit
        count++; // counted
        history.Add(amount);
        kind = Kind.Savings;
        return total - fee.Cents;
    }

    public int Last(int back)
    {
        int[] items = history.ToArray();
        int first = items[0];
        return first + items[items.Length - back]; // bounds
    }
}

static class Program
{
    static void Main(string[] args)
    {
        var account = new Account(); // start
        Account.Opened += 3;
        int[] primes = [2, 3, 5];
        int count = 0;
        long total = account.Deposit(50, 1.5, "rent", new Money(9, '$'), ref count); // call
        for (int i = 0; i < 2; i++) // loop
            total += primes[i]; // body
        for (int i = 10; i < 11; i++)
            total += i; // second
        int captured = 41;
        Func<int, int> add = x =>
            x + captured; // lambda
        captured++;
        Console.WriteLine(add(1) + total); // print
        Report(() => account.Last(args.Length)); // report
        Report(() => account.Title!.Length); // null
        Report(() => Divide(count, args.Length)); // outer
        try { Report(() => throw new InvalidOperationException()); } // throw
        catch (InvalidOperationException) when (count > 0) { }
    }

    static int Divide(int a, int b) => a / b; // divide

    static void Report(Func<int> action)
    {
        try
        {
            action(); // action
        }
        catch (Exception error)
        {
            Console.WriteLine(error.StackTrace);
        }
    }
}
