using System.Runtime.InteropServices;

static unsafe partial class Sqlite
{
    const string Library = "e_sqlite3";

    [LibraryImport(Library, EntryPoint = "sqlite3_open", StringMarshalling = StringMarshalling.Utf8)]
    private static partial int Open(string path, out nint database);

    [LibraryImport(Library, EntryPoint = "sqlite3_exec", StringMarshalling = StringMarshalling.Utf8)]
    private static partial int Execute(
        nint database, string text, delegate* unmanaged<nint, int, nint*, nint*, int> take, nint context, nint error);

    [UnmanagedCallersOnly]
    static int PrintRow(nint context, int count, nint* values, nint* names)
    {
        for (int i = 0; i < count; i++)
            Console.WriteLine($"{Marshal.PtrToStringUTF8(names[i])} {Marshal.PtrToStringUTF8(values[i])}");
        return 0;
    }

    // Each run adds two rows to the same file.
    public static void Run()
    {
        const string Text =
            "create table if not exists t(n); insert into t values (3), (4); select sum(n) total from t";
        if (Open("/numbers.db", out nint database) != 0 || Execute(database, Text, &PrintRow, 0, 0) != 0)
            throw new IOException("SQLite has failed.");
    }
}
