// Generic recursion that goes through objects, or that branches, is cut with a warning. Shallow runs still work.
// warning: needs ever larger type arguments
// warning: Program.<Main>$
INode node = new Node<int>();
for (int i = 0; i < 5; i++) node = node.Next();
Console.WriteLine(node.Depth);
Console.WriteLine(Fork.Count<int>(4));

interface INode { INode Next(); int Depth { get; } }
class Node<T>(int depth = 0) : INode
{
    public INode Next() => new Node<Box<T>>(depth + 1);
    public int Depth => depth;
}
struct Box<T>;
struct Crate<T>;
static class Fork
{
    public static int Count<T>(int depth) => depth == 0 ? 1 : Count<Box<T>>(depth - 1) + Count<Crate<T>>(depth - 1);
}
