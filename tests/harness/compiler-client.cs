// Runs the C# compiler's command line again and again in one process, since starting it takes longer than the compiler
// server takes over a small program. It is given the compiler and the arguments that all runs share. Each line of input
// has the rest, parted by NULs. Each answer is a line too: the exit code and what the compiler printed, parted likewise.
using System;
using System.IO;
using System.Reflection;

// The compiler looks for its server in the folder of the application.
AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", Path.GetDirectoryName(args[0]) + "/");
MethodInfo compiler = Assembly.LoadFrom(args[0]).EntryPoint!;
TextWriter answers = Console.Out;
while (Console.ReadLine() is string line)
{
    var printed = new StringWriter();
    Console.SetOut(printed);
    object? code = compiler.Invoke(null, [(string[])[.. args[1..], .. line.Split('\0')]]);
    answers.WriteLine($"{code}\0{printed.ToString().ReplaceLineEndings("\0")}");
}
