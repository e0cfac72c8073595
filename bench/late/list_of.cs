// The least program that needs the late compiler: it makes a List<T> of the type that its argument names.
// args: System.Guid
Type element = Type.GetType(args[0], throwOnError: true)!;
var list = (System.Collections.IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(element))!;
list.Add(Activator.CreateInstance(element));
Console.WriteLine($"{list.GetType().Name} of {list[0]}");
