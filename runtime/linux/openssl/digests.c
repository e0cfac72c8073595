// Hashes, message authentication and key derivation.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/core_names.h>
#include <openssl/hmac.h>
#include <openssl/kdf.h>

// The class library asks once for each. OpenSSL would look its built-in handle up again at every use.
#define HASH(entry, name, properties, built_in)                    \
    const EVP_MD *CryptoNative_##entry(void) {                     \
        const EVP_MD *kind = EVP_MD_fetch(NULL, name, properties); \
        ERR_clear_error();                                         \
        return kind ? kind : built_in();                           \
    }

HASH(EvpMd5, "MD5", "-fips", EVP_md5) // As on .NET, it serves as a checksum even where the system demands FIPS.
HASH(EvpSha1, "SHA1", NULL, EVP_sha1)
HASH(EvpSha256, "SHA256", NULL, EVP_sha256)
HASH(EvpSha384, "SHA384", NULL, EVP_sha384)
HASH(EvpSha512, "SHA512", NULL, EVP_sha512)
HASH(EvpSha3_256, "SHA3-256", NULL, EVP_sha3_256)
HASH(EvpSha3_384, "SHA3-384", NULL, EVP_sha3_384)
HASH(EvpSha3_512, "SHA3-512", NULL, EVP_sha3_512)
HASH(EvpShake128, "SHAKE-128", NULL, EVP_shake128)
HASH(EvpShake256, "SHAKE-256", NULL, EVP_shake256)

SAME_AS(EvpMdSize, EVP_MD_get_size);
SAME_AS(EvpMdCtxDestroy, EVP_MD_CTX_free);
SAME_AS(EvpDigestFinalEx, EVP_DigestFinal_ex);

int32_t CryptoNative_GetMaxMdSize(void) { return EVP_MAX_MD_SIZE; }

int32_t CryptoNative_EvpDigestReset(EVP_MD_CTX *hash, const EVP_MD *kind) {
    return EVP_DigestInit_ex(hash, kind, NULL);
}

EVP_MD_CTX *CryptoNative_EvpMdCtxCreate(const EVP_MD *kind) {
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    if (hash && CryptoNative_EvpDigestReset(hash, kind)) return hash;
    EVP_MD_CTX_free(hash);
    return NULL;
}

EVP_MD_CTX *CryptoNative_EvpMdCtxCopyEx(const EVP_MD_CTX *hash) {
    EVP_MD_CTX *copy = EVP_MD_CTX_new();
    if (copy && EVP_MD_CTX_copy_ex(copy, hash)) return copy;
    EVP_MD_CTX_free(copy);
    return NULL;
}

int32_t CryptoNative_EvpDigestUpdate(EVP_MD_CTX *hash, const void *bytes, uint32_t size) {
    return EVP_DigestUpdate(hash, bytes, size);
}

int32_t CryptoNative_EvpDigestCurrent(const EVP_MD_CTX *hash, uint8_t *digest, uint32_t *size) {
    EVP_MD_CTX *copy = CryptoNative_EvpMdCtxCopyEx(hash);
    bool is_done = copy && EVP_DigestFinal_ex(copy, digest, size);
    EVP_MD_CTX_free(copy);
    return is_done;
}

int32_t CryptoNative_EvpDigestOneShot(const EVP_MD *kind, const void *bytes, uint32_t size, uint8_t *digest,
                                      uint32_t *digest_size) {
    return EVP_Digest(bytes, size, digest, digest_size, kind, NULL);
}

// Hashes whose output has any length.

int32_t CryptoNative_EvpDigestFinalXOF(EVP_MD_CTX *hash, uint8_t *digest, uint32_t size) {
    return !size || EVP_DigestFinalXOF(hash, digest, size);
}

int32_t CryptoNative_EvpDigestCurrentXOF(const EVP_MD_CTX *hash, uint8_t *digest, uint32_t size) {
    EVP_MD_CTX *copy = CryptoNative_EvpMdCtxCopyEx(hash);
    bool is_done = copy && CryptoNative_EvpDigestFinalXOF(copy, digest, size);
    EVP_MD_CTX_free(copy);
    return is_done;
}

int32_t CryptoNative_EvpDigestXOFOneShot(const EVP_MD *kind, const void *bytes, uint32_t size, uint8_t *digest,
                                         uint32_t digest_size) {
    EVP_MD_CTX *hash = CryptoNative_EvpMdCtxCreate(kind);
    bool is_done =
        hash && EVP_DigestUpdate(hash, bytes, size) && CryptoNative_EvpDigestFinalXOF(hash, digest, digest_size);
    EVP_MD_CTX_free(hash);
    return is_done;
}

// Output in several parts came with OpenSSL 3.3.
int32_t CryptoNative_EvpDigestSqueeze(EVP_MD_CTX *hash, uint8_t *digest, uint32_t size, int32_t *is_supported) {
    typedef int Squeeze(EVP_MD_CTX *, uint8_t *, size_t);
    static _Atomic(Squeeze *) squeeze;
    if (!squeeze) squeeze = (Squeeze *)NEWER_FUNCTION(EVP_DigestSqueeze);
    *is_supported = squeeze != NULL;
    return *is_supported && squeeze(hash, never_null(digest), size);
}

// HMAC

SAME_AS(HmacDestroy, HMAC_CTX_free);
SAME_AS(HmacFinal, HMAC_Final);

HMAC_CTX *CryptoNative_HmacCreate(const uint8_t *key, int32_t key_size, const EVP_MD *kind) {
    HMAC_CTX *mac = HMAC_CTX_new();
    if (mac && HMAC_Init_ex(mac, never_null(key), key_size, kind, NULL)) return mac;
    HMAC_CTX_free(mac);
    return NULL;
}

HMAC_CTX *CryptoNative_HmacCopy(HMAC_CTX *mac) {
    HMAC_CTX *copy = HMAC_CTX_new();
    if (copy && HMAC_CTX_copy(copy, mac)) return copy;
    HMAC_CTX_free(copy);
    return NULL;
}

int32_t CryptoNative_HmacReset(HMAC_CTX *mac) { return HMAC_Init_ex(mac, NULL, 0, NULL, NULL); }

int32_t CryptoNative_HmacUpdate(HMAC_CTX *mac, const uint8_t *bytes, uint32_t size) {
    return HMAC_Update(mac, bytes, size);
}

int32_t CryptoNative_HmacCurrent(HMAC_CTX *mac, uint8_t *tag, uint32_t *size) {
    HMAC_CTX *copy = CryptoNative_HmacCopy(mac);
    bool is_done = copy && HMAC_Final(copy, tag, size);
    HMAC_CTX_free(copy);
    return is_done;
}

int32_t CryptoNative_HmacOneShot(const EVP_MD *kind, const uint8_t *key, int32_t key_size, const uint8_t *bytes,
                                 uint32_t size, uint8_t *tag, uint32_t *tag_size) {
    return HMAC(kind, never_null(key), key_size, bytes, size, tag, tag_size) != NULL;
}

// KMAC

SAME_AS(EvpMacFree, EVP_MAC_free);
SAME_AS(EvpMacCtxNew, EVP_MAC_CTX_new);
SAME_AS(EvpMacCtxDup, EVP_MAC_CTX_dup);
SAME_AS(EvpMacCtxFree, EVP_MAC_CTX_free);

EVP_MAC *CryptoNative_EvpMacFetch(const char *name, int32_t *is_supported) {
    EVP_MAC *kind = EVP_MAC_fetch(NULL, name, NULL);
    *is_supported = kind != NULL;
    return kind;
}

#define TEXT(name, text) OSSL_PARAM_utf8_string(name, (char *)(text), strlen(text))

int32_t CryptoNative_EvpMacInit(EVP_MAC_CTX *mac, const uint8_t *key, uint32_t key_size, const uint8_t *custom,
                                uint32_t custom_size, int32_t is_extendable) {
    ERR_clear_error();
    OSSL_PARAM settings[] = {OSSL_PARAM_int32(OSSL_MAC_PARAM_XOF, &is_extendable),
                             BYTES(OSSL_MAC_PARAM_CUSTOM, custom, custom_size), OSSL_PARAM_END};
    return EVP_MAC_init(mac, never_null(key), key_size, settings);
}

int32_t CryptoNative_EvpMacReset(EVP_MAC_CTX *mac) { return EVP_MAC_init(mac, NULL, 0, NULL); }

int32_t CryptoNative_EvpMacUpdate(EVP_MAC_CTX *mac, const uint8_t *bytes, uint32_t size) {
    return EVP_MAC_update(mac, bytes, size);
}

int32_t CryptoNative_EvpMacFinal(EVP_MAC_CTX *mac, uint8_t *tag, uint32_t size) {
    OSSL_PARAM settings[] = {OSSL_PARAM_uint32(OSSL_MAC_PARAM_SIZE, &size), OSSL_PARAM_END};
    return EVP_MAC_CTX_set_params(mac, settings) && EVP_MAC_final(mac, never_null(tag), &(size_t){0}, size);
}

int32_t CryptoNative_EvpMacCurrent(const EVP_MAC_CTX *mac, uint8_t *tag, uint32_t size) {
    EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(mac);
    bool is_done = copy && CryptoNative_EvpMacFinal(copy, tag, size);
    EVP_MAC_CTX_free(copy);
    return is_done;
}

int32_t CryptoNative_EvpMacOneShot(EVP_MAC *kind, const uint8_t *key, uint32_t key_size, const uint8_t *custom,
                                   uint32_t custom_size, const uint8_t *bytes, uint32_t size, uint8_t *tag,
                                   uint32_t tag_size, int32_t is_extendable) {
    EVP_MAC_CTX *mac = EVP_MAC_CTX_new(kind);
    bool is_done = mac && CryptoNative_EvpMacInit(mac, key, key_size, custom, custom_size, is_extendable) &&
                   EVP_MAC_update(mac, bytes, size) && CryptoNative_EvpMacFinal(mac, tag, tag_size);
    EVP_MAC_CTX_free(mac);
    return is_done;
}

// Key derivation

SAME_AS(EvpKdfFree, EVP_KDF_free);

int32_t CryptoNative_Pbkdf2(const char *password, int32_t password_size, const uint8_t *salt, int32_t salt_size,
                            int32_t rounds, const EVP_MD *kind, uint8_t *key, int32_t key_size) {
    return PKCS5_PBKDF2_HMAC(never_null(password), password_size, never_null(salt), salt_size, rounds, kind, key_size,
                             key);
}

EVP_KDF *CryptoNative_EvpKdfFetch(const char *name, int32_t *is_supported) {
    EVP_KDF *kind = EVP_KDF_fetch(NULL, name, NULL);
    *is_supported = kind != NULL;
    return kind;
}

// HKDF and KBKDF take the same inputs, and each ignores the setting that is for the other.
static int32_t derive(EVP_KDF *kind, const char *mode, const uint8_t *secret, uint32_t secret_size, const char *hash,
                      const uint8_t *salt, uint32_t salt_size, const uint8_t *info, uint32_t info_size, uint8_t *key,
                      uint32_t key_size) {
    OSSL_PARAM settings[] = {TEXT(OSSL_KDF_PARAM_MODE, mode),
                             TEXT(OSSL_KDF_PARAM_MAC, "HMAC"),
                             TEXT(OSSL_KDF_PARAM_DIGEST, hash),
                             BYTES(OSSL_KDF_PARAM_KEY, secret, secret_size),
                             BYTES(OSSL_KDF_PARAM_SALT, salt, salt_size),
                             BYTES(OSSL_KDF_PARAM_INFO, info, info_size),
                             OSSL_PARAM_END};
    ERR_clear_error();
    EVP_KDF_CTX *derivation = EVP_KDF_CTX_new(kind);
    bool is_done = derivation && EVP_KDF_derive(derivation, key, key_size, settings) > 0;
    EVP_KDF_CTX_free(derivation);
    return is_done;
}

int32_t CryptoNative_HkdfDeriveKey(EVP_KDF *kind, const uint8_t *secret, uint32_t secret_size, const char *hash,
                                   const uint8_t *salt, uint32_t salt_size, const uint8_t *info, uint32_t info_size,
                                   uint8_t *key, uint32_t key_size) {
    return derive(kind, "EXTRACT_AND_EXPAND", secret, secret_size, hash, salt, salt_size, info, info_size, key,
                  key_size);
}

int32_t CryptoNative_HkdfExtract(EVP_KDF *kind, const uint8_t *secret, uint32_t secret_size, const char *hash,
                                 const uint8_t *salt, uint32_t salt_size, uint8_t *key, uint32_t key_size) {
    return derive(kind, "EXTRACT_ONLY", secret, secret_size, hash, salt, salt_size, NULL, 0, key, key_size);
}

int32_t CryptoNative_HkdfExpand(EVP_KDF *kind, const uint8_t *secret, uint32_t secret_size, const char *hash,
                                const uint8_t *info, uint32_t info_size, uint8_t *key, uint32_t key_size) {
    return derive(kind, "EXPAND_ONLY", secret, secret_size, hash, NULL, 0, info, info_size, key, key_size);
}

// OpenSSL refuses an empty key, which HMAC pads to the same block as it does a zero.
int32_t CryptoNative_KbkdfHmacOneShot(EVP_KDF *kind, const uint8_t *secret, uint32_t secret_size, const char *hash,
                                      const uint8_t *label, uint32_t label_size, const uint8_t *context,
                                      uint32_t context_size, uint8_t *key, uint32_t key_size) {
    return derive(kind, "COUNTER", secret_size ? secret : NULL, secret_size ? secret_size : 1, hash, label, label_size,
                  context, context_size, key, key_size);
}
