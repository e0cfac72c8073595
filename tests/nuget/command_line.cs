// Parses good and bad command lines, and prints the help.
using System.CommandLine;

var cups = new Option<int>("--cups", "-c") { Description = "How many", DefaultValueFactory = _ => 1 };
var strength = new Option<Strength?>("--strength");
var extras = new Option<List<string>>("--with") { AllowMultipleArgumentsPerToken = true };
var minutes = new Argument<double[]>("minutes");
var brew = new Command("brew", "Makes tea") { cups, strength, extras, minutes };
brew.SetAction(given => Console.WriteLine($"{given.GetValue(cups)} {given.GetValue(strength)} {string.Join('+', given.GetValue(extras)!)} {given.GetValue(minutes)!.Sum()}"));
var root = new RootCommand("A kettle") { brew };
foreach (string line in new[] { "brew 1.5 2 -c 3 --strength strong --with milk honey", "brew --help", "brew -c lots", "brwe" })
    Console.WriteLine("exit " + root.Parse(line).Invoke(new() { Error = Console.Out }));

enum Strength { Weak, Strong }
