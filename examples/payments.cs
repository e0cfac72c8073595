// A small program to look at: pencil ir examples/payments.cs --method Settle --format html -o page.html
using System;
using System.Runtime.CompilerServices;

class Account
{
    int balance;
    public int Balance => balance;
    public void Deposit(int amount) => balance += amount;
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Settle(Account account, int[] payments, int fee)
    {
        int refused = 0;
        foreach (int payment in payments)
        {
            if (payment > 0)
                account.Deposit(payment);
            else
                refused++;
        }
        return refused * payments[fee];
    }

    static void Main(string[] args)
    {
        var account = new Account();
        Console.WriteLine($"{Settle(account, [5, -2, 7], args.Length)} in fees, {account.Balance} paid");
    }
}
