// Loads OpenSSL 3, or else 1.1.1, which is all that RHEL 8 and Ubuntu 20.04 have. The runtime is written for version 3,
// so on the older one these stand in for the functions that it lacks. The class library asks for the version, and
// knows what else differs.
#include "runtime/linux/lazy/libraries.h"

#define OPENSSL_SUPPRESS_DEPRECATED

#include <dlfcn.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#define OLDER_CRYPTO "libcrypto.so.1.1"
#define OLDER_SSL "libssl.so.1.1"

// 1.1.0 has the same file name as 1.1.1, but not the function that is asked for here.
static bool uses_older_version(void) {
    enum { UNKNOWN, NEWER, OLDER };
    static _Atomic int version;
    if (version == UNKNOWN) {
        bool is_older = !dlopen("libcrypto.so.3", RTLD_LAZY) && find_in_library(OLDER_CRYPTO, "EVP_sha3_256");
        version = is_older ? OLDER : NEWER;
    }
    return version == OLDER;
}

// A call through the stub would need OpenSSL 3 to have the function too.
#define OLDER(function) ((__typeof__(&(function)))find_in_library(OLDER_CRYPTO, #function))

static void *give_nothing(void) { return NULL; }

static int succeed(void) { return 1; }

static void set_error(int library, int reason) {
    void (*put_error)(int, int, int, const char *, int) = find_in_library(OLDER_CRYPTO, "ERR_put_error");
    put_error(library, 0, reason, "", 0);
}

// It was a variable.
static const ASN1_ITEM *describe_ocsp_response(void) { return find_in_library(OLDER_CRYPTO, "OCSP_RESPONSE_it"); }

static int algorithm_of(const EVP_CIPHER_CTX *cipher) {
    int (*id_of)(const EVP_CIPHER *) = find_in_library(OLDER_CRYPTO, "EVP_CIPHER_nid");
    return id_of(OLDER(EVP_CIPHER_CTX_cipher)(cipher));
}

static int field_type_of(const EC_GROUP *curve) {
    return OLDER(EC_METHOD_get_field_type)(OLDER(EC_GROUP_method_of)(curve));
}

static int copy_curve_name(const EVP_PKEY *key, char *name, size_t capacity) {
    int id = OLDER(EC_GROUP_get_curve_name)(OLDER(EC_KEY_get0_group)(OLDER(EVP_PKEY_get0_EC_KEY)(key)));
    return id != NID_undef && memccpy(name, OLDER(OBJ_nid2sn)(id), '\0', capacity);
}

static EVP_PKEY_CTX *new_use(OSSL_LIB_CTX *provider, EVP_PKEY *key) {
    (void)provider;
    return OLDER(EVP_PKEY_CTX_new)(key, NULL);
}

// The numbers of operations have changed, but not those of the settings.
static int set(EVP_PKEY_CTX *use, int setting, int number, const void *pointer) {
    enum { ANY = -1 };
    return OLDER(EVP_PKEY_CTX_ctrl)(use, ANY, ANY, setting, number, (void *)pointer);
}

static int set_padding(EVP_PKEY_CTX *use, int padding) { return set(use, EVP_PKEY_CTRL_RSA_PADDING, padding, NULL); }

static int set_salt_size(EVP_PKEY_CTX *use, int size) { return set(use, EVP_PKEY_CTRL_RSA_PSS_SALTLEN, size, NULL); }

static int set_padding_hash(EVP_PKEY_CTX *use, const EVP_MD *hash) {
    return set(use, EVP_PKEY_CTRL_RSA_OAEP_MD, 0, hash);
}

static int set_signed_hash(EVP_PKEY_CTX *use, const EVP_MD *hash) { return set(use, EVP_PKEY_CTRL_MD, 0, hash); }

// The runtime makes only RSA keys by this way.
static EVP_PKEY *generate_key(OSSL_LIB_CTX *provider, const char *properties, const char *algorithm, ...) {
    (void)provider, (void)properties;
    va_list rest;
    va_start(rest, algorithm);
    int bits = (int)va_arg(rest, size_t);
    va_end(rest);
    EVP_PKEY_CTX *making = OLDER(EVP_PKEY_CTX_new_id)(EVP_PKEY_RSA, NULL);
    EVP_PKEY *key = NULL;
    if (making && OLDER(EVP_PKEY_keygen_init)(making) > 0 && set(making, EVP_PKEY_CTRL_RSA_KEYGEN_BITS, bits, NULL) > 0)
        OLDER(EVP_PKEY_keygen)(making, &key);
    OLDER(EVP_PKEY_CTX_free)(making);
    return key;
}

// The runtime passes only the flag that takes a reference.
static int add_certificate(OPENSSL_STACK *list, X509 *certificate) {
    return OLDER(OPENSSL_sk_push)(list, certificate) && OLDER(X509_up_ref)(certificate);
}

static int add_certificates(OPENSSL_STACK *list, const OPENSSL_STACK *more) {
    for (int i = 0; i < OLDER(OPENSSL_sk_num)(more); i++)
        if (!add_certificate(list, OLDER(OPENSSL_sk_value)(more, i))) return 0;
    return 1;
}

// A function may leave out the last parameters of the one that it stands for.
static const struct {
    const char *name, *older_name;
    void *stand_in;
} changes[] = {
    {"EVP_MD_get_size", "EVP_MD_size", NULL},
    {"EVP_PKEY_get_base_id", "EVP_PKEY_base_id", NULL},
    {"EVP_PKEY_get_bits", "EVP_PKEY_bits", NULL},
    {"SSL_get1_peer_certificate", "SSL_get_peer_certificate", NULL},
    {"EC_GROUP_get_field_type", NULL, field_type_of},
    {"EVP_CIPHER_CTX_get_nid", NULL, algorithm_of},
    {"ERR_set_error", NULL, set_error},
    {"EVP_PKEY_CTX_new_from_pkey", NULL, new_use},
    {"EVP_PKEY_CTX_set_rsa_oaep_md", NULL, set_padding_hash},
    {"EVP_PKEY_CTX_set_rsa_padding", NULL, set_padding},
    {"EVP_PKEY_CTX_set_rsa_pss_saltlen", NULL, set_salt_size},
    {"EVP_PKEY_CTX_set_signature_md", NULL, set_signed_hash},
    {"EVP_PKEY_Q_keygen", NULL, generate_key},
    {"EVP_PKEY_get_group_name", NULL, copy_curve_name},
    {"OCSP_RESPONSE_it", NULL, describe_ocsp_response},
    {"X509_add_cert", NULL, add_certificate},
    {"X509_add_certs", NULL, add_certificates},
    {"EVP_PKEY_CTX_set_params", NULL, succeed}, // It turns off what only OpenSSL 3.2 does.
    {"ERR_new", NULL, give_nothing},
    {"ERR_set_debug", NULL, give_nothing},
    // There are no providers. The class library then has its own algorithm, or says that it is not supported.
    {"EVP_KDF_fetch", NULL, give_nothing},
    {"EVP_KEM_fetch", NULL, give_nothing},
    {"EVP_KEM_free", NULL, give_nothing},
    {"EVP_MAC_fetch", NULL, give_nothing},
    {"EVP_MD_fetch", NULL, give_nothing},
    {"EVP_PKEY_get_bn_param", NULL, give_nothing},
    {"EVP_PKEY_is_a", NULL, give_nothing},
    {"EVP_SIGNATURE_free", NULL, give_nothing},
    {"OSSL_PROVIDER_try_load", NULL, give_nothing},
};

static void *find_in_older_version(const char *file, const char *name) {
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        if (strcmp(name, changes[i].name) != 0) continue;
        return changes[i].stand_in ? changes[i].stand_in : find_in_library(file, changes[i].older_name);
    }
    return find_in_library(file, name);
}

void *libcrypto_so_3(const char *name) {
    return uses_older_version() ? find_in_older_version(OLDER_CRYPTO, name) : find_in_library("libcrypto.so.3", name);
}

void *libssl_so_3(const char *name) {
    return uses_older_version() ? find_in_older_version(OLDER_SSL, name) : find_in_library("libssl.so.3", name);
}
