// A plain call of a virtual method runs what is in its slot in the class that the call names.
.assembly extern mscorlib {}
.assembly calls_past_method_impls {}
.class Base extends [mscorlib]System.Object {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual newslot instance string A() { ldstr "Base.A" ret }
  .method public virtual newslot instance string B() { .override Base::A ldstr "Base.B" ret }
  .method public virtual newslot instance string C() { ldstr "Base.C" ret }
  .method public virtual newslot final instance string F() { ldstr "Base.F" ret }
  .method public virtual newslot instance string G<T>() { ldstr "Base.G" ret }
  .method public virtual newslot instance string H<T>() {
    .override method instance string Base::G<[1]>() ldstr "Base.H" ret } }
.class sealed Derived extends Base {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual instance string B() { ldstr "Derived.B" ret }
  .method public virtual newslot instance string D() { .override Base::C ldstr "Derived.D" ret }
  .method public virtual newslot instance string S() { ldstr "Derived.S" ret }
  .method public virtual newslot instance string T() { .override Derived::S ldstr "Derived.T" ret } }
.method static object Plain() noinlining {
  newobj instance void Base::.ctor() call instance string Base::A() ret }
.method static object Virtual() noinlining {
  newobj instance void Base::.ctor() callvirt instance string Base::A() ret }
.method static object PlainOnDerived() noinlining {
  newobj instance void Derived::.ctor() call instance string Base::A() ret }
.method static object VirtualOnDerived() noinlining {
  newobj instance void Derived::.ctor() callvirt instance string Base::A() ret }
.method static object OfTheBase() noinlining {
  newobj instance void Derived::.ctor() call instance string Base::C() ret }
.method static object NamedAsDerived() noinlining {
  newobj instance void Derived::.ctor() call instance string Derived::C() ret }
.method static object Sealed() noinlining {
  newobj instance void Derived::.ctor() callvirt instance string Derived::S() ret }
.method static object Generic() noinlining {
  newobj instance void Base::.ctor() call instance string Base::G<int32>() ret }
.method static object Pointer() noinlining {
  newobj instance void Base::.ctor() ldftn instance string Base::A() calli instance string() ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "Plain" ldftn object Plain() call void Show(string, native int)
  ldstr "Virtual" ldftn object Virtual() call void Show(string, native int)
  ldstr "PlainOnDerived" ldftn object PlainOnDerived() call void Show(string, native int)
  ldstr "VirtualOnDerived" ldftn object VirtualOnDerived() call void Show(string, native int)
  ldstr "OfTheBase" ldftn object OfTheBase() call void Show(string, native int)
  ldstr "NamedAsDerived" ldftn object NamedAsDerived() call void Show(string, native int)
  ldstr "Sealed" ldftn object Sealed() call void Show(string, native int)
  ldstr "Generic" ldftn object Generic() call void Show(string, native int)
  ldstr "Pointer" ldftn object Pointer() call void Show(string, native int)
  ret }
