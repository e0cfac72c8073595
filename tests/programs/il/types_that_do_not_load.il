// .NET refuses to load a type that breaks a rule of ECMA-335 II, in the first method that uses it.
.assembly extern System.Runtime {}
.assembly extern mscorlib {}
.assembly types_that_do_not_load {}
.class interface abstract IThing { .method public virtual newslot abstract instance void Do() {} }
.class abstract Abstract extends [mscorlib]System.Object {
  .method public virtual newslot abstract instance void Do() {} }
.class sealed Sealed extends [mscorlib]System.Object {}
.class Base extends [mscorlib]System.Object {
  .method public virtual newslot final instance void Final() { ret }
  .method public virtual newslot instance void Open() { ret }
  .method public instance void Plain() { ret } }
.class sealed RefLike extends [mscorlib]System.ValueType {
  .custom instance void [System.Runtime]System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor() = (01 00 00 00) }
.class LacksInterfaceMethod extends [mscorlib]System.Object implements IThing {
  .method public static object Touch() { ldstr "loaded" ret } }
.class LacksLibraryMethod extends [mscorlib]System.Object implements [mscorlib]System.IDisposable {
  .method public static object Touch() { ldstr "loaded" ret } }
.class ImplementsPrivately extends [mscorlib]System.Object implements IThing {
  .method private virtual instance void Do() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class ImplementsWithoutVirtual extends [mscorlib]System.Object implements IThing {
  .method public instance void Do() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class ImplementsAnotherSignature extends [mscorlib]System.Object implements IThing {
  .method public virtual instance int32 Do() { ldc.i4.0 ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class LacksAbstractMethod extends Abstract {
  .method public static object Touch() { ldstr "loaded" ret } }
.class HidesAbstractMethod extends Abstract {
  .method public virtual newslot instance void Do() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class ExtendsSealed extends Sealed {
  .method public static object Touch() { ldstr "loaded" ret } }
.class ExtendsString extends [mscorlib]System.String {
  .method public static object Touch() { ldstr "loaded" ret } }
.class OverridesFinal extends Base {
  .method public virtual instance void Final() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class TakesFinalSlot extends Base {
  .method public virtual instance void Other() { .override Base::Final ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class NarrowsAccess extends Base {
  .method private virtual instance void Open() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class OverridesPlain extends Base {
  .method public virtual instance void Other() { .override Base::Plain ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class OverridesWithPlain extends Base {
  .method public instance void Other() { .override Base::Open ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class OverridesAnotherSignature extends Base {
  .method public virtual instance void Other(int32) {
    .override method instance void Base::Open() ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class OverridesStranger extends [mscorlib]System.Object {
  .method public virtual instance void Other() { .override IThing::Do ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class HoldsRefLike extends [mscorlib]System.Object {
  .field valuetype RefLike held
  .method public static object Touch() { ldstr "loaded" ret } }
.class SharesRefLike extends [mscorlib]System.Object {
  .field static valuetype RefLike held
  .method public static object Touch() { ldstr "loaded" ret } }
.class HoldsByRef extends [mscorlib]System.Object {
  .field int32& held
  .method public static object Touch() { ldstr "loaded" ret } }
.class Sound extends Base implements IThing {
  .method public virtual newslot instance void Final() { ret }
  .method public virtual instance void Do() { ret }
  .method public static object Touch() { ldstr "loaded" ret } }
.class explicit ExplicitGeneric<T> extends [mscorlib]System.Object {
  .field [0] int32 held
  .method public static object Touch() { ldstr "loaded" ret } }
.class explicit LacksOffset extends [mscorlib]System.Object {
  .field int32 held
  .method public static object Touch() { ldstr "loaded" ret } }
.class sequential OrderedOnAuto extends Fielded {
  .field int32 held
  .method public static object Touch() { ldstr "loaded" ret } }
.class Fielded extends [mscorlib]System.Object { .field int32 first }
.class OfClass<class T> extends [mscorlib]System.Object {
  .method public static object Touch() { ldstr "loaded" ret } }
.class OfStruct<valuetype T> extends [mscorlib]System.Object {
  .method public static object Touch() { ldstr "loaded" ret } }
.class OfMakeable<.ctor T> extends [mscorlib]System.Object {
  .method public static object Touch() { ldstr "loaded" ret } }
.class OfThing<(class IThing) T> extends [mscorlib]System.Object {
  .method public static object Touch() { ldstr "loaded" ret } }
.class OfAny< T> extends [mscorlib]System.Object {
  .method public static object Touch() { ldstr "loaded" ret } }
.method static object UseLacksInterfaceMethod() noinlining {
  call object LacksInterfaceMethod::Touch() ret }
.method static object UseLacksLibraryMethod() noinlining {
  call object LacksLibraryMethod::Touch() ret }
.method static object UseImplementsPrivately() noinlining {
  call object ImplementsPrivately::Touch() ret }
.method static object UseImplementsWithoutVirtual() noinlining {
  call object ImplementsWithoutVirtual::Touch() ret }
.method static object UseImplementsAnotherSignature() noinlining {
  call object ImplementsAnotherSignature::Touch() ret }
.method static object UseLacksAbstractMethod() noinlining {
  call object LacksAbstractMethod::Touch() ret }
.method static object UseHidesAbstractMethod() noinlining {
  call object HidesAbstractMethod::Touch() ret }
.method static object UseExtendsSealed() noinlining {
  call object ExtendsSealed::Touch() ret }
.method static object UseExtendsString() noinlining {
  call object ExtendsString::Touch() ret }
.method static object UseOverridesFinal() noinlining {
  call object OverridesFinal::Touch() ret }
.method static object UseTakesFinalSlot() noinlining {
  call object TakesFinalSlot::Touch() ret }
.method static object UseNarrowsAccess() noinlining {
  call object NarrowsAccess::Touch() ret }
.method static object UseOverridesPlain() noinlining {
  call object OverridesPlain::Touch() ret }
.method static object UseOverridesWithPlain() noinlining {
  call object OverridesWithPlain::Touch() ret }
.method static object UseOverridesAnotherSignature() noinlining {
  call object OverridesAnotherSignature::Touch() ret }
.method static object UseOverridesStranger() noinlining {
  call object OverridesStranger::Touch() ret }
.method static object UseHoldsRefLike() noinlining {
  call object HoldsRefLike::Touch() ret }
.method static object UseSharesRefLike() noinlining {
  call object SharesRefLike::Touch() ret }
.method static object UseHoldsByRef() noinlining {
  call object HoldsByRef::Touch() ret }
.method static object UseSound() noinlining {
  call object Sound::Touch() ret }
.method static object UseExplicitGeneric() noinlining {
  call object class ExplicitGeneric<int32>::Touch() ret }
.method static object UseLacksOffset() noinlining {
  call object LacksOffset::Touch() ret }
.method static object UseOrderedOnAuto() noinlining {
  call object OrderedOnAuto::Touch() ret }
.method static object BadOfClass() noinlining {
  call object class OfClass<int32>::Touch() ret }
.method static object GoodOfClass() noinlining {
  call object class OfClass<string>::Touch() ret }
.method static object BadOfStruct() noinlining {
  call object class OfStruct<string>::Touch() ret }
.method static object GoodOfStruct() noinlining {
  call object class OfStruct<int32>::Touch() ret }
.method static object BadOfMakeable() noinlining {
  call object class OfMakeable<string>::Touch() ret }
.method static object GoodOfMakeable() noinlining {
  call object class OfMakeable<object>::Touch() ret }
.method static object BadOfThing() noinlining {
  call object class OfThing<object>::Touch() ret }
.method static object GoodOfThing() noinlining {
  call object class OfThing<class Sound>::Touch() ret }
.method static object BadOfAny() noinlining {
  call object class OfAny<valuetype RefLike>::Touch() ret }
.method static object GoodOfAny() noinlining {
  call object class OfAny<int32>::Touch() ret }
.method static object BadNullable() noinlining {
  ldtoken valuetype [mscorlib]System.Nullable`1<string> pop ldstr "loaded" ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "UseLacksInterfaceMethod" ldftn object UseLacksInterfaceMethod() call void Show(string, native int)
  ldstr "UseLacksLibraryMethod" ldftn object UseLacksLibraryMethod() call void Show(string, native int)
  ldstr "UseImplementsPrivately" ldftn object UseImplementsPrivately() call void Show(string, native int)
  ldstr "UseImplementsWithoutVirtual" ldftn object UseImplementsWithoutVirtual() call void Show(string, native int)
  ldstr "UseImplementsAnotherSignature" ldftn object UseImplementsAnotherSignature() call void Show(string, native int)
  ldstr "UseLacksAbstractMethod" ldftn object UseLacksAbstractMethod() call void Show(string, native int)
  ldstr "UseHidesAbstractMethod" ldftn object UseHidesAbstractMethod() call void Show(string, native int)
  ldstr "UseExtendsSealed" ldftn object UseExtendsSealed() call void Show(string, native int)
  ldstr "UseExtendsString" ldftn object UseExtendsString() call void Show(string, native int)
  ldstr "UseOverridesFinal" ldftn object UseOverridesFinal() call void Show(string, native int)
  ldstr "UseTakesFinalSlot" ldftn object UseTakesFinalSlot() call void Show(string, native int)
  ldstr "UseNarrowsAccess" ldftn object UseNarrowsAccess() call void Show(string, native int)
  ldstr "UseOverridesPlain" ldftn object UseOverridesPlain() call void Show(string, native int)
  ldstr "UseOverridesWithPlain" ldftn object UseOverridesWithPlain() call void Show(string, native int)
  ldstr "UseOverridesAnotherSignature" ldftn object UseOverridesAnotherSignature() call void Show(string, native int)
  ldstr "UseOverridesStranger" ldftn object UseOverridesStranger() call void Show(string, native int)
  ldstr "UseHoldsRefLike" ldftn object UseHoldsRefLike() call void Show(string, native int)
  ldstr "UseSharesRefLike" ldftn object UseSharesRefLike() call void Show(string, native int)
  ldstr "UseHoldsByRef" ldftn object UseHoldsByRef() call void Show(string, native int)
  ldstr "UseSound" ldftn object UseSound() call void Show(string, native int)
  ldstr "UseExplicitGeneric" ldftn object UseExplicitGeneric() call void Show(string, native int)
  ldstr "UseLacksOffset" ldftn object UseLacksOffset() call void Show(string, native int)
  ldstr "UseOrderedOnAuto" ldftn object UseOrderedOnAuto() call void Show(string, native int)
  ldstr "BadOfClass" ldftn object BadOfClass() call void Show(string, native int)
  ldstr "GoodOfClass" ldftn object GoodOfClass() call void Show(string, native int)
  ldstr "BadOfStruct" ldftn object BadOfStruct() call void Show(string, native int)
  ldstr "GoodOfStruct" ldftn object GoodOfStruct() call void Show(string, native int)
  ldstr "BadOfMakeable" ldftn object BadOfMakeable() call void Show(string, native int)
  ldstr "GoodOfMakeable" ldftn object GoodOfMakeable() call void Show(string, native int)
  ldstr "BadOfThing" ldftn object BadOfThing() call void Show(string, native int)
  ldstr "GoodOfThing" ldftn object GoodOfThing() call void Show(string, native int)
  ldstr "BadOfAny" ldftn object BadOfAny() call void Show(string, native int)
  ldstr "GoodOfAny" ldftn object GoodOfAny() call void Show(string, native int)
  ldstr "BadNullable" ldftn object BadNullable() call void Show(string, native int)
  ret }
