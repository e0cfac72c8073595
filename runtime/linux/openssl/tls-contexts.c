// The settings and sessions that TLS connections share.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/ssl.h>
#include <pthread.h>

// What .NET allows before TLS 1.3, best first: each has forward secrecy, and none uses SHA-1.
static const char default_suites[] = "ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES128-GCM-SHA256:"
                                     "ECDHE-RSA-AES256-GCM-SHA384:ECDHE-RSA-AES128-GCM-SHA256:"
                                     "ECDHE-ECDSA-AES256-SHA384:ECDHE-ECDSA-AES128-SHA256:"
                                     "ECDHE-RSA-AES256-SHA384:ECDHE-RSA-AES128-SHA256";

static int session_index;
static bool has_system_suites;

static bool are_same_suites(const STACK_OF(SSL_CIPHER) * some, const STACK_OF(SSL_CIPHER) * others) {
    for (int i = 0; i < sk_SSL_CIPHER_num(some); i++)
        if (sk_SSL_CIPHER_value(some, i) != sk_SSL_CIPHER_value(others, i)) return false;
    return sk_SSL_CIPHER_num(some) == sk_SSL_CIPHER_num(others);
}

// OpenSSL does not tell whether openssl.cnf has a CipherString. It has one if applying it again replaces the defaults.
static bool finds_system_suites(void) {
    SSL_CTX *probe = SSL_CTX_new(TLS_method());
    bool is_ready = probe && SSL_CTX_set_cipher_list(probe, default_suites);
    STACK_OF(SSL_CIPHER) *defaults = is_ready ? sk_SSL_CIPHER_dup(SSL_CTX_get_ciphers(probe)) : NULL;
    bool are_replaced =
        defaults && SSL_CTX_config(probe, "system_default") && !are_same_suites(defaults, SSL_CTX_get_ciphers(probe));
    sk_SSL_CIPHER_free(defaults);
    SSL_CTX_free(probe);
    ERR_clear_error();
    return are_replaced;
}

// With an index of its own, the data goes along when OpenSSL copies a session.
static void start_tls(void) {
    OPENSSL_init_ssl(OPENSSL_INIT_LOAD_SSL_STRINGS | OPENSSL_INIT_NO_ATEXIT, NULL);
    has_system_suites = finds_system_suites();
    session_index = SSL_SESSION_get_ex_new_index(0, NULL, NULL, NULL, NULL);
}

void CryptoNative_EnsureLibSslInitialized(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_tls);
}

int32_t CryptoNative_Tls13Supported(void) { return true; }

SAME_AS(SslV2_3Method, TLS_method);
SAME_AS(SslCtxDestroy, SSL_CTX_free);
SAME_AS(SslCtxUseCertificate, SSL_CTX_use_certificate);
SAME_AS(SslCtxUsePrivateKey, SSL_CTX_use_PrivateKey);
SAME_AS(SslCtxCheckPrivateKey, SSL_CTX_check_private_key);
SAME_AS(SslCtxSetAlpnSelectCb, SSL_CTX_set_alpn_select_cb);
SAME_AS(SslCtxSetKeylogCallback, SSL_CTX_set_keylog_callback);

// The class library decides whether a peer may renegotiate.
SSL_CTX *CryptoNative_SslCtxCreate(const SSL_METHOD *method) {
    SSL_CTX *context = SSL_CTX_new(method);
    if (!context) return NULL;
    SSL_CTX_set_options(context,
                        SSL_OP_NO_COMPRESSION | SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
    if (has_system_suites || SSL_CTX_set_cipher_list(context, default_suites)) return context;
    SSL_CTX_free(context);
    return NULL;
}

static void allow_any_version(SSL_CTX *context) {
    SSL_CTX_set_min_proto_version(context, 0);
    SSL_CTX_set_max_proto_version(context, 0);
}

// Of SslProtocols. None leaves the choice to the system.
void CryptoNative_SslCtxSetProtocolOptions(SSL_CTX *context, int32_t wanted) {
    static const struct {
        int32_t bits;
        uint64_t refusal;
    } versions[] = {{0x30, SSL_OP_NO_SSLv3},
                    {0xc0, SSL_OP_NO_TLSv1},
                    {0x300, SSL_OP_NO_TLSv1_1},
                    {0xc00, SSL_OP_NO_TLSv1_2},
                    {0x3000, SSL_OP_NO_TLSv1_3}};
    if (!wanted) return;
    allow_any_version(context);
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        if ((wanted & versions[i].bits) != versions[i].bits) SSL_CTX_set_options(context, versions[i].refusal);
}

// It is called only for a policy that allows no encryption.
int32_t CryptoNative_SslCtxSetEncryptionPolicy(SSL_CTX *context) {
    SSL_CTX_set_security_level(context, 0);
    allow_any_version(context);
    return 1;
}

int32_t CryptoNative_SslCtxSetCiphers(SSL_CTX *context, const char *before_1_3, const char *since_1_3) {
    ERR_clear_error();
    return (!before_1_3 || SSL_CTX_set_cipher_list(context, before_1_3)) &&
           (!since_1_3 || SSL_CTX_set_ciphersuites(context, since_1_3));
}

void CryptoNative_SslCtxSetQuietShutdown(SSL_CTX *context) { SSL_CTX_set_quiet_shutdown(context, true); }
int32_t CryptoNative_SslCtxSetData(SSL_CTX *context, void *data) { return SSL_CTX_set_app_data(context, data); }
void *CryptoNative_SslCtxGetData(const SSL_CTX *context) { return SSL_CTX_get_app_data(context); }

// It takes over the caller's reference.
int32_t CryptoNative_SslCtxAddExtraChainCert(SSL_CTX *context, X509 *certificate) {
    return SSL_CTX_add_extra_chain_cert(context, certificate) == 1;
}

static int offer_staple(SSL *connection, void *nothing) {
    (void)nothing;
    return SSL_get_tlsext_status_ocsp_resp(connection, &(uint8_t *){NULL}) > 0 ? SSL_TLSEXT_ERR_OK
                                                                               : SSL_TLSEXT_ERR_NOACK;
}

void CryptoNative_SslCtxSetDefaultOcspCallback(SSL_CTX *context) {
    SSL_CTX_set_tlsext_status_cb(context, offer_staple);
}

// Only a server can list them, so a client greets one in memory. Gives 0 for success.
int32_t CryptoNative_GetDefaultSignatureAlgorithms(uint16_t *algorithms, int32_t *count) {
    SSL_CTX *context = CryptoNative_SslCtxCreate(TLS_method());
    SSL *client = context ? SSL_new(context) : NULL, *server = context ? SSL_new(context) : NULL;
    BIO *near, *far;
    int capacity = *count;
    *count = 0;
    if (client && server && BIO_new_bio_pair(&near, 0, &far, 0)) {
        SSL_set_bio(client, near, near);
        SSL_set_bio(server, far, far);
        SSL_connect(client);
        SSL_accept(server);
        for (uint8_t low, high; *count < capacity && SSL_get_sigalgs(server, *count, NULL, NULL, NULL, &low, &high);)
            algorithms[(*count)++] = (uint16_t)(high << 8 | low);
    }
    SSL_free(client);
    SSL_free(server);
    SSL_CTX_free(context);
    ERR_clear_error();
    return !*count;
}

// Sessions

SAME_AS(SslCtxRemoveSession, SSL_CTX_remove_session);
SAME_AS(SslSessionFree, SSL_SESSION_free);
SAME_AS(SslSessionGetHostname, SSL_SESSION_get0_hostname);
SAME_AS(SslSessionSetHostname, SSL_SESSION_set1_hostname);

void CryptoNative_SslSessionSetData(SSL_SESSION *session, void *data) {
    SSL_SESSION_set_ex_data(session, session_index, data);
}
void *CryptoNative_SslSessionGetData(const SSL_SESSION *session) {
    return SSL_SESSION_get_ex_data(session, session_index);
}

// A negative capacity leaves OpenSSL's own.
int32_t CryptoNative_SslCtxSetCaching(SSL_CTX *context, int32_t resumes, int32_t capacity, uint32_t id_size,
                                      const uint8_t *id, int (*on_added)(SSL *, SSL_SESSION *),
                                      void (*on_removed)(SSL_CTX *, SSL_SESSION *)) {
    SSL_CTX_set_session_cache_mode(context, resumes ? SSL_SESS_CACHE_BOTH : SSL_SESS_CACHE_OFF);
    if (!resumes) SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    if (capacity >= 0) SSL_CTX_sess_set_cache_size(context, capacity);
    SSL_CTX_sess_set_new_cb(context, on_added);
    SSL_CTX_sess_set_remove_cb(context, on_removed);
    if (id_size > SSL_MAX_SID_CTX_LENGTH) id_size = SSL_MAX_SID_CTX_LENGTH;
    return !id_size || SSL_CTX_set_session_id_context(context, id, id_size);
}
