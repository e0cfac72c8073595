// ML-KEM, ML-DSA and SLH-DSA. OpenSSL has them since 3.5, and the class library asks before it uses one.
// The names of their settings are spelled out, since the headers of OpenSSL 3.0 lack them.
#include "runtime/linux/openssl/keys.h"

#include <openssl/core_names.h>

enum { FAILED = -1 };

// The class library numbers the algorithms of each family from 1, in this order.
static const char *const ml_kem[] = {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", NULL};
static const char *const ml_dsa[] = {"ML-DSA-44", "ML-DSA-65", "ML-DSA-87", NULL};
#define SLH_DSA(size) "SLH-DSA-SHA2-" size, "SLH-DSA-SHAKE-" size
static const char *const slh_dsa[] = {
    SLH_DSA("128s"), SLH_DSA("128f"), SLH_DSA("192s"), SLH_DSA("192f"), SLH_DSA("256s"), SLH_DSA("256f"), NULL};

static int32_t number_in(const char *const *family, const EVP_PKEY *key) {
    for (int32_t i = 0; family[i]; i++)
        if (EVP_PKEY_is_a(key, family[i])) return i + 1;
    return 0;
}

int32_t post_quantum_family(const EVP_PKEY *key) {
    return number_in(ml_kem, key)    ? FAMILY_ML_KEM
           : number_in(ml_dsa, key)  ? FAMILY_ML_DSA
           : number_in(slh_dsa, key) ? FAMILY_SLH_DSA
                                     : FAMILY_UNKNOWN;
}

// Keys

#define SEED "seed"
#define SECRET OSSL_PKEY_PARAM_PRIV_KEY
#define PUBLIC OSSL_PKEY_PARAM_PUB_KEY

static bool has_part(const EVP_PKEY *key, const char *part) {
    size_t size = 0;
    return EVP_PKEY_get_octet_string_param(key, part, NULL, 0, &size) && size;
}

static int32_t describe(const char *const *family, const EVP_PKEY *key, int32_t *number, int32_t *has_seed,
                        int32_t *has_secret) {
    *number = number_in(family, key);
    *has_seed = *number && has_part(key, SEED);
    *has_secret = *number && has_part(key, SECRET);
    return 1;
}

int32_t CryptoNative_EvpKemGetPalId(const EVP_PKEY *key, int32_t *number, int32_t *has_seed, int32_t *has_secret) {
    return describe(ml_kem, key, number, has_seed, has_secret);
}

int32_t CryptoNative_MLDsaGetPalId(const EVP_PKEY *key, int32_t *number, int32_t *has_seed, int32_t *has_secret) {
    return describe(ml_dsa, key, number, has_seed, has_secret);
}

int32_t CryptoNative_SlhDsaGetPalId(const EVP_PKEY *key, int32_t *number) {
    *number = number_in(slh_dsa, key);
    return 1;
}

static int32_t export_part(const EVP_PKEY *key, const char *part, uint8_t *bytes, size_t size) {
    enum { LACKS_PART = -1, WRONG_SIZE = -2 };
    ERR_clear_error();
    size_t written = 0;
    if (!EVP_PKEY_get_octet_string_param(key, part, NULL, 0, &written)) return LACKS_PART;
    if (!EVP_PKEY_get_octet_string_param(key, part, bytes, size, &written)) return 0;
    return written == size ? 1 : WRONG_SIZE;
}

#define EXPORTER(entry, part)                                                          \
    int32_t CryptoNative_##entry(const EVP_PKEY *key, uint8_t *bytes, uint32_t size) { \
        return export_part(key, part, bytes, size);                                    \
    }

EXPORTER(EvpKemExportPrivateSeed, SEED)
EXPORTER(EvpKemExportDecapsulationKey, SECRET)
EXPORTER(EvpKemExportEncapsulationKey, PUBLIC)
EXPORTER(MLDsaExportSeed, SEED)
EXPORTER(MLDsaExportSecretKey, SECRET)
EXPORTER(MLDsaExportPublicKey, PUBLIC)
EXPORTER(SlhDsaExportSecretKey, SECRET)
EXPORTER(SlhDsaExportPublicKey, PUBLIC)

static EVP_PKEY_CTX *begin_making(const char *algorithm, int (*way)(EVP_PKEY_CTX *)) {
    ERR_clear_error();
    EVP_PKEY_CTX *making = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
    return continued(making, making && way(making) > 0);
}

EVP_PKEY *CryptoNative_EvpPKeyFromData(const char *algorithm, const uint8_t *bytes, uint32_t size, int32_t is_private) {
    OSSL_PARAM parts[] = {BYTES(is_private ? SECRET : PUBLIC, bytes, size), OSSL_PARAM_END};
    EVP_PKEY_CTX *making = begin_making(algorithm, EVP_PKEY_fromdata_init);
    EVP_PKEY *key = NULL;
    bool is_done =
        making && EVP_PKEY_fromdata(making, &key, is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY, parts) > 0;
    EVP_PKEY_CTX_free(making);
    if (!is_done) EVP_PKEY_free(key);
    return is_done ? key : NULL;
}

// Without a seed, the key is random.
static EVP_PKEY *generate(const char *algorithm, const uint8_t *seed, uint32_t size) {
    OSSL_PARAM settings[] = {BYTES(SEED, seed, size), OSSL_PARAM_END};
    EVP_PKEY_CTX *making = begin_making(algorithm, EVP_PKEY_keygen_init);
    EVP_PKEY *key = NULL;
    if (making && (!size || EVP_PKEY_CTX_set_params(making, settings) > 0)) EVP_PKEY_keygen(making, &key);
    EVP_PKEY_CTX_free(making);
    return key;
}

EVP_PKEY *CryptoNative_EvpKemGeneratePkey(const char *algorithm, const uint8_t *seed, uint32_t size) {
    return generate(algorithm, seed, size);
}

EVP_PKEY *CryptoNative_MLDsaGenerateKey(const char *algorithm, const uint8_t *seed, uint32_t size) {
    return generate(algorithm, seed, size);
}

EVP_PKEY *CryptoNative_SlhDsaGenerateKey(const char *algorithm) { return generate(algorithm, NULL, 0); }

// Encapsulation

int32_t CryptoNative_EvpKemAvailable(const char *algorithm) {
    EVP_KEM *found = EVP_KEM_fetch(NULL, algorithm, NULL);
    EVP_KEM_free(found);
    ERR_clear_error();
    return found != NULL;
}

int32_t CryptoNative_EvpKemEncapsulate(KEY, uint8_t *capsule, uint32_t capsule_size, uint8_t *secret,
                                       uint32_t secret_size) {
    EVP_PKEY_CTX *use = new_use(key, provider);
    size_t capsule_written = capsule_size, secret_written = secret_size;
    bool is_done = use && EVP_PKEY_encapsulate_init(use, NULL) > 0 &&
                   EVP_PKEY_encapsulate(use, capsule, &capsule_written, secret, &secret_written) > 0;
    EVP_PKEY_CTX_free(use);
    return is_done && capsule_written == capsule_size && secret_written == secret_size;
}

int32_t CryptoNative_EvpKemDecapsulate(KEY, const uint8_t *capsule, uint32_t capsule_size, uint8_t *secret,
                                       uint32_t secret_size) {
    EVP_PKEY_CTX *use = new_use(key, provider);
    size_t written = secret_size;
    bool is_done = use && EVP_PKEY_decapsulate_init(use, NULL) > 0 &&
                   EVP_PKEY_decapsulate(use, secret, &written, capsule, capsule_size) > 0;
    EVP_PKEY_CTX_free(use);
    return is_done && written == secret_size;
}

// Signatures

typedef int MessagePurpose(EVP_PKEY_CTX *, EVP_SIGNATURE *, const OSSL_PARAM *);

#define SIGNING ((MessagePurpose *)NEWER_FUNCTION(EVP_PKEY_sign_message_init))
#define VERIFYING ((MessagePurpose *)NEWER_FUNCTION(EVP_PKEY_verify_message_init))

int32_t CryptoNative_IsSignatureAlgorithmAvailable(const char *algorithm) {
    EVP_SIGNATURE *found = SIGNING && VERIFYING ? EVP_SIGNATURE_fetch(NULL, algorithm, NULL) : NULL;
    EVP_SIGNATURE_free(found);
    ERR_clear_error();
    return found != NULL;
}

// The setting says what form the message is in.
static EVP_PKEY_CTX *begin_message(KEY, MessagePurpose *purpose, OSSL_PARAM form) {
    EVP_PKEY_CTX *use = new_use(key, provider);
    return continued(use, use && purpose && purpose(use, NULL, (OSSL_PARAM[]){form, OSSL_PARAM_END}) > 0);
}

#define MESSAGE const uint8_t *message, uint32_t message_size

static int32_t sign(KEY, OSSL_PARAM form, MESSAGE, uint8_t *signature, size_t size) {
    EVP_PKEY_CTX *use = begin_message(key, provider, SIGNING, form);
    size_t written = size;
    bool is_done = use && EVP_PKEY_sign(use, signature, &written, never_null(message), message_size) > 0;
    EVP_PKEY_CTX_free(use);
    return is_done && written == size;
}

// Gives 1, 0 for a signature that does not match, or FAILED.
static int32_t verify(KEY, OSSL_PARAM form, MESSAGE, const uint8_t *signature, size_t size) {
    EVP_PKEY_CTX *use = begin_message(key, provider, VERIFYING, form);
    int32_t verdict = use ? EVP_PKEY_verify(use, signature, size, never_null(message), message_size) == 1 : FAILED;
    EVP_PKEY_CTX_free(use);
    return verdict;
}

// An entry point for a message as it is, which comes with a context.
#define PURE(entry, step)                                                                                         \
    int32_t CryptoNative_##entry(KEY, MESSAGE, const uint8_t *context, uint32_t context_size, uint8_t *signature, \
                                 uint32_t size) {                                                                 \
        OSSL_PARAM form = BYTES("context-string", context, context_size);                                         \
        return step(key, provider, form, message, message_size, signature, size);                                 \
    }

// An entry point for a message that the class library has encoded or hashed, which a numeric setting says.
#define PREPARED(entry, step, setting, value)                                       \
    int32_t CryptoNative_##entry(KEY, MESSAGE, uint8_t *signature, uint32_t size) { \
        OSSL_PARAM form = OSSL_PARAM_int(setting, &(int){value});                   \
        return step(key, provider, form, message, message_size, signature, size);   \
    }

PURE(MLDsaSignPure, sign)
PURE(MLDsaVerifyPure, verify)
PURE(SlhDsaSignPure, sign)
PURE(SlhDsaVerifyPure, verify)
PREPARED(MLDsaSignPreEncoded, sign, "message-encoding", 0)
PREPARED(MLDsaVerifyPreEncoded, verify, "message-encoding", 0)
PREPARED(SlhDsaSignPreEncoded, sign, "message-encoding", 0)
PREPARED(SlhDsaVerifyPreEncoded, verify, "message-encoding", 0)
PREPARED(MLDsaSignExternalMu, sign, "mu", 1)
PREPARED(MLDsaVerifyExternalMu, verify, "mu", 1)
