// Turns a page into HTML, and lists its headings and links.
using Markdig;
using Markdig.Syntax;
using Markdig.Syntax.Inlines;

const string Page = """
    # Tea &amp; *biscuits*

    Boil **fresh** water[^1], then see [the table](#times "Times") or <https://example.org/tea>. :smile:

    ## Times

    | Tea   | Minutes |
    |-------|--------:|
    | Green |       2 |

    - [x] ~~milk~~ `lemon`
      1. slice

    ```csharp
    if (a < b) Pour();
    ```

    [^1]: Not twice.
    """;
MarkdownPipeline pipeline = new MarkdownPipelineBuilder().UseAdvancedExtensions().UseEmojiAndSmiley().Build();
MarkdownDocument document = Markdown.Parse(Page, pipeline);
Console.Write(document.ToHtml(pipeline));
foreach (HeadingBlock heading in document.Descendants<HeadingBlock>())
    Console.WriteLine($"level {heading.Level} at line {heading.Line}");
foreach (LinkInline link in document.Descendants<LinkInline>())
    Console.WriteLine(link.Url);
Console.Write(Markdown.Normalize("Title\n=====\n* a\n* b"));
