// Five kinds of shape and four delegates reach one loop, but a run uses only those that its argument picks.
int kind = args.Length > 0 ? int.Parse(args[0]) : 0;
Shape[] kinds = [new Square(), new Circle(), new Line(), new Dot(), new Blob()];
Func<long, long>[] steps = [x => x + 1, x => x * 3, x => x ^ 5, x => -x];
if (args.Length > 1)
    Directory.SetCurrentDirectory(args[1]);
Console.WriteLine(Survey.Total(kinds[kind], steps[kind % 4], 5000));
if (kind == 4)
    Environment.Exit(0);

static class Survey
{
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static long Total(Shape shape, Func<long, long> step, int count)
    {
        long total = 0;
        for (int i = 0; i < count; i++)
        {
            if (total < 0)
                total = Math.Abs(total) % 1000;
            total = step(total + shape.Area(i)) % 1_000_003;
        }
        return total;
    }
}

abstract class Shape { public abstract int Area(int size); }
sealed class Square : Shape { public override int Area(int size) => size * size; }
sealed class Circle : Shape { public override int Area(int size) => 3 * size * size; }
sealed class Line : Shape { public override int Area(int size) => size; }
sealed class Dot : Shape { public override int Area(int size) => 1; }
sealed class Blob : Shape { public override int Area(int size) => size ^ 77; }
