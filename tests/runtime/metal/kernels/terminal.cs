// Colours the screen, and then repeats keys up to a full stop and lines up to the end of the input.
Console.Clear();
Console.SetCursorPosition(2, 1);
Console.BackgroundColor = ConsoleColor.DarkBlue;
Console.Write(' ');
Console.ResetColor();
Console.WriteLine($"{Console.CursorLeft},{Console.CursorTop} of {Console.WindowWidth},{Console.WindowHeight}");
for (ConsoleKeyInfo key; (key = Console.ReadKey(intercept: true)).KeyChar != '.';)
    Console.WriteLine($"{key.Modifiers} {key.Key} {(int)key.KeyChar}");
while (Console.ReadLine() is { } line)
    Console.WriteLine($"[{line}]");
