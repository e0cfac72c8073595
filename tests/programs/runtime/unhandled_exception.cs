// The event comes first, then the finally blocks. ProcessExit does not come.
// exit: SIGABRT
using System;

AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exit");
AppDomain.CurrentDomain.UnhandledException += (_, e) => Console.WriteLine(((Exception)e.ExceptionObject).Message + " " + e.IsTerminating);
try
{
    Fail();
}
finally
{
    Console.WriteLine("outer finally");
}

static void Fail()
{
    try { throw new InvalidOperationException("fatal"); }
    finally { Console.WriteLine("inner finally"); }
}
