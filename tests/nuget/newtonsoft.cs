// Saves and loads an order with its own classes, then queries and edits the JSON.
using System.Runtime.Serialization;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

var order = new Order
{
    Id = Guid.Parse("7d444840-9dc0-11d1-b245-5ffdce74fad2"),
    Placed = new DateTime(2025, 3, 4, 5, 6, 7, DateTimeKind.Utc),
    Lines = new List<Line> { new("tea", 2, 3.5m), new("pot", 1, 20m) },
    Payment = new Card { Last4 = "1234" },
    Stock = new() { [State.Packed] = [1, 2] },
    Tags = ["gift"],
    Route = [new Point { X = 1.5, Y = -2 }],
    Grid = new[,] { { 1, 2 }, { 3, 4 } },
};
var settings = new JsonSerializerSettings
{
    Formatting = Formatting.Indented,
    TypeNameHandling = TypeNameHandling.Auto,
    NullValueHandling = NullValueHandling.Ignore,
    ContractResolver = new DefaultContractResolver { NamingStrategy = new SnakeCaseNamingStrategy() },
};
string text = JsonConvert.SerializeObject(order, settings);
Console.WriteLine(text);
Order copy = JsonConvert.DeserializeObject<Order>(text, settings)!;
Console.WriteLine($"{JsonConvert.SerializeObject(copy, settings) == text} {copy.Total} {copy.Payment}");

JObject tree = JObject.Parse(text);
Console.WriteLine(string.Join(' ', tree.SelectTokens("$.lines[?(@.price > 10)].name")));
tree["lines"]![0]!["count"] = 7;
Console.WriteLine(tree["lines"]!.ToObject<Line[]>()![0]);
Console.WriteLine(JsonConvert.SerializeObject(new { Pair = (1, "one"), Wait = TimeSpan.FromMinutes(90), Bytes = new byte[] { 1, 2, 3 } }));
Console.WriteLine(JsonConvert.DeserializeAnonymousType("{'a': 1, 'b': ['x']}", new { A = 0, B = new string[0] })!.B[0]);
Console.WriteLine(JsonConvert.DeserializeObject<Dictionary<string, List<int?>>>("{'k': [1, null]}")!["k"].Count);
try
{
    JsonConvert.DeserializeObject<Order>("{'Lines': [{'Count': 'many'}]}");
}
catch (JsonException error)
{
    Console.WriteLine(error.Message);
}

enum State { New, [EnumMember(Value = "in a box")] Packed }
record Line(string Name, int Count, decimal Price);
struct Point { public double X, Y; }
abstract record Payment;
record Card : Payment { public string Last4 { get; init; } = ""; }

class Order
{
    public Guid Id { get; set; }
    public DateTime? Placed { get; set; }
    [JsonConverter(typeof(StringEnumConverter))] public State State { get; set; } = State.Packed;
    [JsonProperty(TypeNameHandling = TypeNameHandling.None)] public IReadOnlyList<Line> Lines { get; set; } = [];
    public Payment? Payment { get; set; }
    public Dictionary<State, int[]> Stock { get; set; } = [];
    public HashSet<string> Tags { get; set; } = [];
    public Point[] Route { get; set; } = [];
    public int[,]? Grid { get; set; }
    public string? Note { get; set; }
    [JsonProperty("secret")] int code = 42;
    [JsonIgnore] public decimal Total { get; private set; }

    [OnDeserialized]
    void Add(StreamingContext context) => Total = Lines.Sum(line => line.Count * line.Price) + code;
}
