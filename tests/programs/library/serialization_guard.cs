// No file can be written while a deserializer has raised the guard. System.Data does so by this method.
using System.Runtime.Serialization;

static void TryToWrite()
{
    try
    {
        new FileStream("written", FileMode.Create).Dispose();
        Console.WriteLine("written");
    }
    catch (SerializationException e) { Console.WriteLine(e.GetType().Name); }
}

TryToWrite();
using ((IDisposable)typeof(SerializationInfo).GetMethod("StartDeserialization")!.Invoke(null, null)!)
    TryToWrite();
TryToWrite();
