// Revocation lists and OCSP. The class library fetches both. Unlike .NET's, answers over OCSP are not kept on disk.
#include "runtime/linux/openssl/revocation.h"

#include <openssl/ocsp.h>
#include <openssl/pem.h>
#include <pthread.h>
#include <time.h>

enum { END_CERTIFICATE_ONLY = 0 }; // X509RevocationFlag
enum { UNKNOWN = X509_V_ERR_UNABLE_TO_GET_CRL };

DECODER(X509Crl, X509_CRL)
SAME_AS(X509CrlDestroy, X509_CRL_free);
SAME_AS(GetX509CrlNextUpdate, X509_CRL_get0_nextUpdate);
SAME_AS(PemWriteBioX509Crl, PEM_write_bio_X509_CRL);
SAME_AS(X509StoreAddCrl, X509_STORE_add_crl);

X509_CRL *CryptoNative_PemReadBioX509Crl(BIO *stream) { return PEM_read_bio_X509_CRL(stream, NULL, NULL, NULL); }

int32_t CryptoNative_X509StoreSetRevocationFlag(X509_STORE *store, int32_t extent) {
    return X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK |
                                           (extent == END_CERTIFICATE_ONLY ? 0 : X509_V_FLAG_CRL_CHECK_ALL));
}

DECODER(OcspResponse, OCSP_RESPONSE)
ENCODER(OcspRequest, OCSP_REQUEST)
SAME_AS(OcspRequestDestroy, OCSP_REQUEST_free);
SAME_AS(OcspResponseDestroy, OCSP_RESPONSE_free);

OCSP_REQUEST *CryptoNative_X509BuildOcspRequest(const X509 *subject, const X509 *issuer) {
    OCSP_REQUEST *request = OCSP_REQUEST_new();
    OCSP_CERTID *id = OCSP_cert_to_id(NULL, subject, issuer);
    if (request && id && OCSP_request_add0_id(request, id)) return request;
    OCSP_CERTID_free(id);
    OCSP_REQUEST_free(request);
    return NULL;
}

// Past the root is the root, which issues itself.
static X509 *certificate_at(const X509_STORE_CTX *chain, int32_t depth) {
    const STACK_OF(X509) *found = X509_STORE_CTX_get0_chain(chain);
    return sk_X509_value(found, depth < sk_X509_num(found) ? depth : sk_X509_num(found) - 1);
}

OCSP_REQUEST *CryptoNative_X509ChainBuildOcspRequest(const X509_STORE_CTX *chain, int32_t depth) {
    return CryptoNative_X509BuildOcspRequest(certificate_at(chain, depth), certificate_at(chain, depth + 1));
}

// The responder's own certificate is not looked for in revocation lists.
static bool is_genuine(OCSP_BASICRESP *answers, STACK_OF(X509) * issuers, X509_STORE *store) {
    X509_VERIFY_PARAM *settings = X509_STORE_get0_param(store);
    unsigned long flags = X509_VERIFY_PARAM_get_flags(settings);
    X509_VERIFY_PARAM_clear_flags(settings, X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
    int verdict = OCSP_basic_verify(answers, issuers, store, 0);
    X509_VERIFY_PARAM_set_flags(settings, flags);
    return verdict == 1;
}

// Gives an X509_V_ code. `*expiry` is set if the answer has one.
static int32_t judge(OCSP_RESPONSE *response, const X509 *subject, const X509 *issuer, STACK_OF(X509) * issuers,
                     X509_STORE *store, int64_t *expiry) {
    OCSP_BASICRESP *answers = response ? OCSP_response_get1_basic(response) : NULL;
    OCSP_CERTID *id = OCSP_cert_to_id(NULL, subject, issuer);
    int status = V_OCSP_CERTSTATUS_UNKNOWN;
    ASN1_GENERALIZEDTIME *until = NULL;
    if (answers && id && is_genuine(answers, issuers, store))
        OCSP_resp_find_status(answers, id, &status, NULL, NULL, NULL, &until);
    bool is_stale = until && X509_cmp_current_time(until) <= 0;
    struct tm parts;
    if (until && ASN1_TIME_to_tm(until, &parts)) *expiry = timegm(&parts);
    OCSP_CERTID_free(id);
    OCSP_BASICRESP_free(answers);
    if (status == V_OCSP_CERTSTATUS_REVOKED) return X509_V_ERR_CERT_REVOKED;
    return is_stale ? X509_V_ERR_CRL_HAS_EXPIRED : status == V_OCSP_CERTSTATUS_GOOD ? X509_V_OK : UNKNOWN;
}

// A request has no nonce, so nothing in it needs to be compared.
int32_t CryptoNative_X509ChainVerifyOcsp(const X509_STORE_CTX *chain, const OCSP_REQUEST *request,
                                         OCSP_RESPONSE *response, const char *cache, int32_t depth) {
    (void)request, (void)cache;
    return judge(response, certificate_at(chain, depth), certificate_at(chain, depth + 1),
                 X509_STORE_CTX_get0_chain(chain), X509_STORE_CTX_get0_store(chain), &(int64_t){0});
}

// Whether a server should send this response with its certificate, and until when.
int32_t CryptoNative_X509DecodeOcspToExpiration(const uint8_t *bytes, int32_t size, const OCSP_REQUEST *request,
                                                const X509 *subject, X509 *const *issuers, int32_t issuer_count,
                                                int64_t *expiry) {
    (void)request;
    OCSP_RESPONSE *response = CryptoNative_DecodeOcspResponse(bytes, size);
    X509_STORE *store = X509_STORE_new();
    STACK_OF(X509) *list = sk_X509_new_null();
    bool is_ready = store && list && issuer_count && X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    for (int32_t i = 0; is_ready && i < issuer_count; i++)
        is_ready = X509_STORE_add_cert(store, issuers[i]) && sk_X509_push(list, issuers[i]);
    int32_t verdict = is_ready ? judge(response, subject, issuers[0], list, store, expiry) : UNKNOWN;
    sk_X509_free(list);
    X509_STORE_free(store);
    OCSP_RESPONSE_free(response);
    return verdict == X509_V_OK || verdict == X509_V_ERR_CERT_REVOKED;
}

static int staple_index;

static void free_staple(void *certificate, void *response, CRYPTO_EX_DATA *all, int index, long number, void *pointer) {
    (void)certificate, (void)all, (void)index, (void)number, (void)pointer;
    OCSP_RESPONSE_free(response);
}

static void reserve_staple_index(void) { staple_index = X509_get_ex_new_index(0, NULL, NULL, NULL, free_staple); }

static OCSP_RESPONSE *staple_of(const X509 *certificate) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, reserve_staple_index);
    return X509_get_ex_data(certificate, staple_index);
}

void staple_response(X509 *certificate, const uint8_t *bytes, long size) {
    if (staple_of(certificate)) return;
    OCSP_RESPONSE *response = CryptoNative_DecodeOcspResponse(bytes, (int32_t)size);
    if (!X509_set_ex_data(certificate, staple_index, response)) OCSP_RESPONSE_free(response);
}

int32_t CryptoNative_X509ChainHasStapledOcsp(const X509_STORE_CTX *chain) {
    return staple_of(X509_STORE_CTX_get0_cert(chain)) != NULL;
}

int32_t CryptoNative_X509ChainGetCachedOcspStatus(const X509_STORE_CTX *chain, const char *cache, int32_t depth) {
    int32_t verdict =
        CryptoNative_X509ChainVerifyOcsp(chain, NULL, staple_of(certificate_at(chain, depth)), cache, depth);
    return verdict == X509_V_ERR_CRL_HAS_EXPIRED ? UNKNOWN : verdict;
}
