// Judges responses over OCSP (RFC 6960), which the class library fetches or a server staples to its certificate.
// Recent ones are kept in the user's folder, under the names that .NET gives them, and are judged again at each use.
#include "runtime/linux/openssl/ocsp.h"

#include <limits.h>
#include <openssl/ocsp.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { UNKNOWN = X509_V_ERR_UNABLE_TO_GET_CRL, LONGEST_KEPT_SECONDS = 4 * 24 * 60 * 60 };

typedef struct Question {
    X509 *subject, *issuer;
    STACK_OF(X509) * signers; // These may answer. Another needs the issuer's leave, and a chain to the store.
    X509_STORE *store;
    OCSP_REQUEST *request; // Null for a response that was stapled or kept, whose nonce was someone else's.
} Question;

typedef struct Verdict {
    int32_t code;       // X509_V_OK, or an X509_V_ERR_.
    int64_t keep_until; // In Unix time. Zero if the response must not be kept.
} Verdict;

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

// The root issues itself.
static Question question_at(const X509_STORE_CTX *chain, int32_t depth) {
    const STACK_OF(X509) *found = X509_STORE_CTX_get0_chain(chain);
    return (Question){.subject = sk_X509_value(found, depth),
                      .issuer = sk_X509_value(found, depth + 1 < sk_X509_num(found) ? depth + 1 : depth),
                      .signers = X509_STORE_CTX_get0_untrusted(chain),
                      .store = X509_STORE_CTX_get0_store(chain)};
}

OCSP_REQUEST *CryptoNative_X509ChainBuildOcspRequest(const X509_STORE_CTX *chain, int32_t depth) {
    Question question = question_at(chain, depth);
    return CryptoNative_X509BuildOcspRequest(question.subject, question.issuer);
}

// A responder's own certificate must be valid now, whatever the chain's time, and needs no revocation list.
static bool is_genuine(OCSP_BASICRESP *answers, const Question *question) {
    enum { NONCES_DIFFER = 0, NONCE_WAS_NOT_SENT = 3 };
    if (question->request) {
        int nonces = OCSP_check_nonce(question->request, answers);
        if (nonces == NONCES_DIFFER || nonces == NONCE_WAS_NOT_SENT) return false;
    }
    X509_VERIFY_PARAM *settings = X509_STORE_get0_param(question->store);
    unsigned long flags = X509_VERIFY_PARAM_get_flags(settings);
    X509_VERIFY_PARAM_clear_flags(settings, flags);
    int result = OCSP_basic_verify(answers, question->signers, question->store, OCSP_TRUSTOTHER);
    X509_VERIFY_PARAM_set_flags(settings, flags);
    return result == 1;
}

// Zero for a time that is absent or malformed.
static int64_t unix_time(const ASN1_TIME *moment) {
    struct tm parts;
    return moment && ASN1_TIME_to_tm(moment, &parts) ? timegm(&parts) : 0;
}

// A revocation stands however old the response is.
static Verdict verdict_of(int status, const ASN1_TIME *from, const ASN1_TIME *until) {
    int64_t now = time(NULL), end = unix_time(until);
    int32_t code = status == V_OCSP_CERTSTATUS_REVOKED ? X509_V_ERR_CERT_REVOKED
                   : until && end <= now               ? X509_V_ERR_CRL_HAS_EXPIRED
                   : status == V_OCSP_CERTSTATUS_GOOD  ? X509_V_OK
                                                       : UNKNOWN;
    bool is_worth_keeping = code != UNKNOWN && end > now && unix_time(from) > now - LONGEST_KEPT_SECONDS;
    return (Verdict){code, is_worth_keeping ? end : 0};
}

static Verdict judge(OCSP_RESPONSE *response, const Question *question) {
    OCSP_BASICRESP *answers = response ? OCSP_response_get1_basic(response) : NULL;
    OCSP_CERTID *id = answers ? OCSP_cert_to_id(NULL, question->subject, question->issuer) : NULL;
    Verdict verdict = {.code = UNKNOWN};
    int status;
    ASN1_GENERALIZEDTIME *from, *until;
    if (id && is_genuine(answers, question) && OCSP_resp_find_status(answers, id, &status, NULL, NULL, &from, &until))
        verdict = verdict_of(status, from, until);
    OCSP_CERTID_free(id);
    OCSP_BASICRESP_free(answers);
    ERR_clear_error();
    return verdict;
}

static bool is_final(Verdict verdict) { return verdict.code == X509_V_OK || verdict.code == X509_V_ERR_CERT_REVOKED; }

// Staples

// Whether a server should send this response with its certificate. An expiry of zero leaves it to the class library.
int32_t CryptoNative_X509DecodeOcspToExpiration(const uint8_t *bytes, int32_t size, OCSP_REQUEST *request,
                                                X509 *subject, X509 *const *issuers, int32_t issuer_count,
                                                int64_t *expiry) {
    if (!issuer_count) return false;
    OCSP_RESPONSE *response = CryptoNative_DecodeOcspResponse(bytes, size);
    Question question = {subject, issuers[0], sk_X509_new_null(), X509_STORE_new(), request};
    bool is_ready = question.store && question.signers;
    for (int32_t i = 0; is_ready && i < issuer_count; i++)
        is_ready = X509_STORE_add_cert(question.store, issuers[i]) && sk_X509_push(question.signers, issuers[i]);
    Verdict verdict = judge(is_ready ? response : NULL, &question);
    sk_X509_free(question.signers);
    X509_STORE_free(question.store);
    OCSP_RESPONSE_free(response);
    *expiry = verdict.keep_until;
    return is_final(verdict);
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
    ERR_clear_error();
}

// The class library skips the revocation list if this says yes, so a staple counts only if it settles the matter.
int32_t CryptoNative_X509ChainHasStapledOcsp(const X509_STORE_CTX *chain) {
    Question question = question_at(chain, 0);
    return is_final(judge(staple_of(question.subject), &question));
}

// The cache. A file that cannot be read or written only costs another request.

static bool name_file(char path[PATH_MAX], const char *folder, X509 *subject) {
    return snprintf(path, PATH_MAX, "%s/%08lx.%08lx.ocsp", folder, X509_issuer_name_hash(subject),
                    X509_subject_name_hash(subject)) < PATH_MAX;
}

int32_t CryptoNative_X509ChainVerifyOcsp(const X509_STORE_CTX *chain, OCSP_REQUEST *request, OCSP_RESPONSE *response,
                                         const char *folder, int32_t depth) {
    Question question = question_at(chain, depth);
    question.request = request;
    Verdict verdict = judge(response, &question);
    char path[PATH_MAX];
    if (verdict.keep_until && name_file(path, folder, question.subject)) {
        BIO *file = BIO_new_file(path, "wb");
        if (!file || !ASN1_item_i2d_bio(ASN1_ITEM_rptr(OCSP_RESPONSE), file, response)) unlink(path);
        BIO_free(file);
        ERR_clear_error();
    }
    return verdict.code;
}

int32_t CryptoNative_X509ChainGetCachedOcspStatus(const X509_STORE_CTX *chain, const char *folder, int32_t depth) {
    Question question = question_at(chain, depth);
    Verdict verdict = judge(depth ? NULL : staple_of(question.subject), &question);
    if (is_final(verdict)) return verdict.code;
    char path[PATH_MAX];
    if (!name_file(path, folder, question.subject)) return UNKNOWN;
    BIO *file = BIO_new_file(path, "rb");
    OCSP_RESPONSE *kept = file ? ASN1_item_d2i_bio(ASN1_ITEM_rptr(OCSP_RESPONSE), file, NULL) : NULL;
    BIO_free(file);
    verdict = judge(kept, &question);
    OCSP_RESPONSE_free(kept);
    if (verdict.keep_until) return verdict.code;
    unlink(path);
    return UNKNOWN;
}
