// A program that has to stay closed draws a warning for each place that would open it. It has its own types, and throws
// by name when it needs more.
// flags: --closed
// warning: System.Type.GetProperty, for a type that pencil cannot work out, needs the late compiler, which a closed
// warning: System.Array.CreateInstance, for a type that pencil cannot work out, needs the late compiler
// warning: RuntimeHelpers.GetUninitializedObject, for a type that pencil cannot work out, needs the late compiler
// warning: Marshal.SizeOf, for a type that pencil cannot work out, needs the late compiler
// warning: MakeGenericType needs the late compiler
// warning: a function pointer's Type needs the late compiler
// warning: from Program.<Main>$(string[])
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static void Try(Func<object?> action)
{
    try { Console.WriteLine(action()); }
    catch (NotSupportedException error) { Console.WriteLine(error.Message); }
}

Type own = Type.GetType("Sample")!, foreign = typeof(Func<Index>).GenericTypeArguments[0];
Try(() => own.GetProperty("Size")!.GetValue(RuntimeHelpers.GetUninitializedObject(own)));
Try(() => Marshal.SizeOf(own));
Try(() => Delegate.CreateDelegate(typeof(Func<int, int>), own, "Twice").DynamicInvoke(4));
Try(() => new Func<int, int>(Sample.Twice).Method);
Try(() => foreign.GetProperty("Value"));
Try(() => Array.CreateInstance(foreign, 1));
Try(() => Activator.CreateInstance(typeof(List<>).MakeGenericType(own)));
Try(() => typeof(delegate*<int>[]).GetArrayRank());

struct Sample
{
    public bool Flag;
    public int Size => Flag ? 0 : 3;

    public static int Twice(int value) => 2 * value;
}
