// Nothing catches a stack overflow.
// exit: SIGABRT
using System;

Console.WriteLine("before");
try { Console.WriteLine(Descend(1)); }
catch (Exception) { Console.WriteLine("caught"); }

static int Descend(int depth) => depth == 0 ? 0 : Descend(depth + 1) ^ Descend(depth + 2);
