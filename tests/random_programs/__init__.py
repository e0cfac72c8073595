"""Seeded, terminating C# programs that print checksums, to compare pencil with .NET."""
