// Makes, calls and drops as many dynamic methods as its argument says. Each has a literal and a handler of its own.
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

int count = int.Parse(args[0]), right = 0;
for (int i = 0; i < count; i++)
{
    var method = new DynamicMethod($"Method{i}", typeof(int), [typeof(int)]);
    ILGenerator il = method.GetILGenerator();
    LocalBuilder result = il.DeclareLocal(typeof(int));
    il.BeginExceptionBlock();
    il.Emit(OpCodes.Ldstr, i.ToString());
    il.Emit(OpCodes.Call, typeof(Numbers).GetMethod("Parse")!);
    il.Emit(OpCodes.Ldarg_0);
    il.Emit(OpCodes.Add);
    il.Emit(OpCodes.Stloc, result);
    il.BeginCatchBlock(typeof(FormatException));
    il.Emit(OpCodes.Pop);
    il.EndExceptionBlock();
    il.Emit(OpCodes.Ldloc, result);
    il.Emit(OpCodes.Ret);
    right += method.CreateDelegate<Func<int, int>>()(1) == i + 1 ? 1 : 0;
}
return right == count ? 0 : 1;

public static class Numbers
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Parse(string text) => int.Parse(text);
}
