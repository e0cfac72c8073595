// Math and MathF at their special values. The operands come from arrays, so that the calls happen at run time.
double[] values = [0.0, -0.0, 0.5, 1, -1, 2.5, -3.5, 1000, double.Epsilon, double.PositiveInfinity, double.NegativeInfinity, double.NaN];

Show("Acos", Math.Acos, MathF.Acos);
Show("Acosh", Math.Acosh, MathF.Acosh);
Show("Asin", Math.Asin, MathF.Asin);
Show("Asinh", Math.Asinh, MathF.Asinh);
Show("Atan", Math.Atan, MathF.Atan);
Show("Atanh", Math.Atanh, MathF.Atanh);
Show("Cbrt", Math.Cbrt, MathF.Cbrt);
Show("Ceiling", Math.Ceiling, MathF.Ceiling);
Show("Cos", Math.Cos, MathF.Cos);
Show("Cosh", Math.Cosh, MathF.Cosh);
Show("Exp", Math.Exp, MathF.Exp);
Show("Floor", Math.Floor, MathF.Floor);
Show("Log", Math.Log, MathF.Log);
Show("Log10", Math.Log10, MathF.Log10);
Show("Log2", Math.Log2, MathF.Log2);
Show("Round", Math.Round, MathF.Round);
Show("Sin", Math.Sin, MathF.Sin);
Show("Sinh", Math.Sinh, MathF.Sinh);
Show("Sqrt", Math.Sqrt, MathF.Sqrt);
Show("Tan", Math.Tan, MathF.Tan);
Show("Tanh", Math.Tanh, MathF.Tanh);
Show("Truncate", Math.Truncate, MathF.Truncate);
Show("ILogB", x => Math.ILogB(x), x => MathF.ILogB(x));
Show("SinCos.Sin", x => Math.SinCos(x).Sin, x => MathF.SinCos(x).Sin);
Show("SinCos.Cos", x => Math.SinCos(x).Cos, x => MathF.SinCos(x).Cos);
Show("Round away", x => Math.Round(x, MidpointRounding.AwayFromZero), x => MathF.Round(x, MidpointRounding.AwayFromZero));
foreach (double y in values)
{
    Show($"Pow(x, {y})", x => Math.Pow(x, y), x => MathF.Pow(x, (float)y));
    Show($"Atan2(x, {y})", x => Math.Atan2(x, y), x => MathF.Atan2(x, (float)y));
    Show($"x % {y}", x => x % y, x => x % (float)y);
}

// Rounding the product first would give zero.
Show("Fused", x => Math.FusedMultiplyAdd(x + 0.1, 10, -((x + 0.1) * 10)), x => MathF.FusedMultiplyAdd(x + 0.1f, 10, -((x + 0.1f) * 10)));

// The last digit is the C library's to choose.
void Show(string name, Func<double, double> wide, Func<float, float> narrow)
{
    Console.Write(name + ":");
    foreach (double x in values)
        Console.Write($" {wide(x):G12}/{narrow((float)x):G5}");
    Console.WriteLine();
}
