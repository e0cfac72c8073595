// XmlSerializer and DataContractSerializer write a book and read it back.
using System.Runtime.Serialization;
using System.Text;
using System.Xml.Serialization;

var serialiser = new XmlSerializer(typeof(Book));
var text = new StringWriter();
serialiser.Serialize(text, new Book { Title = "Salt", Year = 1999, Tags = ["sea", "food"], Cover = Cover.Hard, Parts = [new() { Price = 1.5m }] });
Console.WriteLine(text);
var book = (Book)serialiser.Deserialize(new StringReader(text.ToString()))!;

var contract = new DataContractSerializer(typeof(Book));
var stream = new MemoryStream();
contract.WriteObject(stream, book);
Console.WriteLine(Encoding.UTF8.GetString(stream.ToArray()).Split('>', 2)[1].Split("<Tags")[0]);
stream.Position = 0;
book = (Book)contract.ReadObject(stream)!;
Console.WriteLine($"{book.Title} {book.Year} {book.Tags[1]} {book.Parts![0].Price} {book.Cover}");

public enum Cover { Soft, Hard }
public class Part { public decimal Price; }

public class Book
{
    [XmlAttribute] public string Title { get; set; } = "";
    public int? Year { get; set; }
    public List<string> Tags { get; set; } = [];
    public Cover Cover;
    public Part[]? Parts;
}
