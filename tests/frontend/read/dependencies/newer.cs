// The program is compiled against version 2 of this, and runs with version 1.
#if OLD
[assembly: System.Reflection.AssemblyVersion("2.0.0.0")]
#else
[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]
#endif

public static class Newer { public static int Value() => 1; }
