// Only the late compiler can make this instance, unless a profile names it.
Type type = typeof(Box<>).MakeGenericType(Type.GetType(args[0])!);
Console.WriteLine(((IBox)Activator.CreateInstance(type)!).Describe(3));

interface IBox
{
    string Describe(int count);
}

sealed class Box<T> : IBox
{
    public string Describe(int count) => $"{typeof(T).Name} {new Dictionary<int, T[,]> { [count] = new T[count, 2] }[count].Length}";
}
