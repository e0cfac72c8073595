// .NET still declares BeginInvoke and EndInvoke, but they only throw.
Func<int, int> twice = x => 2 * x;
try { twice.BeginInvoke(1, null, null); }
catch (PlatformNotSupportedException refusal) { Console.WriteLine(refusal.Message); }
try { twice.EndInvoke(null); }
catch (PlatformNotSupportedException refusal) { Console.WriteLine(refusal.Message); }
