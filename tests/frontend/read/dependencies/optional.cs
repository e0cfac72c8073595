// The program is compiled against this, and runs without it.
namespace Optional;

public class Widget
{
    public static int Count;
    public static int Make() => 1;
    public virtual int Size() => 2;
    public class Part;
}

public class Box<T>;
public struct Point { public int X, Y; }
public enum Colour { Red, Green }
public interface IPlugin;
public delegate void Handler();
public class Failure : Exception;
public class MarkAttribute : Attribute;
