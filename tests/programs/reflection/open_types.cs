// Nothing here asks for a member, so only these questions make the program carry metadata.
Type bounded = typeof(Reader<>).GetGenericArguments()[0], plain = typeof(Cell<>).GetGenericArguments()[0];
Console.WriteLine(typeof(IMarked).IsAssignableFrom(typeof(Reader<>)));
Console.WriteLine(typeof(Cell<>).IsAssignableTo(typeof(IMarked)));
Console.WriteLine(new List<int>().GetType().GetGenericTypeDefinition().IsAssignableTo(typeof(System.Collections.IList)));
foreach (Type parameter in new[] { bounded, plain })
    Console.WriteLine($"{parameter.BaseType} {parameter.IsValueType} {parameter.IsSubclassOf(typeof(Stream))} {parameter.IsUnmanagedFunctionPointer}");

interface IMarked;

class Reader<T> : IMarked where T : Stream;

struct Cell<T> : IMarked where T : struct;
