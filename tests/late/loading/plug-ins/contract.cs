// What the host shares with its plug-ins.
public interface IPlugIn
{
    string Run(int number);
}

public abstract class Counter
{
    public static int Shared;

    public abstract int Next();
}
