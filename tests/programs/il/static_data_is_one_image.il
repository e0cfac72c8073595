// Fields with initial data are views of the assembly's bytes: they may overlap, and one leads on to the next.
.assembly extern mscorlib {}
.assembly static_data_is_one_image {}
.data Words = { int32(1), int32(2) }
.data More = { int32(3), int32(4) }
.data Shared = int64(0x0000000600000005)
.class Data extends [mscorlib]System.Object {
  .field public static int32 First at Words
  .field public static int32 Third at More
  .field public static int64 Whole at Shared
  .field public static int32 Low at Shared
  .field public static initonly int32 Fixed at Shared }
.method static object PastItsSize() noinlining {
  ldsflda int32 Data::First ldc.i4.4 add ldind.i4 box int32 ret }
.method static object IntoTheNext() noinlining {
  ldsflda int32 Data::First ldc.i4.s 12 add ldind.i4 box int32 ret }
.method static object Distance() noinlining {
  ldsflda int32 Data::Third ldsflda int32 Data::First sub conv.i4 box int32 ret }
.method static object WrittenAsNeighbour() noinlining {
  ldsfld int32 Data::Third ldsflda int32 Data::First ldc.i4.8 add ldc.i4.s 30 stind.i4
  ldsfld int32 Data::Third add box int32 ret }
.method static object WrittenAsPart() noinlining {
  ldsfld int64 Data::Whole ldc.i4.7 stsfld int32 Data::Low ldsfld int64 Data::Whole sub box int64 ret }
.method static object ReadOnlyView() noinlining {
  ldsfld int32 Data::Fixed box int32 ret }
.method static void Show(string label, native int body) { .locals init (object result)
  .try { ldarg.1 calli object() stloc result leave done }
  catch [mscorlib]System.Exception {
    callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() stloc result leave done }
done:
  ldstr "{0}: {1}" ldarg.0 ldloc result call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldstr "PastItsSize" ldftn object PastItsSize() call void Show(string, native int)
  ldstr "IntoTheNext" ldftn object IntoTheNext() call void Show(string, native int)
  ldstr "Distance" ldftn object Distance() call void Show(string, native int)
  ldstr "WrittenAsNeighbour" ldftn object WrittenAsNeighbour() call void Show(string, native int)
  ldstr "WrittenAsPart" ldftn object WrittenAsPart() call void Show(string, native int)
  ldstr "ReadOnlyView" ldftn object ReadOnlyView() call void Show(string, native int)
  ret }
