// FirstChanceException is raised for each throw, a rethrow too, and by then the exception knows where it was thrown.
using System.Runtime.ExceptionServices;

var seen = new List<string>();
AppDomain.CurrentDomain.FirstChanceException += (_, e) =>
    seen.Add($"{e.Exception.GetType().Name} from {e.Exception.Source}");

void Show(string label, Action action)
{
    seen.Clear();
    int lines = 0;
    try { action(); } catch (Exception e) { lines = e.StackTrace.Split('\n').Length; }
    Console.WriteLine($"{label}: {string.Join(", ", seen)}; caught in {lines}");
}

Show("throw", () => throw new FormatException());
Show("rethrow", () => { try { throw new FormatException(); } catch { throw; } });
Show("finally", () => { try { throw new FormatException(); } finally { seen.Add("finally"); } });
Show("null", () => Console.WriteLine(args.FirstOrDefault().Length));
Show("dispatch", () =>
{
    try { throw new FormatException(); } catch (Exception e) { ExceptionDispatchInfo.Throw(e); }
});
Show("task", () => Outer().GetAwaiter().GetResult());

static async Task Outer() => await Inner();
static async Task Inner() => throw new FormatException();
