// Generic recursion that goes through objects, or that branches, is cut in a closed program. Shallow runs still work.
// flags: --closed
// warning: with ever larger type arguments, needs the late compiler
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
