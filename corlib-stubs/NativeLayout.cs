namespace Pencil;

[Alias("System.Runtime.InteropServices.Marshal")]
static unsafe class MarshalLayout
{
    [Replace]
    public static bool IsPinnable(object? value) => value is null || !TypeDescriptor.OfObject(value)->Has(TypeFlags.HasReferences);
}
