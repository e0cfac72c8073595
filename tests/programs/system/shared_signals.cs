// A program may register for the signals that the runtime uses. It hears those that are sent, and no others.
using System.Runtime.InteropServices;

const int Urgent = 23, Segmentation = 11, Bus = 7;

[DllImport("libc")]
static extern int kill(int process, int signal);

[System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
static int LengthOf(string? text) => text!.Length;

var heard = new System.Collections.Concurrent.BlockingCollection<PosixSignal>();
PosixSignalRegistration Listen(int signal) => PosixSignalRegistration.Create((PosixSignal)signal, context =>
{
    context.Cancel = true;
    heard.Add(context.Signal);
});

using PosixSignalRegistration urgent = Listen(Urgent), segmentation = Listen(Segmentation), bus = Listen(Bus);

bool isDone = false;
var spinner = new Thread(() => { while (!Volatile.Read(ref isDone)) { } });
spinner.Start();
for (int i = 0; i < 5; i++)
    GC.Collect();
Volatile.Write(ref isDone, true);
spinner.Join();

kill(Environment.ProcessId, Urgent);
Console.WriteLine((int)heard.Take());
try { LengthOf(null); } catch (NullReferenceException) { Console.WriteLine("null is still an exception"); }
kill(Environment.ProcessId, Urgent);
Console.WriteLine((int)heard.Take());
