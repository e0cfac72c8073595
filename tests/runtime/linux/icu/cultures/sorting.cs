string[] words = ["b", "Z", "ä"];
Array.Sort(words);
Console.WriteLine($"{string.Join(' ', words)} {1234.5:N2} {new DateTime(2020, 1, 2):d}");
