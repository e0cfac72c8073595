// What a delegate does with its target depends on its method, even if that is known only at run time.
.assembly extern mscorlib {}
.assembly delegates_over_null_from_pointers {}
.class sealed Unary extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
  .method public virtual instance string Invoke(string) runtime managed {} }

.class Methods extends [mscorlib]System.Object {
  .method public static string Open(string a) { ldarg.0 ret }
  .method public static string Closed(string target, string a) {
    ldarg.0 ldstr "|" ldarg.1 call string [mscorlib]System.String::Concat(string, string, string) ret }
  .method public instance string Instance(string a) { ldarg.1 ret } }
.class sealed Number extends [mscorlib]System.ValueType {
  .field public int32 Value
  .method public instance string Show(string a) {
    ldarg.0 ldfld int32 Number::Value box int32
    ldarg.1 call string [mscorlib]System.String::Concat(object, object) ret }
  .method public static object Box() { .locals init (valuetype Number n)
    ldloca n ldc.i4.7 stfld int32 Number::Value ldloc n box Number ret } }
.method static class Unary Make(object target, native int code) noinlining {
  ldarg.0 ldarg.1 newobj instance void Unary::.ctor(object, native int) ret }
.method static object Open() noinlining {
  ldnull ldftn string Methods::Open(string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object OpenWithTarget() noinlining {
  ldstr "t" ldftn string Methods::Open(string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object ClosedOverNull() noinlining {
  ldnull ldftn string Methods::Closed(string, string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object Closed() noinlining {
  ldstr "t" ldftn string Methods::Closed(string, string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object InstanceOverNull() noinlining {
  ldnull ldftn instance string Methods::Instance(string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object OpenInstance() noinlining {
  ldnull ldftn instance string [mscorlib]System.String::ToUpperInvariant()
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static object Boxed() noinlining {
  call object Number::Box() ldftn instance string Number::Show(string)
  call class Unary Make(object, native int) ldstr "x" callvirt instance string Unary::Invoke(string) ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "Open" ldftn object Open() call void Show(string, native int)
  ldstr "OpenWithTarget" ldftn object OpenWithTarget() call void Show(string, native int)
  ldstr "ClosedOverNull" ldftn object ClosedOverNull() call void Show(string, native int)
  ldstr "Closed" ldftn object Closed() call void Show(string, native int)
  ldstr "InstanceOverNull" ldftn object InstanceOverNull() call void Show(string, native int)
  ldstr "OpenInstance" ldftn object OpenInstance() call void Show(string, native int)
  ldstr "Boxed" ldftn object Boxed() call void Show(string, native int)
  ret }
