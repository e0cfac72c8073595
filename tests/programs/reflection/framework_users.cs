// Parts of the class library that reflect on the program's types.
using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Linq.Expressions;

Book[] books = [new() { Title = "Salt", Year = 1999, Tags = ["sea"] }, new() { Title = "", Year = 3000 }];
var results = new List<ValidationResult>();
Validator.TryValidateObject(books[1], new ValidationContext(books[1]), results, validateAllProperties: true);
results.ForEach(Console.WriteLine);
foreach (PropertyDescriptor property in TypeDescriptor.GetProperties(books[0]))
    Console.WriteLine($"{property.DisplayName} {property.Converter.ConvertToInvariantString(property.GetValue(books[0]))}");
Console.WriteLine(TypeDescriptor.GetConverter(typeof(TimeSpan?)).ConvertFromInvariantString("01:02:03"));
IQueryable<string> query = books.AsQueryable().Where(book => book.Year < 2500).OrderBy(book => book.Title).Select(book => book.Title + book.Tags.Count());
Console.WriteLine($"{query.Expression} {query.Single()}");
Expression<Func<Book, int?, object>> projection = (book, extra) => new { book.Title, Age = 2025 - book.Year + extra ?? 0, Copy = new Book { Year = book.Year }.Year, All = new[] { 1m, 2 }.Max() };
Console.WriteLine(projection.Compile()(books[0], 1));

public class Book
{
    [Required, DisplayName("Its title")] public string Title { get; set; } = "";
    [Range(1450, 2100)] public int Year { get; set; }
    public List<string> Tags { get; set; } = [];
}
