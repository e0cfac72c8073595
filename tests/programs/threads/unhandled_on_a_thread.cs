// exit: SIGABRT
// stderr: Unhandled exception. System.InvalidOperationException: on a thread
var thread = new Thread(() => throw new InvalidOperationException("on a thread"));
AppDomain.CurrentDomain.UnhandledException += (_, _) => Console.WriteLine($"reported by {Thread.CurrentThread == thread}");
thread.Start();
thread.Join();
Console.WriteLine("not reached");
