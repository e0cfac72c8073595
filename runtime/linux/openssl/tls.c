// One TLS connection, between two streams in memory. The class library moves the bytes, and verifies the peer's
// certificate once the handshake is over.
#include "runtime/linux/openssl/ocsp.h"

#include <openssl/ssl.h>

SAME_AS(SslDestroy, SSL_free);
SAME_AS(SslSetBio, SSL_set_bio);
SAME_AS(SslSetConnectState, SSL_set_connect_state);
SAME_AS(SslSetAcceptState, SSL_set_accept_state);
SAME_AS(SslSetQuietShutdown, SSL_set_quiet_shutdown);
SAME_AS(SslSetPostHandshakeAuth, SSL_set_post_handshake_auth);
SAME_AS(SslSetAlpnProtos, SSL_set_alpn_protos);
SAME_AS(SslGet0AlpnSelected, SSL_get0_alpn_selected);
SAME_AS(SslGetSession, SSL_get_session);
SAME_AS(SslSetSession, SSL_set_session);
SAME_AS(SslSessionReused, SSL_session_reused);
SAME_AS(SslGetError, SSL_get_error);
SAME_AS(SslGetVersion, SSL_get_version);
SAME_AS(IsSslStateOK, SSL_is_init_finished);

SSL *CryptoNative_SslCreate(SSL_CTX *context) {
    SSL *connection = SSL_new(context);
    if (connection) SSL_set_tlsext_status_type(connection, TLSEXT_STATUSTYPE_ocsp);
    return connection;
}

int32_t CryptoNative_SslSetData(SSL *connection, void *data) { return SSL_set_app_data(connection, data); }
void *CryptoNative_SslGetData(const SSL *connection) { return SSL_get_app_data(connection); }
int32_t CryptoNative_SslSetTlsExtHostName(SSL *connection, char *host) {
    return (int32_t)SSL_set_tlsext_host_name(connection, host);
}
const char *CryptoNative_SslGetServerName(const SSL *connection) {
    return SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
}
int32_t CryptoNative_SslSetSigalgs(SSL *connection, char *list) {
    return (int32_t)SSL_set1_sigalgs_list(connection, list);
}
int32_t CryptoNative_SslSetClientSigalgs(SSL *connection, char *list) {
    return (int32_t)SSL_set1_client_sigalgs_list(connection, list);
}

// These two give sizes.
int32_t CryptoNative_SslGetFinished(const SSL *connection, void *bytes, uint32_t capacity) {
    return (int32_t)SSL_get_finished(connection, bytes, capacity);
}
int32_t CryptoNative_SslGetPeerFinished(const SSL *connection, void *bytes, uint32_t capacity) {
    return (int32_t)SSL_get_peer_finished(connection, bytes, capacity);
}

int32_t CryptoNative_SslGetCurrentCipherId(const SSL *connection, int32_t *id) {
    const SSL_CIPHER *suite = SSL_get_current_cipher(connection);
    *id = suite ? SSL_CIPHER_get_protocol_id(suite) : -1;
    return suite != NULL;
}

// Only the suites of TLS 1.3 leave the key exchange open.
const char *CryptoNative_GetOpenSslCipherSuiteName(SSL *connection, int32_t id, int32_t *is_before_1_3) {
    const SSL_CIPHER *suite = SSL_CIPHER_find(connection, (const uint8_t[]){(uint8_t)(id >> 8), (uint8_t)id});
    *is_before_1_3 = suite && SSL_CIPHER_get_kx_nid(suite) != NID_kx_any;
    return suite ? SSL_CIPHER_get_name(suite) : NULL;
}

// Certificates

SAME_AS(SslUseCertificate, SSL_use_certificate);
SAME_AS(SslUsePrivateKey, SSL_use_PrivateKey);
SAME_AS(SslGetCertificate, SSL_get_certificate);
SAME_AS(SslGetPeerCertChain, SSL_get_peer_cert_chain);
SAME_AS(SslGetClientCAList, SSL_get_client_CA_list);

// It takes over the caller's reference.
int32_t CryptoNative_SslAddExtraChainCert(SSL *connection, X509 *certificate) {
    return SSL_add0_chain_cert(connection, certificate) == 1;
}

int32_t CryptoNative_SslAddClientCAs(SSL *connection, X509 *const *issuers, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        if (!SSL_add_client_CA(connection, issuers[i])) return 0;
    return 1;
}

X509 *CryptoNative_SslGetPeerCertificate(SSL *connection) {
    X509 *certificate = SSL_get1_peer_certificate(connection);
    const uint8_t *staple = NULL;
    long size = SSL_get_tlsext_status_ocsp_resp(connection, &staple);
    if (certificate && size > 0 && !SSL_is_server(connection)) staple_response(certificate, staple, size);
    return certificate;
}

void CryptoNative_SslStapleOcsp(SSL *connection, const uint8_t *bytes, int32_t size) {
    void *copy = OPENSSL_memdup(bytes, (size_t)size);
    if (copy) SSL_set_tlsext_status_ocsp_resp(connection, copy, size);
}

static int leave_verdict_to_library(int is_valid, X509_STORE_CTX *chain) {
    (void)is_valid, (void)chain;
    return true;
}

// A server asks for the client's certificate.
void CryptoNative_SslSetVerifyPeer(SSL *connection) {
    SSL_set_verify(connection, SSL_VERIFY_PEER, leave_verdict_to_library);
}

static int pause_handshake(SSL *connection, void *nothing) {
    (void)connection, (void)nothing;
    return -1;
}

// A client's handshake then stops when it is asked for a certificate, so that the class library can choose one.
void CryptoNative_SslSetClientCertCallback(SSL *connection, int32_t pauses) {
    SSL_set_cert_cb(connection, pauses ? pause_handshake : NULL, NULL);
}

// Each step gives OpenSSL's result. SSL_get_error would take an older error in the queue for the step's own.
#define STEP(call) (ERR_clear_error(), with_error(connection, call, error))

static int32_t with_error(const SSL *connection, int result, int32_t *error) {
    *error = SSL_get_error(connection, result);
    return result;
}

int32_t CryptoNative_SslDoHandshake(SSL *connection, int32_t *error) { return STEP(SSL_do_handshake(connection)); }

int32_t CryptoNative_SslRead(SSL *connection, void *bytes, int32_t size, int32_t *error) {
    return STEP(SSL_read(connection, bytes, size));
}

int32_t CryptoNative_SslWrite(SSL *connection, const void *bytes, int32_t size, int32_t *error) {
    return STEP(SSL_write(connection, bytes, size));
}

int32_t CryptoNative_SslShutdown(SSL *connection) {
    ERR_clear_error();
    return SSL_shutdown(connection);
}

// A server asks for the client's certificate after all.
int32_t CryptoNative_SslRenegotiate(SSL *connection, int32_t *error) {
    *error = SSL_ERROR_NONE;
    CryptoNative_SslSetVerifyPeer(connection);
    ERR_clear_error();
    if (SSL_version(connection) >= TLS1_3_VERSION) return SSL_verify_client_post_handshake(connection);
    if (SSL_renegotiate_pending(connection)) return 0;
    SSL_set_options(connection, SSL_OP_NO_TICKET | SSL_OP_NO_SESSION_RESUMPTION_ON_RENEGOTIATION);
    return STEP(SSL_renegotiate(connection)) == 1 ? CryptoNative_SslDoHandshake(connection, error) : 0;
}

// The peek makes OpenSSL take in the records that have arrived.
int32_t CryptoNative_IsSslRenegotiatePending(SSL *connection) {
    ERR_clear_error();
    SSL_peek(connection, NULL, 0);
    return SSL_renegotiate_pending(connection) != 0;
}
