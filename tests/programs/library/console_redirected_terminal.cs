// The terminal's members do nothing, or refuse, when the streams are not a terminal.
Console.WriteLine((int)Console.ForegroundColor);
Console.ForegroundColor = ConsoleColor.Red;
Console.BackgroundColor = ConsoleColor.Blue;
Console.WriteLine($"{Console.ForegroundColor} on {Console.BackgroundColor}");
Console.ResetColor();
Console.WriteLine((int)Console.BackgroundColor);
Console.Clear();
Console.SetCursorPosition(3, 4);
Console.WriteLine(Console.GetCursorPosition());
Fails(() => Console.ForegroundColor = (ConsoleColor)99);
Fails(() => Console.ReadKey());
Fails(() => _ = Console.KeyAvailable);

static void Fails(Action action)
{
    try
    {
        action();
        Console.WriteLine("no exception");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{e.GetType().Name}: {e.Message}");
    }
}
