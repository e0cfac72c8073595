// ldvirtftn throws if the object has no implementation of the method, or several.
.assembly extern mscorlib {}
.assembly pointers_to_missing_methods {}
.class interface abstract IThing { .method public virtual newslot instance string Name() { ldstr "default" ret } }
.class interface abstract IAbstract implements IThing {
  .method private virtual final abstract instance string Again() { .override IThing::Name } }
.class interface abstract ILeft implements IThing {
  .method private virtual final instance string Left() { .override IThing::Name ldstr "left" ret } }
.class interface abstract IRight implements IThing {
  .method private virtual final instance string Right() { .override IThing::Name ldstr "right" ret } }
.class Lacking extends [mscorlib]System.Object implements IAbstract {
  .method public specialname rtspecialname instance void .ctor() { ret } }
.class Torn extends [mscorlib]System.Object implements ILeft, IRight {
  .method public specialname rtspecialname instance void .ctor() { ret } }
.class Whole extends [mscorlib]System.Object implements ILeft {
  .method public specialname rtspecialname instance void .ctor() { ret } }
.class sealed Namer extends [mscorlib]System.MulticastDelegate {
  .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
  .method public virtual instance string Invoke() runtime managed {} }
.method static object PointerLacking() noinlining {
  newobj instance void Lacking::.ctor() ldvirtftn instance string IThing::Name() pop ldstr "found" ret }
.method static object PointerTorn() noinlining {
  newobj instance void Torn::.ctor() ldvirtftn instance string IThing::Name() pop ldstr "found" ret }
.method static object PointerWhole() noinlining {
  newobj instance void Whole::.ctor() ldvirtftn instance string IThing::Name() pop ldstr "found" ret }
.method static object DelegateLacking() noinlining {
  newobj instance void Lacking::.ctor() dup ldvirtftn instance string IThing::Name()
  newobj instance void Namer::.ctor(object, native int) ret }
.method static object DelegateTorn() noinlining {
  newobj instance void Torn::.ctor() dup ldvirtftn instance string IThing::Name()
  newobj instance void Namer::.ctor(object, native int) ret }
.method static object DelegateWhole() noinlining {
  newobj instance void Whole::.ctor() dup ldvirtftn instance string IThing::Name()
  newobj instance void Namer::.ctor(object, native int) callvirt instance string Namer::Invoke() ret }
.method static object CallLacking() noinlining {
  newobj instance void Lacking::.ctor() callvirt instance string IThing::Name() ret }
.method static object CallTorn() noinlining {
  newobj instance void Torn::.ctor() callvirt instance string IThing::Name() ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "PointerLacking" ldftn object PointerLacking() call void Show(string, native int)
  ldstr "PointerTorn" ldftn object PointerTorn() call void Show(string, native int)
  ldstr "PointerWhole" ldftn object PointerWhole() call void Show(string, native int)
  ldstr "DelegateLacking" ldftn object DelegateLacking() call void Show(string, native int)
  ldstr "DelegateTorn" ldftn object DelegateTorn() call void Show(string, native int)
  ldstr "DelegateWhole" ldftn object DelegateWhole() call void Show(string, native int)
  ldstr "CallLacking" ldftn object CallLacking() call void Show(string, native int)
  ldstr "CallTorn" ldftn object CallTorn() call void Show(string, native int)
  ret }
