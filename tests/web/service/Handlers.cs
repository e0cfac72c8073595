// The service's controller, page and hub, and the data that they share.
using System.ComponentModel.DataAnnotations;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Mvc.RazorPages;
using Microsoft.AspNetCore.SignalR;

public record Ticket(int Id, [Required, StringLength(12)] string Title);

public class Desk
{
    public string? Name { get; set; }
    public List<int> Hours { get; } = [];
}

[ApiController, Route("[controller]")]
public class TicketsController(List<Ticket> tickets) : Controller
{
    [HttpGet("{id:int}")]
    public ActionResult<Ticket> Get(int id) => tickets.Find(t => t.Id == id) is { } ticket ? ticket : NotFound();

    [HttpPost]
    public async ValueTask<IActionResult> Add(Ticket ticket)
    {
        await Task.Yield();
        tickets.Add(ticket);
        return CreatedAtAction(nameof(Get), new { ticket.Id }, ticket);
    }

    [HttpGet]
    public IActionResult Board()
    {
        ViewBag.Heading = "Tickets & more";
        return View(tickets);
    }
}

public class ReportModel(List<Ticket> tickets) : PageModel
{
    [BindProperty]
    public Ticket Ticket { get; set; } = new(0, "");

    public IActionResult OnPost()
    {
        if (!ModelState.IsValid) return Page();
        tickets.Add(Ticket with { Id = tickets.Count + 1 });
        TempData["Thanks"] = $"Thanks for {Ticket.Title}";
        return RedirectToPage();
    }
}

public interface IListener
{
    Task Heard(string? speaker, Ticket ticket);
}

public class Chat : Hub<IListener>
{
    public async Task<int> Say(Ticket ticket)
    {
        await Groups.AddToGroupAsync(Context.ConnectionId, "room");
        await Clients.Group("room").Heard(Context.User?.Identity?.Name, ticket);
        return ticket.Id;
    }

    public IAsyncEnumerable<int> Count(int count) => Numbers(count);

    public static async IAsyncEnumerable<int> Numbers(int count)
    {
        for (int i = 1; i <= count; i++)
        {
            await Task.Yield();
            yield return i;
        }
    }
}
