// Frames and exceptions lead to their methods.
using System.Diagnostics;

try
{
    new Kettle<int>.Switch().Press("hard", [1]);
}
catch (InvalidOperationException error)
{
    Console.WriteLine($"{error.TargetSite} in {error.TargetSite!.DeclaringType}, {new StackTrace(error).FrameCount} frames");
}

class Kettle<T>
{
    public class Switch
    {
        public void Press() { }

        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        public void Press<THow>(THow how, List<T> times)
        {
            Console.WriteLine($"{new StackFrame(0).GetMethod()} from {new StackTrace().GetFrame(1)!.GetMethod()!.DeclaringType}");
            Console.Write(new StackTrace());
            throw new InvalidOperationException();
        }
    }
}
