// Builds and verifies chains of certificates. The class library drives it, and judges the errors.
#include "runtime/linux/openssl/conventions.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/x509v3.h>
#include <time.h>

typedef STACK_OF(X509) Certificates;

static const char *setting_or(const char *variable, const char *otherwise, uint8_t *is_default) {
    const char *path = getenv(variable);
    *is_default = !path;
    return path ? path : otherwise;
}

const char *CryptoNative_GetX509RootStorePath(uint8_t *is_default) {
    return setting_or(X509_get_default_cert_dir_env(), X509_get_default_cert_dir(), is_default);
}

const char *CryptoNative_GetX509RootStoreFile(uint8_t *is_default) {
    return setting_or(X509_get_default_cert_file_env(), X509_get_default_cert_file(), is_default);
}

// Null for a file that cannot be read.
static X509 *read_stored_certificate(const char *path) {
    BIO *file = BIO_new_file(path, "rb");
    PKCS12 *bundle = file ? d2i_PKCS12_bio(file, NULL) : NULL;
    EVP_PKEY *key = NULL;
    X509 *certificate = NULL;
    Certificates *others = NULL;
    if (bundle && PKCS12_parse(bundle, NULL, &key, &certificate, &others) && !certificate)
        certificate = sk_X509_shift(others);
    sk_X509_pop_free(others, X509_free);
    EVP_PKEY_free(key);
    PKCS12_free(bundle);
    BIO_free(file);
    return certificate;
}

// An X509Store of the user's is a folder with a file for each certificate. It need not exist.
int32_t CryptoNative_X509StackAddDirectoryStore(Certificates *list, const char *path) {
    DIR *folder = opendir(path);
    bool has_room = true;
    for (const struct dirent *entry; folder && has_room && (entry = readdir(folder));) {
        char file[PATH_MAX];
        if (fnmatch("?*.pfx", entry->d_name, FNM_CASEFOLD) ||
            snprintf(file, sizeof file, "%s/%s", path, entry->d_name) >= PATH_MAX)
            continue;
        X509 *certificate = read_stored_certificate(file);
        has_room = !certificate || X509_add_cert(list, certificate, X509_ADD_FLAG_UP_REF);
        X509_free(certificate);
    }
    if (folder) closedir(folder);
    if (has_room) ERR_clear_error();
    return has_room;
}

// What is trusted.

SAME_AS(X509StoreDestroy, X509_STORE_free);

static bool trust_all(X509_STORE *store, const Certificates *list) {
    for (int i = 0; i < sk_X509_num(list); i++)
        if (!X509_STORE_add_cert(store, sk_X509_value(list, i))) return false;
    return true;
}

X509_STORE *CryptoNative_X509ChainNew(const Certificates *of_system, const Certificates *of_user) {
    X509_STORE *store = X509_STORE_new();
    if (store && trust_all(store, of_system) && trust_all(store, of_user)) return store;
    X509_STORE_free(store);
    return NULL;
}

// The time is local.
int32_t CryptoNative_X509StoreSetVerifyTime(X509_STORE *store, int32_t year, int32_t month, int32_t day, int32_t hour,
                                            int32_t minute, int32_t second, int32_t is_summer) {
    ERR_clear_error();
    time_t moment = mktime(&(struct tm){.tm_year = year - 1900,
                                        .tm_mon = month - 1,
                                        .tm_mday = day,
                                        .tm_hour = hour,
                                        .tm_min = minute,
                                        .tm_sec = second,
                                        .tm_isdst = is_summer});
    X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store), moment);
    return moment != -1;
}

// Revocation lists, which the class library fetches and keeps.

DECODER(X509Crl, X509_CRL)
SAME_AS(X509CrlDestroy, X509_CRL_free);
SAME_AS(GetX509CrlNextUpdate, X509_CRL_get0_nextUpdate);
SAME_AS(PemWriteBioX509Crl, PEM_write_bio_X509_CRL);
SAME_AS(X509StoreAddCrl, X509_STORE_add_crl);

X509_CRL *CryptoNative_PemReadBioX509Crl(BIO *stream) { return PEM_read_bio_X509_CRL(stream, NULL, NULL, NULL); }

int32_t CryptoNative_X509StoreSetRevocationFlag(X509_STORE *store, int32_t extent) {
    enum { END_CERTIFICATE_ONLY = 0 }; // X509RevocationFlag
    return X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK |
                                           (extent == END_CERTIFICATE_ONLY ? 0 : X509_V_FLAG_CRL_CHECK_ALL));
}

// One verification.

SAME_AS(X509StoreCtxCreate, X509_STORE_CTX_new);
SAME_AS(X509StoreCtxDestroy, X509_STORE_CTX_free);
SAME_AS(X509VerifyCert, X509_verify_cert);
SAME_AS(X509StoreCtxGetChain, X509_STORE_CTX_get1_chain);
SAME_AS(X509StoreCtxGetError, X509_STORE_CTX_get_error);
SAME_AS(X509StoreCtxGetErrorDepth, X509_STORE_CTX_get_error_depth);
SAME_AS(X509StoreCtxGetSharedUntrusted, X509_STORE_CTX_get0_untrusted);

const char *CryptoNative_X509VerifyCertErrorString(int32_t error) { return X509_verify_cert_error_string(error); }

int32_t CryptoNative_X509StoreCtxInit(X509_STORE_CTX *chain, X509_STORE *store, X509 *leaf, Certificates *untrusted) {
    if (!X509_STORE_CTX_init(chain, store, leaf, untrusted)) return 0;
    X509_STORE_CTX_set_flags(chain, X509_V_FLAG_CHECK_SS_SIGNATURE);
    return 1;
}

int32_t CryptoNative_X509StoreCtxReset(X509_STORE_CTX *chain) {
    return CryptoNative_X509StoreCtxInit(chain, X509_STORE_CTX_get0_store(chain), X509_STORE_CTX_get0_cert(chain),
                                         X509_STORE_CTX_get0_untrusted(chain));
}

// Gives what X509_verify_cert does.
int32_t CryptoNative_X509StoreCtxRebuildChain(X509_STORE_CTX *chain) {
    return CryptoNative_X509StoreCtxReset(chain) ? X509_verify_cert(chain) : -1;
}

// Leaves only the issuers that were found as candidates, so that the next verification finds the same chain.
int32_t CryptoNative_X509StoreCtxCommitToChain(X509_STORE_CTX *chain) {
    const Certificates *found = X509_STORE_CTX_get0_chain(chain);
    Certificates *untrusted = X509_STORE_CTX_get0_untrusted(chain);
    if (!found) return 0;
    while (sk_X509_num(untrusted) > 0) X509_free(sk_X509_pop(untrusted));
    for (int i = sk_X509_num(found) - 1; i > 0; i--)
        if (!X509_add_cert(untrusted, sk_X509_value(found, i), X509_ADD_FLAG_UP_REF)) return 0;
    return 1;
}

// OpenSSL 3 remembers no verdict in a certificate, so the same objects and store can be used again.
int32_t CryptoNative_X509StoreCtxResetForSignatureError(X509_STORE_CTX *chain, X509_STORE **new_store) {
    *new_store = NULL;
    return CryptoNative_X509StoreCtxCommitToChain(chain) && CryptoNative_X509StoreCtxReset(chain);
}

X509 *CryptoNative_X509StoreCtxGetCurrentCert(const X509_STORE_CTX *chain) {
    X509 *certificate = X509_STORE_CTX_get_current_cert(chain);
    return certificate && X509_up_ref(certificate) ? certificate : NULL;
}

int32_t CryptoNative_X509StoreCtxSetVerifyCallback(X509_STORE_CTX *chain, X509_STORE_CTX_verify_cb callback,
                                                   void *context) {
    X509_STORE_CTX_set_verify_cb(chain, callback);
    return X509_STORE_CTX_set_app_data(chain, context);
}

void *CryptoNative_X509StoreCtxGetAppData(const X509_STORE_CTX *chain) { return X509_STORE_CTX_get_app_data(chain); }
