// A host with configuration, options, logging and injected services.
using Microsoft.Extensions.Configuration;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;
using Microsoft.Extensions.Options;

HostApplicationBuilder builder = Host.CreateApplicationBuilder(["--Kettle:Litres=1.5", "--Kettle:Teas:0=green", "--Kettle:Teas:1=black", "--Kettle:Prices:green=3"]);
builder.Logging.AddFilter("Microsoft", LogLevel.Warning);
builder.Services.Configure<KettleOptions>(builder.Configuration.GetSection("Kettle"));
builder.Services.AddSingleton(typeof(IShelf<>), typeof(Shelf<>)).AddTransient<IStep, Boil>().AddTransient<IStep, Pour>().AddHostedService<Worker>();
await builder.Build().RunAsync();

interface IShelf<T> { List<T> Items { get; } }
class Shelf<T> : IShelf<T> { public List<T> Items { get; } = []; }
interface IStep { string Run(); }
class Boil(IOptions<KettleOptions> options) : IStep { public string Run() => $"boil {options.Value.Litres} l"; }
class Pour(IShelf<Guid> cups) : IStep { public string Run() => $"pour {cups.Items.Count} cups"; }

class KettleOptions
{
    public double Litres { get; set; }
    public string[] Teas { get; set; } = [];
    public Dictionary<string, int> Prices { get; set; } = [];
}

class Worker(IEnumerable<IStep> steps, IOptionsMonitor<KettleOptions> options, ILogger<Worker> log, IHostApplicationLifetime lifetime) : BackgroundService
{
    protected override Task ExecuteAsync(CancellationToken stop)
    {
        foreach (IStep step in steps)
            log.LogInformation("{Step} for {Teas} at {Price}", step.Run(), options.CurrentValue.Teas, options.CurrentValue.Prices["green"]);
        lifetime.StopApplication();
        return Task.CompletedTask;
    }
}
