// Time zones, from a TZif file (RFC 8536) that the program writes, so that the machine needs none.
string folder = Directory.CreateTempSubdirectory().FullName;
byte[] header = [.. "TZif2"u8, .. new byte[15 + 16], 0, 0, 0, 1, 0, 0, 0, 4];
byte[] types = [0, 0, 0x4d, 0x58, 0, 0, .. "IST\0"u8];
File.WriteAllBytes(Path.Combine(folder, "Fixed"), [.. header, .. types, .. header, .. types, .. "\nIST-5:30\n"u8]);
Environment.SetEnvironmentVariable("TZDIR", folder);
Environment.SetEnvironmentVariable("TZ", "Fixed");
TimeZoneInfo.ClearCachedData();

Console.WriteLine($"{TimeZoneInfo.Local.Id} {TimeZoneInfo.Local.BaseUtcOffset} {TimeZoneInfo.Local.StandardName}");
Console.WriteLine(DateTimeOffset.Now.Offset);
Console.WriteLine(DateTime.Now.Kind);
Console.WriteLine(new DateTime(2024, 2, 28, 20, 0, 0, DateTimeKind.Utc).ToLocalTime().ToString("O"));
Console.WriteLine(TimeZoneInfo.FindSystemTimeZoneById("Fixed").BaseUtcOffset);
Console.WriteLine(TimeZoneInfo.TryFindSystemTimeZoneById("Nowhere", out _));
Directory.Delete(folder, recursive: true);
