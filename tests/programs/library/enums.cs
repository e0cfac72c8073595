// Formatting, parsing and listing enums, typed and boxed.
foreach (Enum value in new Enum[] { Level.Low, (Level)(-7), Access.None, Access.Read | Access.Top, (Access)4 })
    Console.WriteLine($"{value} {value:D} {value:X} {value.ToString("F")} {value.GetTypeCode()} {Enum.IsDefined(value.GetType(), value)}");
Console.WriteLine($"{Level.High} {Level.Low:x} {Access.Read | Access.Write,-12}|");
Fails(() => Level.Low.ToString("Q"));

Console.WriteLine(string.Join(' ', Enum.GetNames<Level>()));
Console.WriteLine(string.Join(' ', Enum.GetValues<Level>()));
Console.WriteLine(string.Join(' ', (Access[])Enum.GetValues(typeof(Access))));
Console.WriteLine(string.Join(' ', (sbyte[])Enum.GetValuesAsUnderlyingType<Level>()));
Console.WriteLine($"{Enum.GetName(Level.High)} {Enum.GetName((Level)2) is null} {Enum.GetUnderlyingType(typeof(Access))}");

Console.WriteLine($"{Enum.Parse<Access>("write, READ", ignoreCase: true)} {Enum.Parse(typeof(Level), "-1")} {Enum.ToObject(typeof(Level), 5)}");
Console.WriteLine(Enum.TryParse("low", out Level _));
Fails(() => Enum.Parse<Level>("Missing"));
Fails(() => Enum.Parse<Level>("200"));
Fails(() => Enum.GetNames(typeof(int)));

Console.WriteLine($"{Comparer<Level>.Default.Compare(Level.Low, Level.High) < 0} {((Enum)Access.Top).CompareTo(Access.Read)} {Level.Low.Equals((sbyte)-1)}");
Console.WriteLine(EqualityComparer<Level>.Default.GetHashCode(Level.Low) == ((object)Level.Low).GetHashCode());
Fails(() => Level.Low.CompareTo(Access.Read));
Fails(() => Level.Low.HasFlag(Access.Read));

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

enum Level : sbyte { Low = -1, Middle, High = 5 }

[Flags]
enum Access : ulong { None, Read, Write, Top = 1UL << 63 }
