// Draws a table, a tree and a chart in colour.
using Spectre.Console;

IAnsiConsole console = AnsiConsole.Create(new() { Ansi = AnsiSupport.Yes, ColorSystem = ColorSystemSupport.EightBit, Enrichment = new() { UseDefaultEnrichers = false } });
console.Profile.Width = 50;
console.Profile.Capabilities.Unicode = true;
var table = new Table().Border(TableBorder.Rounded).AddColumn("Tea").AddColumn("[bold]Cups[/]", column => column.RightAligned());
table.AddRow("[green]Sencha[/] :teacup_without_handle:", "12").AddRow("A very long name that has to be wrapped over two lines", "3");
console.Write(table);
var tree = new Tree("Pantry");
tree.AddNode("[yellow]Top shelf[/]").AddNode(new Panel("honey"));
console.Write(tree);
console.Write(new BarChart().AddItem("Green", 12, Color.Green).AddItem("Black", 7, Color.Grey));
console.Write(new FigletText("Tea"));
