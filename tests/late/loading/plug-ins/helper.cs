// What only the plug-in refers to. It comes in two versions.
#if OLD
[assembly: System.Reflection.AssemblyVersion("1.0")]
#else
[assembly: System.Reflection.AssemblyVersion("2.0")]
#endif

public record struct Money(long Cents, string Currency);

public class Greeter
{
    public virtual string Greet() => "helper " + typeof(Greeter).Assembly.GetName().Version!.Major;
}
