// A minimal API that returns JSON, to be put under load.
var builder = WebApplication.CreateBuilder(args);
builder.Logging.SetMinimumLevel(LogLevel.Warning);

var app = builder.Build();
app.MapGet("/items/{id:int}", (int id) => new Item(id, "Hinge", 3.8m, ["brass", "left"]));
app.Run();

record Item(int Id, string Name, decimal Price, string[] Tags);
