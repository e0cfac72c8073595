// Reads a deployment file into classes, and writes it back.
using YamlDotNet.Core;
using YamlDotNet.Serialization;
using YamlDotNet.Serialization.NamingConventions;

const string Text = """
    name: shop
    services:
      web: &web
        replicas: 3
        ports: [80, 443]
        restart-policy: on-failure
        timeout: 00:01:30
        env: {MODE: fast}
      spare: *web
    release-notes: |
      First line.
      Second line.
    """;
IDeserializer reader = new DeserializerBuilder().WithNamingConvention(HyphenatedNamingConvention.Instance).WithEnumNamingConvention(HyphenatedNamingConvention.Instance).Build();
Deployment deployment = reader.Deserialize<Deployment>(Text);
Console.WriteLine($"{deployment.Services["web"].Ports.Sum()} {deployment.Services["web"] == deployment.Services["spare"]}");
Console.Write(new SerializerBuilder().WithNamingConvention(CamelCaseNamingConvention.Instance).Build().Serialize(deployment));
Console.Write(new SerializerBuilder().JsonCompatible().Build().Serialize(reader.Deserialize<object>("a: [1, {b: c}]")));
try
{
    reader.Deserialize<Deployment>("name: shop\ncolour: red");
}
catch (YamlException error)
{
    Console.WriteLine($"{error.Start.Line}: {error.Message}");
}

enum Restart { Never, OnFailure }

class Deployment
{
    public string Name { get; set; } = "";
    public Dictionary<string, Service> Services { get; set; } = [];
    public string? ReleaseNotes { get; set; }
}

class Service
{
    public int? Replicas { get; set; }
    public int[] Ports { get; set; } = [];
    public Restart RestartPolicy { get; set; }
    public TimeSpan Timeout { get; set; }
    [YamlMember(Alias = "env")] public IDictionary<string, string>? Environment { get; set; }
    public IList<double> Weights { get; set; } = [0.5];
}
