// The pointer that a delegate is made from comes through a call or a local, so its method is not known there.
.assembly extern mscorlib {}
.assembly delegates_from_pointers {}
.class sealed Binary extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
  .method public virtual instance float64 Invoke(int32, float64) runtime managed {} }
.class Scale extends [mscorlib]System.Object {
  .field int32 factor
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void [mscorlib]System.Object::.ctor() ldarg.0 ldc.i4.s 100 stfld int32 Scale::factor ret }
  .method public instance float64 Apply(int32 a, float64 b) { ldarg.0 ldfld int32 Scale::factor ldarg.1 mul conv.r8 ldarg.2 add ret }
  .method public static float64 Subtract(int32 a, float64 b) { ldarg.0 conv.r8 ldarg.1 sub ret } }
.method static class Binary Make(object target, native int code) noinlining {
  ldarg.0 ldarg.1 newobj instance void Binary::.ctor(object, native int) ret }
.method static void Show(class Binary f) {
  ldstr "{0}, target {1}" ldarg.0 ldc.i4.7 ldc.r8 0.5 callvirt instance float64 Binary::Invoke(int32, float64) box float64
  ldarg.0 callvirt instance object [mscorlib]System.Delegate::get_Target()
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint .locals init (native int code)
  ldnull ldftn float64 Scale::Subtract(int32, float64) call class Binary Make(object, native int) call void Show(class Binary)
  newobj instance void Scale::.ctor() ldftn instance float64 Scale::Apply(int32, float64)
  call class Binary Make(object, native int) call void Show(class Binary)
  ldftn float64 Scale::Subtract(int32, float64) stloc code
  ldnull ldloc code newobj instance void Binary::.ctor(object, native int) call void Show(class Binary)
  ldnull ldloc code call class Binary Make(object, native int) ldnull ldloc code call class Binary Make(object, native int)
  callvirt instance bool [mscorlib]System.Object::Equals(object) call void [mscorlib]System.Console::WriteLine(bool)
  ret }
