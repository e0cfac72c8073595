// The members of Math and MathF that have no IL. The importer uses an instruction instead where the processor has one.
namespace Pencil;

[Alias("System.Math")]
static unsafe class MathAlias
{
    [Replace, Import("pencil_acos"), Pure] public static extern double Acos(double x);
    [Replace, Import("pencil_acosh"), Pure] public static extern double Acosh(double x);
    [Replace, Import("pencil_asin"), Pure] public static extern double Asin(double x);
    [Replace, Import("pencil_asinh"), Pure] public static extern double Asinh(double x);
    [Replace, Import("pencil_atan"), Pure] public static extern double Atan(double x);
    [Replace, Import("pencil_atanh"), Pure] public static extern double Atanh(double x);
    [Replace, Import("pencil_cbrt"), Pure] public static extern double Cbrt(double x);
    [Replace, Import("pencil_ceil"), Pure] public static extern double Ceiling(double x);
    [Replace, Import("pencil_cos"), Pure] public static extern double Cos(double x);
    [Replace, Import("pencil_cosh"), Pure] public static extern double Cosh(double x);
    [Replace, Import("pencil_exp"), Pure] public static extern double Exp(double x);
    [Replace, Import("pencil_floor"), Pure] public static extern double Floor(double x);
    [Replace, Import("pencil_log"), Pure] public static extern double Log(double x);
    [Replace, Import("pencil_log10"), Pure] public static extern double Log10(double x);
    [Replace, Import("pencil_log2"), Pure] public static extern double Log2(double x);
    [Replace, Import("pencil_sin"), Pure] public static extern double Sin(double x);
    [Replace, Import("pencil_sinh"), Pure] public static extern double Sinh(double x);
    [Replace, Import("pencil_sqrt"), Pure] public static extern double Sqrt(double x);
    [Replace, Import("pencil_tan"), Pure] public static extern double Tan(double x);
    [Replace, Import("pencil_tanh"), Pure] public static extern double Tanh(double x);
    [Replace, Import("pencil_atan2"), Pure] public static extern double Atan2(double y, double x);
    [Replace, Import("pencil_pow"), Pure] public static extern double Pow(double x, double y);
    [Replace, Import("pencil_fma"), Pure] public static extern double FusedMultiplyAdd(double x, double y, double z);
    [Replace, Import("pencil_modf")] public static extern double ModF(double x, double* whole);
    [Replace, Import("pencil_sincos")] public static extern void SinCos(double x, double* sine, double* cosine);
}

[Alias("System.MathF")]
static unsafe class MathFAlias
{
    [Replace, Import("pencil_acosf"), Pure] public static extern float Acos(float x);
    [Replace, Import("pencil_acoshf"), Pure] public static extern float Acosh(float x);
    [Replace, Import("pencil_asinf"), Pure] public static extern float Asin(float x);
    [Replace, Import("pencil_asinhf"), Pure] public static extern float Asinh(float x);
    [Replace, Import("pencil_atanf"), Pure] public static extern float Atan(float x);
    [Replace, Import("pencil_atanhf"), Pure] public static extern float Atanh(float x);
    [Replace, Import("pencil_cbrtf"), Pure] public static extern float Cbrt(float x);
    [Replace, Import("pencil_ceilf"), Pure] public static extern float Ceiling(float x);
    [Replace, Import("pencil_cosf"), Pure] public static extern float Cos(float x);
    [Replace, Import("pencil_coshf"), Pure] public static extern float Cosh(float x);
    [Replace, Import("pencil_expf"), Pure] public static extern float Exp(float x);
    [Replace, Import("pencil_floorf"), Pure] public static extern float Floor(float x);
    [Replace, Import("pencil_logf"), Pure] public static extern float Log(float x);
    [Replace, Import("pencil_log10f"), Pure] public static extern float Log10(float x);
    [Replace, Import("pencil_log2f"), Pure] public static extern float Log2(float x);
    [Replace, Import("pencil_sinf"), Pure] public static extern float Sin(float x);
    [Replace, Import("pencil_sinhf"), Pure] public static extern float Sinh(float x);
    [Replace, Import("pencil_sqrtf"), Pure] public static extern float Sqrt(float x);
    [Replace, Import("pencil_tanf"), Pure] public static extern float Tan(float x);
    [Replace, Import("pencil_tanhf"), Pure] public static extern float Tanh(float x);
    [Replace, Import("pencil_atan2f"), Pure] public static extern float Atan2(float y, float x);
    [Replace, Import("pencil_powf"), Pure] public static extern float Pow(float x, float y);
    [Replace, Import("pencil_fmaf"), Pure] public static extern float FusedMultiplyAdd(float x, float y, float z);
    [Replace, Import("pencil_modff")] public static extern float ModF(float x, float* whole);
    [Replace, Import("pencil_sincosf")] public static extern void SinCos(float x, float* sine, float* cosine);
}
