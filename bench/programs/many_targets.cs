// Measures calls through interfaces, comparers and enumerators, in a program that has too many types to count them.
using System.Collections.Concurrent;

var random = new Random(7);
var catalogue = new Catalogue(Enumerable.Range(0, 400).Select(_ => random.Next(5000)).Distinct().ToArray());
long total = 0;
for (int round = 0; round < 12_000; round++)
    total += catalogue.CountKnown(round) + catalogue.Weigh(round) + catalogue.Stock();
Console.WriteLine(total);

// Each of these adds a target to the calls above, and hardly runs.
IComparer<int>[] orders = [new ByDigits(), new ByParity(), Comparer<int>.Default, Comparer<int>.Create((a, b) => b - a)];
IList<int>[] lists = [new[] { 3, 12 }, new ArraySegment<int>([40, 5]), new List<int> { 7 }.AsReadOnly(), new System.Collections.ObjectModel.Collection<int> { 9 }];
foreach (IComparer<int> order in orders)
    Console.WriteLine(string.Join(' ', lists.SelectMany(list => list).Order(order)));

sealed class Catalogue(int[] numbers)
{
    readonly IComparer<int> order = new Falling();
    readonly IList<int> weights = numbers.ToList();
    readonly int[] sorted = numbers.OrderDescending().ToArray();
    readonly ConcurrentDictionary<int, int> stock = new(numbers.Select(number => KeyValuePair.Create(number, number % 9)));

    public int CountKnown(int first)
    {
        int count = 0;
        for (int i = 0; i < 400; i++)
            count += Has((first + i * 11) % 5000) ? 1 : 0;
        return count;
    }

    bool Has(int number)
    {
        for (int low = 0, high = sorted.Length; low < high;)
        {
            int middle = (low + high) / 2, side = order.Compare(sorted[middle], number);
            if (side == 0)
                return true;
            (low, high) = side < 0 ? (middle + 1, high) : (low, middle);
        }
        return false;
    }

    public long Weigh(int bias)
    {
        long sum = 0;
        for (int pass = 0; pass < 8; pass++)
            for (int i = 0; i < weights.Count; i++)
                sum += weights[i] ^ (bias + pass);
        return sum;
    }

    public long Stock()
    {
        long sum = 0;
        foreach (var (number, count) in stock)
            sum += number * count;
        return sum;
    }
}

sealed class Falling : IComparer<int> { public int Compare(int a, int b) => b.CompareTo(a); }
sealed class ByDigits : IComparer<int> { public int Compare(int a, int b) => a % 10 - b % 10; }
sealed class ByParity : IComparer<int> { public int Compare(int a, int b) => a % 2 - b % 2; }
