// A service that uses most of ASP.NET Core. Once it listens, Client.cs calls it and then sends it SIGTERM.
using System.Net;
using System.Net.WebSockets;
using System.Security.Claims;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using Microsoft.AspNetCore.Authentication;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.AspNetCore.Http.HttpResults;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Server.Kestrel.Core;
using Microsoft.Extensions.Options;

var request = new CertificateRequest("CN=localhost", ECDsa.Create(), HashAlgorithmName.SHA256);
using var certificate = request.CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));

var builder = WebApplication.CreateBuilder(args);
builder.WebHost.ConfigureKestrel(kestrel =>
{
    kestrel.Listen(IPAddress.Loopback, 0, endpoint => endpoint.Protocols = HttpProtocols.Http1);
    kestrel.Listen(IPAddress.Loopback, 0, endpoint => endpoint.UseHttps(certificate));
});
var services = builder.Services;
services.Configure<Desk>(builder.Configuration.GetSection("Desk"));
services.AddSingleton(new List<Ticket>());
services.AddProblemDetails(o => o.CustomizeProblemDetails = c => c.ProblemDetails.Extensions.Remove("traceId"));
services.AddDataProtection().PersistKeysToFileSystem(new DirectoryInfo("keys"));
services.AddAuthentication().AddCookie();
services.AddAuthorizationBuilder().AddPolicy("staff", policy => policy.RequireRole("staff"));
services.AddControllersWithViews();
services.AddRazorPages();
services.AddRazorComponents();
services.AddSignalR();

var app = builder.Build();
app.UseExceptionHandler(new ExceptionHandlerOptions { SuppressDiagnosticsCallback = _ => true });
app.UseStaticFiles("/files");
app.UseWebSockets();
app.MapStaticAssets();
app.MapControllers();
app.MapRazorPages().WithStaticAssets();
app.MapHub<Chat>("/chat");

app.MapGet("/desk", (IOptions<Desk> desk, HttpRequest r) => new { desk.Value, r.Protocol, r.IsHttps });
app.MapGroup("/sums").AddEndpointFilter(async (context, next) => new { Sum = await next(context) })
    .MapGet("/{first:int}", (int first, int[] more, DayOfWeek day = DayOfWeek.Monday) => first + more.Sum() + (int)day);
app.MapPost("/double", Results<Ok<Ticket>, BadRequest> (Ticket ticket) =>
    ticket.Id > 0 ? TypedResults.Ok(ticket with { Id = ticket.Id * 2 }) : TypedResults.BadRequest());
app.MapPost("/upload", (IFormFile file, [FromForm] int copies) => file.Length * copies).DisableAntiforgery();
app.MapGet("/count", () => Chat.Numbers(3));
app.MapGet("/badge", (List<Ticket> all) => new RazorComponentResult<service.Components.Badge>(new { all.Count }));
app.MapGet("/fail", string () => throw new InvalidOperationException());
app.MapGet("/enter/{name}/{role}", (HttpContext context, string name, string role) => context.SignInAsync(
    new ClaimsPrincipal(new ClaimsIdentity([new(ClaimTypes.Name, name), new(ClaimTypes.Role, role)], "Cookies"))));
app.MapGet("/secret", (ClaimsPrincipal user) => $"for {user.Identity?.Name}").RequireAuthorization("staff");
app.Map("/echo", async (HttpContext context) =>
{
    using var socket = await context.WebSockets.AcceptWebSocketAsync();
    await Client.Send(socket, $"{await Client.Receive(socket)} over {context.Request.Protocol}");
    await socket.CloseAsync(WebSocketCloseStatus.NormalClosure, "done", default);
});
app.MapGet("/last", async (HttpResponse response) =>
{
    await response.Body.FlushAsync();
    await Task.Delay(-1, app.Lifetime.ApplicationStopping).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
    await response.WriteAsync("answered while stopping");
});

await app.StartAsync();
Task stopped = app.WaitForShutdownAsync();
await new Client(certificate, app.Urls.First(), app.Urls.Last()).Run();
await stopped;
Console.WriteLine("stopped");
