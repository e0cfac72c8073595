using System.Runtime.CompilerServices;

class Ledger<T>
{
    public int Total = 40;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Pick(int[] amounts, int index) => amounts[index]; // pick

    [MethodImpl(MethodImplOptions.NoInlining)]
    int Add(int amount)
    {
        int sum = Total + amount;
        return Pick([sum], amount) + 1; // add
    }

    public override string ToString() => Add(2).ToString(); // text
}

static class Program
{
    static void Main(string[] args)
    {
        try
        {
            Activator.CreateInstance(typeof(Ledger<>).MakeGenericType(Type.GetType(args[0])!))!.ToString();
        }
        catch (IndexOutOfRangeException exception)
        {
            Console.WriteLine(exception.StackTrace);
        }
    }
}
