using System;
using System.Collections.Generic;
using System.Linq;

int limit = args.Length > 0 ? int.Parse(args[0]) : 1_000_000;
List<int> primes = Sieve(limit).ToList();

Console.WriteLine($"There are {primes.Count:N0} primes below {limit:N0}.");
foreach (var group in primes.Where(prime => prime > 5).GroupBy(prime => prime % 10).OrderBy(group => group.Key))
    Console.WriteLine($"  {group.Count(),7:N0} end in {group.Key}, and the last of those is {group.Last():N0}");

static IEnumerable<int> Sieve(int limit)
{
    var isComposite = new bool[limit];
    for (int number = 2; number < limit; number++)
    {
        if (isComposite[number]) continue;
        yield return number;
        for (long multiple = (long)number * number; multiple < limit; multiple += number) isComposite[multiple] = true;
    }
}
