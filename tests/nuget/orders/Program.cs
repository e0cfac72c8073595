// Makes a schema, and saves, joins, groups, updates and deletes rows.
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

using var connection = new SqliteConnection("Data Source=:memory:");
connection.Open();
var options = new DbContextOptionsBuilder<Shop>().UseSqlite(connection).Options;

await using (var db = new Shop(options))
{
    await db.Database.EnsureCreatedAsync();
    Product[] products =
    [
        new() { Name = "Bolt", Price = 0.25m },
        new() { Name = "Hinge", Price = 3.80m },
        new() { Name = "Lock", Price = 19.99m },
    ];
    Customer[] customers =
    [
        new() { Name = "Harbour Works", Region = "North" },
        new() { Name = "Mill Supplies", Region = "South" },
        new() { Name = "Quarry Tools", Region = "North" },
    ];
    for (int i = 0; i < 9; i++)
        db.Orders.Add(new Order
        {
            Customer = customers[i % 3],
            Placed = new DateTime(2024, 1 + i / 3, 1 + i),
            Status = i % 4 == 3 ? Status.Cancelled : Status.Open,
            Lines =
            [
                new() { Product = products[i % 3], Quantity = i + 1 },
                new() { Product = products[(i + 1) % 3], Quantity = 2 },
            ],
        });
    Console.WriteLine($"Saved {await db.SaveChangesAsync()} rows");
}

await using (var db = new Shop(options))
{
    var byRegion = from line in db.Lines
                   join order in db.Orders on line.OrderId equals order.Id
                   join customer in db.Customers on order.CustomerId equals customer.Id
                   where order.Status != Status.Cancelled
                   group line by customer.Region into region
                   orderby region.Key
                   select new { Region = region.Key, Lines = region.Count(), Units = region.Sum(l => l.Quantity) };
    foreach (var row in await byRegion.ToListAsync())
        Console.WriteLine($"{row.Region}: {row.Lines} lines, {row.Units} units");

    var since = new DateTime(2024, 3, 1);
    var recent = await db.Orders.Include(o => o.Customer).Include(o => o.Lines).ThenInclude(l => l.Product)
        .Where(o => o.Placed >= since).OrderBy(o => o.Id).ToListAsync();
    foreach (var order in recent)
        Console.WriteLine($"{order.Placed:yyyy-MM-dd} {order.Customer.Name} {order.Status} " +
            $"{order.Lines.Sum(l => l.Quantity * l.Product.Price):0.00}");

    recent[0].Status = Status.Shipped;
    Console.WriteLine($"Updated {await db.SaveChangesAsync()}");
    Console.WriteLine($"Deleted {await db.Orders.Where(o => o.Status == Status.Cancelled).ExecuteDeleteAsync()}");
    Console.WriteLine($"Left: {await db.Orders.CountAsync()} orders, {await db.Lines.CountAsync()} lines");
}

enum Status { Open, Shipped, Cancelled }

class Customer
{
    public int Id { get; set; }
    public required string Name { get; set; }
    public required string Region { get; set; }
    public List<Order> Orders { get; set; } = [];
}

class Product
{
    public int Id { get; set; }
    public required string Name { get; set; }
    public decimal Price { get; set; }
}

class Order
{
    public int Id { get; set; }
    public int CustomerId { get; set; }
    public Customer Customer { get; set; } = null!;
    public DateTime Placed { get; set; }
    public Status Status { get; set; }
    public List<Line> Lines { get; set; } = [];
}

class Line
{
    public int Id { get; set; }
    public int OrderId { get; set; }
    public Product Product { get; set; } = null!;
    public int Quantity { get; set; }
}

class Shop(DbContextOptions<Shop> options) : DbContext(options)
{
    public DbSet<Customer> Customers => Set<Customer>();
    public DbSet<Product> Products => Set<Product>();
    public DbSet<Order> Orders => Set<Order>();
    public DbSet<Line> Lines => Set<Line>();

    protected override void OnModelCreating(ModelBuilder model)
    {
        model.Entity<Product>().HasIndex(p => p.Name).IsUnique();
        model.Entity<Order>().Property(o => o.Status).HasConversion<string>();
    }
}
