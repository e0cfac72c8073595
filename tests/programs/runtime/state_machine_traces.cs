// A trace shows an async method or an iterator as it was written, though its frame is the state machine's.
using System.Diagnostics;

class Program : IComparer<int>
{
    static async Task Inner<T>(T value, Task gate)
    {
        await gate;
        throw new FormatException();
    }

    static async Task Outer(int count, Task gate) => await Inner(count, gate);

    static async Task Outer(string text, Task gate) => await Outer(text.Length, gate);

    static IEnumerable<int> Numbers(int[] items)
    {
        yield return items.Length > 0 ? items[0] : throw new FormatException();
    }

    static async IAsyncEnumerable<int> Stream(Task gate)
    {
        await Inner(0, gate);
        yield break;
    }

    static async Task Drain(Task gate)
    {
        await foreach (int item in Stream(gate)) { }
    }

    int IComparer<int>.Compare(int a, int b) => throw new FormatException();

    static void Show(Action action)
    {
        try { action(); }
        catch (Exception e)
        {
            foreach (string line in e.StackTrace.Split('\n'))
                Console.WriteLine(line.Split(" in ")[0]);
            Console.WriteLine("   from " + new StackTrace(e).GetFrame(0).GetMethod()?.Name);
        }
    }

    static void Main()
    {
        Task done = Task.CompletedTask;
        Show(() => Outer("text", done).GetAwaiter().GetResult());
        Show(() => Numbers([]).GetEnumerator().MoveNext());
        Show(() => Drain(done).GetAwaiter().GetResult());
        Func<Task> lambda = async () => await Inner("", done);
        Show(() => lambda().GetAwaiter().GetResult());
        Show(() => new List<int> { 1 }.ForEach(item => ((IComparer<int>)new Program()).Compare(item, item)));
    }
}
