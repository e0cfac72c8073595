// The constructor of an array with one dimension makes a vector, unless it is given a lower bound other than zero.
.assembly extern mscorlib {}
.assembly arrays_of_rank_one {}
.method static void Show(int32[0...] made, int32 index) {
  ldarg.0 ldarg.1 ldc.i4.7 call instance void int32[0...]::Set(int32, int32)
  ldstr "{0} {1}" ldarg.0 ldarg.0 ldarg.1 call instance int32 int32[0...]::Get(int32) box int32
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret }
.method static void Main() { .entrypoint
  ldc.i4.2 newobj instance void int32[0...]::.ctor(int32) ldc.i4.1 call void Show(int32[0...], int32)
  ldc.i4.0 ldc.i4.2 newobj instance void int32[0...]::.ctor(int32, int32) ldc.i4.1 call void Show(int32[0...], int32)
  ldc.i4.5 ldc.i4.2 newobj instance void int32[0...]::.ctor(int32, int32) ldc.i4.6 call void Show(int32[0...], int32)
  ret }
