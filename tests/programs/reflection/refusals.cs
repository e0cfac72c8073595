// What cannot work is reported when it is compiled, and what was not kept is named when it is asked for.
// warning: DynamicMethod, of Reflection.Emit, makes code at run time
// warning: an assembly cannot be loaded from a file at run time
using System.Reflection;

static void Try(Func<object?> action)
{
    try { Console.WriteLine(action()); }
    catch (NotSupportedException error) { Console.WriteLine(error.Message); }
}

Try(() => new System.Reflection.Emit.DynamicMethod("f", null, null));
Try(() => Assembly.LoadFile(Environment.ProcessPath!));
Type deep = typeof(int);
for (int i = 0; i < 8; i++)
    deep = typeof(List<>).MakeGenericType(deep);
Try(() => deep.GetProperty("Count"));
Try(() => Activator.CreateInstance(deep));
