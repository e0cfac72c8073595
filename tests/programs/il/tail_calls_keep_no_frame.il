// Each chain of tail calls would overflow the stack if a frame stayed, of the caller or of a thunk between the two.
.assembly extern System.Runtime {}
.assembly extern mscorlib {}
.assembly tail_calls_keep_no_frame {}
.class sealed Step extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
  .method public virtual instance int32 Invoke(class Step, int32) runtime managed {} }

.class interface abstract IStep { .method public virtual newslot abstract instance int32 Go(class IStep, int32) {} }
.class sealed Stepper extends [mscorlib]System.ValueType implements IStep {
  .field public int32 Result
  .method public virtual instance int32 Go(class IStep self, int32 n) noinlining { .locals init (valuetype Wide other)
    ldloca other call void Spoil(valuetype Wide&)
    ldarg.2 brtrue more ldarg.0 ldfld int32 Stepper::Result ret
  more:
    ldarg.1 ldarg.1 ldarg.2 ldc.i4.1 sub tail. callvirt instance int32 IStep::Go(class IStep, int32) ret } }
.class sealed Wide extends [mscorlib]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00)
  .field public int64 A .field public int64 B .field public int64 C .field public int64 D .field public int64 E }
.method static void Spoil(valuetype Wide& wide) noinlining { ldarg.0 ldc.i4.m1 ldc.i4.s 40 initblk ret }
.method static int32 ByDelegate(class Step self, int32 n) {
  ldarg.1 brtrue more ldc.i4.1 ret
more:
  ldarg.0 ldarg.0 ldarg.1 ldc.i4.1 sub tail. callvirt instance int32 Step::Invoke(class Step, int32) ret }
.method static int32 OnNewBox() noinlining { .locals init (valuetype Stepper s)
  ldloca s ldc.i4.7 stfld int32 Stepper::Result
  ldloc s box Stepper ldnull ldc.i4.0 tail. callvirt instance int32 IStep::Go(class IStep, int32) ret }
.method static int32 WithNullable(valuetype [mscorlib]System.Nullable`1<valuetype [mscorlib]System.Guid> id, int32 n) {
  ldarg.1 brtrue more ldc.i4.3 ret
more:
  ldarg.0 ldarg.1 ldc.i4.1 sub
  tail. call int32 WithNullable(valuetype [mscorlib]System.Nullable`1<valuetype [mscorlib]System.Guid>, int32) ret }
.method static int64 WithRefStructs(valuetype Wide a, valuetype Wide b, int32 n) {
  ldarg.2 brtrue more ldarg.0 ldfld int64 Wide::E ldarg.1 ldfld int64 Wide::E ldc.i8 3 mul add ret
more:
  ldarga a ldarg.1 ldfld int64 Wide::E ldc.i8 1 add stfld int64 Wide::E
  ldarg.1 ldarg.0 ldarg.2 ldc.i4.1 sub tail. call int64 WithRefStructs(valuetype Wide, valuetype Wide, int32) ret }
.method static uint32 Unsigned(int32 n) { ldarg.0 tail. call int32 Signed(int32) ret }
.method static int32 Signed(int32 n) {
  ldarg.0 brtrue more ldc.i4.5 ret
more:
  ldarg.0 ldc.i4.1 sub tail. call uint32 Unsigned(int32) ret }
.method static object Delegate() noinlining {
  ldnull ldftn int32 ByDelegate(class Step, int32) newobj instance void Step::.ctor(object, native int)
  ldc.i4 3000000 call int32 ByDelegate(class Step, int32) box int32 ret }
.method static object Box() noinlining {
  .locals init (valuetype Stepper s)
  ldloc s box Stepper dup ldc.i4 3000000 callvirt instance int32 IStep::Go(class IStep, int32) box int32 ret }
.method static object NewBox() noinlining {
  call int32 OnNewBox() box int32 ret }
.method static object Nullable() noinlining {
  .locals init (valuetype [mscorlib]System.Nullable`1<valuetype [mscorlib]System.Guid> id)
  ldloc id ldc.i4 3000000
  call int32 WithNullable(valuetype [mscorlib]System.Nullable`1<valuetype [mscorlib]System.Guid>, int32) box int32 ret }
.method static object RefStructs() noinlining {
  .locals init (valuetype Wide w)
  ldloc w ldloc w ldc.i4 3000000 call int64 WithRefStructs(valuetype Wide, valuetype Wide, int32) box int64 ret }
.method static object OtherResult() noinlining {
  ldc.i4 3000000 call int32 Signed(int32) box int32 ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "Delegate" ldftn object Delegate() call void Show(string, native int)
  ldstr "Box" ldftn object Box() call void Show(string, native int)
  ldstr "NewBox" ldftn object NewBox() call void Show(string, native int)
  ldstr "Nullable" ldftn object Nullable() call void Show(string, native int)
  ldstr "RefStructs" ldftn object RefStructs() call void Show(string, native int)
  ldstr "OtherResult" ldftn object OtherResult() call void Show(string, native int)
  ret }
