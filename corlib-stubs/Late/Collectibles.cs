// Which types say that they are collectible. Nothing is ever unloaded, but libraries choose their caches by it.
namespace Pencil;

static unsafe class Collectibles
{
    /// <summary>Whether the type is of a collectible assembly, or is made of one that is.</summary>
    public static bool Has(RuntimeType type)
    {
        if (!type.Descriptor->Has(TypeFlags.IsMadeAtRunTime))
            return false;
        LoadedType root = LoadedType.Of(TypeQueries.AsRuntimeType(TypeQueries.Root(type.Descriptor)));
        return root.Module.IsCollectible || !root.Type.IsGenericTypeDefinition && HasAny(root.Arguments);
    }

    public static bool HasAny(RuntimeType[] types)
    {
        foreach (RuntimeType type in types)
        {
            if (Has(type))
                return true;
        }
        return false;
    }
}
