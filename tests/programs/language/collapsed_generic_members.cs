// Members that differ in a generic definition, but have one signature in an instance of it.
#pragma warning disable CS1956, CS1957

Console.WriteLine(((IPrint<int>)new Inherits()).Print(1));
Console.WriteLine(((IPrint<string>)new InheritsText()).Print(""));
Console.WriteLine(((IPrint<int>)new Declares<int>()).Print(1));
Console.WriteLine(((IPrint<int>)new Second<int, int>()).Print(1));
Console.WriteLine(((IPrint<long>)new Second<int, long>()).Print(1));
Console.WriteLine(((IPrint<int>)new Third<int, int, int>()).Print(1));
Console.WriteLine(((ISource<object>)new Reordered()).Name());
Console.WriteLine(((ISource<object>)new Extended()).Name());
Console.WriteLine(((IDefault<object>)new Restated()).Name());

interface IPrint<T> { string Print(T value); }

class Pair<T, U>
{
    public virtual string Print(T value) => "Pair, T";
    public virtual string Print(U value) => "Pair, U";
}

class Inherits : Pair<int, int>, IPrint<int>;

class InheritsText : Pair<string, string>, IPrint<string>;

class Declares<T> : IPrint<int>
{
    public virtual string Print(T value) => "Declares, T";
    public virtual string Print(int value) => "Declares, int";
}

class First<T> : IPrint<T> { string IPrint<T>.Print(T value) => "First"; }

class Second<T, U> : First<T>, IPrint<U> { string IPrint<U>.Print(U value) => "Second"; }

class Third<T, U, V> : Second<T, U>, IPrint<V> { public string Print(V value) => "Third"; }

// Of two interfaces that both fit by variance, one that the base has comes first.
interface ISource<out T> { string Name(); }

class Text : ISource<string> { string ISource<string>.Name() => "Text"; }

class Reordered : Text, ISource<Uri>, ISource<string>
{
    string ISource<Uri>.Name() => "Reordered, Uri";
    string ISource<string>.Name() => "Reordered, string";
}

class Extended : Text, ISource<Uri> { string ISource<Uri>.Name() => "Extended, Uri"; }

// Among default methods it is the other way round, but to name a base's interface again does not make it new.
interface IDefault<out T> { string Name() => "IDefault"; }

interface IText : IDefault<string> { string IDefault<string>.Name() => "IText"; }

class Oldest : IDefault<Uri>;

class Newer : Oldest, IText;

class Restated : Newer, IDefault<Uri>;
