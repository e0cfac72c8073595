// Environment.Exit skips finally blocks, and ProcessExit has the last word on the exit code.
// exit: 7
using System;

AppDomain.CurrentDomain.ProcessExit += (_, _) =>
{
    Console.WriteLine("exit " + Environment.ExitCode);
    Environment.ExitCode = 7;
};
Console.WriteLine(args.Length + " " + Environment.GetCommandLineArgs().Length);
try { Environment.Exit(3); }
finally { Console.WriteLine("finally"); }
