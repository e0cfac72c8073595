// Reads sales into classes, and writes a summary through a map.
using System.Globalization;
using CsvHelper;
using CsvHelper.Configuration;
using CsvHelper.Configuration.Attributes;

const string Text = """"
    day,Item,Count,Price,Kind
    2025-01-02,"tea, green",3,2.50,Drink
    2025-01-02,"the ""big"" pot",,20,Ware
    2025-01-03,"tea, green",1,2.50,Drink
    """";
static CsvReader Open(string text) => new(new StringReader(text), CultureInfo.InvariantCulture);

List<Sale> sales = [.. Open(Text).GetRecords<Sale>()];
using var writer = new CsvWriter(Console.Out, new CsvConfiguration(CultureInfo.InvariantCulture) { Delimiter = ";", NewLine = "\n" }, leaveOpen: true);
writer.Context.RegisterClassMap<TotalMap>();
writer.WriteRecords(sales.GroupBy(sale => sale.Item, (item, group) => new Total(item, group.Sum(sale => sale.Price * (sale.Count ?? 1)))));
writer.WriteRecord(sales[1]);
writer.NextRecord();
writer.Flush();
Console.WriteLine(Open("Item,Sum\ncup,4").GetRecords<Total>().Single());
try
{
    _ = Open(Text.Replace("20,", "dear,")).GetRecords<Sale>().ToList();
}
catch (CsvHelperException error)
{
    Console.WriteLine($"{error.GetType().Name} in row {error.Context!.Parser!.Row}");
}

enum Kind { Drink, Ware }
record Total(string Item, decimal Sum);

class Sale
{
    [Name("day")] public DateOnly Day { get; set; }
    public string Item { get; set; } = "";
    public int? Count { get; set; }
    public decimal Price { get; set; }
    public Kind Kind { get; set; }
}

class TotalMap : ClassMap<Total>
{
    public TotalMap()
    {
        Map(total => total.Sum).Name("sum").TypeConverterOption.Format("F1");
        Map(total => total.Item).Convert(row => row.Value.Item.ToUpperInvariant());
    }
}
