// A table from types to objects, indexed by the number in each descriptor.
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// Descriptors are read-only, so what is learnt of a type is kept here. There is no lock: a race loses an entry, which
/// is made again.
/// The types that a closed program makes at run time have no number of their own, and are never found.
/// </summary>
unsafe struct TypeCache
{
    // A struct, so that storing one needs no covariance check.
    struct Entry
    {
        public object? Value;
    }

    Entry[]? entries;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public readonly object? Find(TypeDescriptor* type)
    {
        Entry[]? known = entries;
        return known is not null && IndexOf(type) < (uint)known.Length && HasIndex(type)
            ? known[IndexOf(type)].Value
            : null;
    }

    public void Add(TypeDescriptor* type, object value)
    {
        if (!HasIndex(type))
            return;
        uint index = IndexOf(type);
        Entry[]? known = entries;
        if (known is null || index >= (uint)known.Length)
        {
            var grown = new Entry[index + index / 2 + 1];
            for (int i = 0; i < known?.Length; i++)
                grown[i] = known[i];
            entries = known = grown;
        }
        known[index].Value = value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static bool HasIndex(TypeDescriptor* type) => Late.IsOpen || !type->Has(TypeFlags.IsMadeAtRunTime);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static uint IndexOf(TypeDescriptor* type) =>
        Late.IsOpen && type->Has(TypeFlags.IsMadeAtRunTime) ? LateMetadata.OwnNumber(type) : type->Number;
}
