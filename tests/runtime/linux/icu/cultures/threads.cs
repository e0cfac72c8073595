// Threads load ICU, open collators and search at the same time, while the collector runs.
using System.Globalization;

string[] names = ["", "de-DE", "sv-SE", "tr-TR"];
var results = new string[8];
using var start = new Barrier(results.Length);
var threads = Enumerable.Range(0, results.Length).Select(index => new Thread(() =>
{
    start.SignalAndWait();
    results[index] = string.Concat(Enumerable.Range(0, 400).Select(Work));
})).ToList();
threads.ForEach(thread => thread.Start());
threads.ForEach(thread => thread.Join());
string alone = string.Concat(Enumerable.Range(0, 400).Select(Work));
Console.WriteLine($"{results.Count(result => result != alone)} differences");

string Work(int step)
{
    if (step % 100 == 0)
        GC.Collect();
    var culture = new CultureInfo(names[step % names.Length]);
    var options = (CompareOptions)(step % 3);
    string text = new string('x', step % 17) + "Äpfel und Birnen";
    return $"{culture.CompareInfo.IndexOf(text, "äpfel", options)} {culture.CompareInfo.Compare(text, "z", options)}" +
        $"{(-step - 0.5).ToString("C", culture)} {new DateTime(2020, 1, 1).AddDays(step).ToString("D", culture)}";
}
