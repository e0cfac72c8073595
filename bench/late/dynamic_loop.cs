// One loop, as it was compiled ahead of time or, with the argument "Late", as a DynamicMethod with the same CIL.
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

Func<int[], int, long> run = args[0] == "Early" ? Loop.Run : Copy(typeof(Loop).GetMethod("Run")!.GetMethodBody()!);
Console.WriteLine(run([.. Enumerable.Range(0, 4096)], 100_000));

// The body has no tokens to translate.
static Func<int[], int, long> Copy(MethodBody body)
{
    var method = new DynamicMethod("Run", typeof(long), [typeof(int[]), typeof(int)]);
    SignatureHelper locals = SignatureHelper.GetLocalVarSigHelper();
    foreach (LocalVariableInfo local in body.LocalVariables)
        locals.AddArgument(local.LocalType);
    method.GetDynamicILInfo().SetLocalSignature(locals.GetSignature());
    method.GetDynamicILInfo().SetCode(body.GetILAsByteArray(), body.MaxStackSize);
    return method.CreateDelegate<Func<int[], int, long>>();
}

static class Loop
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Run(int[] items, int rounds)
    {
        long total = 0;
        for (int round = 0; round < rounds; round++)
        {
            for (int i = 0; i < items.Length; i++)
            {
                items[i] = items[i] * 31 + round ^ items[i] >> 7;
                total += items[items[i] & 1023] & 255;
            }
        }
        return total;
    }
}
