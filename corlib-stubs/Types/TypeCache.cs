// A table from types to objects, indexed by the number in each descriptor.
using System.Runtime.CompilerServices;

namespace Pencil;

/// <summary>
/// Descriptors are read-only, so what is learnt of a type is kept here. There is no lock: a race loses an entry, which
/// is made again.
/// Types that are made at run time have no number of their own, and are never found.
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
        return known is not null && type->Number < (uint)known.Length && !type->Has(TypeFlags.IsMadeAtRunTime)
            ? known[type->Number].Value
            : null;
    }

    public void Add(TypeDescriptor* type, object value)
    {
        if (type->Has(TypeFlags.IsMadeAtRunTime))
            return;
        Entry[]? known = entries;
        if (known is null || type->Number >= (uint)known.Length)
        {
            var grown = new Entry[type->Number + type->Number / 2 + 1];
            for (int i = 0; i < known?.Length; i++)
                grown[i] = known[i];
            entries = known = grown;
        }
        known[type->Number].Value = value;
    }
}
