// Measures small numeric methods that take their results and sizes by reference, over jagged and sparse matrices.
const int Size = 120;
double[][] Matrix(int shift) =>
    [.. Enumerable.Range(0, Size).Select(row => Enumerable.Range(0, Size).Select(column => row == column ? 300.0 : (row * 7 + column + shift) % 5).ToArray())];

var parts = new Action[] { Roots, Products, Eliminations, SparseProducts };
foreach (Action part in args.Length > 0 ? [parts[int.Parse(args[0])]] : parts)
    part();

void Roots()
{
    double x = 3, sum = 0;
    for (int i = 0; i < 30_000_000; i++)
    {
        Kernels.Refine(ref x, 1e-9, 20, out int steps);
        sum += steps;
    }
    Console.WriteLine($"{x:F6} {sum}");
}

void Products()
{
    double[][] a = Matrix(1), b = Matrix(2), product = Matrix(0);
    for (int round = 0; round < 40; round++)
        for (int row = 0; row < Size; row++)
            for (int column = 0; column < Size; column++)
                Kernels.Dot(out product[row][column], a, b, row, column);
    Console.WriteLine(product.Sum(row => row.Sum()));
}

void Eliminations()
{
    double sum = 0;
    for (int round = 0, size = Size; round < 60; round++)
    {
        double[][] matrix = Matrix(round);
        Kernels.Eliminate(matrix, out double logarithm, ref size);
        sum += logarithm;
    }
    Console.WriteLine($"{sum:F3}");
}

void SparseProducts()
{
    const int Rows = 1000, PerRow = 5;
    int[] starts = [.. Enumerable.Range(0, Rows + 1).Select(row => row * PerRow)];
    int[] columns = [.. Enumerable.Range(0, Rows * PerRow).Select(at => at * 37 % Rows)];
    double[] values = [.. columns.Select(column => column % 3 - 1.0)], x = [.. starts.Select(start => start % 4.0)], y = new double[Rows];
    for (int round = 0; round < 20_000; round++)
        Kernels.Multiply(y, values, starts, columns, x);
    Console.WriteLine(y.Sum(Math.Abs));
}

static class Kernels
{
    // Newton's method for the cube root of five.
    public static void Refine(ref double x, double tolerance, int most, out int steps)
    {
        for (steps = 0; steps < most; steps++)
        {
            double error = x * x * x - 5;
            if (Math.Abs(error) < tolerance)
                return;
            x -= error / (3 * x * x);
        }
    }

    public static void Dot(out double result, double[][] a, double[][] b, int row, int column)
    {
        result = 0;
        for (int k = 0; k < b.Length; k++)
            result += a[row][k] * b[k][column];
    }

    public static void Eliminate(double[][] matrix, out double logarithm, ref int size)
    {
        logarithm = 0;
        for (int pivot = 0; pivot < size; pivot++)
        {
            logarithm += Math.Log(matrix[pivot][pivot]);
            for (int row = 0; row < size; row++)
            {
                double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
                for (int column = 0; column < size; column++)
                    matrix[row][column] -= matrix[pivot][column] * factor;
            }
        }
    }

    public static void Multiply(double[] y, double[] values, int[] starts, int[] columns, double[] x)
    {
        for (int row = 0; row < y.Length; row++)
        {
            double sum = 0;
            for (int at = starts[row], end = starts[row + 1]; at < end; at++)
                sum += x[columns[at]] * values[at];
            y[row] = sum;
        }
    }
}
