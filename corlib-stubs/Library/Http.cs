// The downloads that checking a certificate needs, and the switch that turns HTTP/3 off.
using System;
using System.Net.Http;
using System.Threading;
using System.Threading.Tasks;

namespace Pencil;

using Download = Func<string, CancellationToken, bool, Task<byte[]?>>;

/// <summary>
/// Fetches the issuers and revocation data that a certificate names. The real code finds HttpClient by reflection.
/// </summary>
static class Downloads
{
    const int MostRedirections = 10;

    public static Download New(long mostBytes)
    {
        var handler = new SocketsHttpHandler
        {
            AllowAutoRedirect = false, PooledConnectionIdleTimeout = TimeSpan.FromSeconds(15),
        };
        var client = new HttpClient(handler) { MaxResponseContentBufferSize = mostBytes };
        return (address, cancellation, isAsync) => Fetch(client, new Uri(address), isAsync, cancellation);
    }

    // Redirects are followed by hand, so that none leads to HTTPS, whose certificate could need downloads of its own.
    static async Task<byte[]?> Fetch(HttpClient client, Uri? address, bool isAsync, CancellationToken cancellation)
    {
        for (int i = 0; i <= MostRedirections && address?.Scheme == Uri.UriSchemeHttp; i++)
        {
            var request = new HttpRequestMessage(HttpMethod.Get, address);
            using HttpResponseMessage response = isAsync
                ? await client.SendAsync(request, cancellation).ConfigureAwait(false)
                : client.Send(request, cancellation);
            if ((int)response.StatusCode is not (>= 300 and <= 303 or 307 or 308))
                return await response.Content.ReadAsByteArrayAsync(cancellation).ConfigureAwait(false);
            address = response.Headers.Location is { } next ? new Uri(address, next) : null;
        }
        return null;
    }
}

[Alias("System.Net.Http.X509ResourceClient", "System.Security.Cryptography")]
static class ChainDownloads
{
    static extern long AiaDownloadLimit { get; }

    [Replace]
    public static Download CreateDownloadBytesFunc() => Downloads.New(AiaDownloadLimit);
}

[Alias("System.Net.Http.X509ResourceClient", "System.Net.Security")]
static class StapleDownloads
{
    static extern long AiaDownloadLimit { get; }

    [Replace]
    public static Download CreateDownloadBytesFunc() => Downloads.New(AiaDownloadLimit);
}

// HTTP/3 needs libmsquic, which few machines have.
[Alias("System.Net.Http.GlobalHttpSettings+SocketsHttpHandler", "System.Net.Http")]
static class HttpSettings
{
    public static bool AllowHttp3 { [Replace] get => false; }
}
