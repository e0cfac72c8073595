// The host refers to this, but it is not there when the host is built.
public static class Extra
{
    public static string Name() => "extra";
}
