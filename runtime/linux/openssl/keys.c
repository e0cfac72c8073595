// Asymmetric keys: reading and writing them, and signing, encrypting and agreeing on secrets with them.
#include "runtime/linux/openssl/keys.h"

#include <openssl/rsa.h>
#include <openssl/x509.h>

enum { PADDING_PKCS1, FAILED = -1, NO_PRIVATE_KEY = -2 };

SAME_AS(EvpPkeyCreate, EVP_PKEY_new);
SAME_AS(EvpPkeyDestroy, EVP_PKEY_free);
SAME_AS(UpRefEvpPkey, EVP_PKEY_up_ref);
SAME_AS(EvpPKeyBits, EVP_PKEY_get_bits);

// OpenSSL's number for the algorithm, or zero.
int32_t CryptoNative_EvpPKeyType(const EVP_PKEY *key) {
    int id = EVP_PKEY_get_base_id(key);
    return id == EVP_PKEY_RSA_PSS                                          ? EVP_PKEY_RSA
           : id == EVP_PKEY_RSA || id == EVP_PKEY_DSA || id == EVP_PKEY_EC ? id
                                                                           : 0;
}

int32_t CryptoNative_EvpPKeyFamily(const EVP_PKEY *key) {
    switch (CryptoNative_EvpPKeyType(key)) {
    case EVP_PKEY_RSA: return FAMILY_RSA;
    case EVP_PKEY_DSA: return FAMILY_DSA;
    case EVP_PKEY_EC: return FAMILY_ELLIPTIC;
    default: return post_quantum_family(key);
    }
}

static bool passes_full_check(EVP_PKEY *key, bool is_private) {
    enum { HAS_NO_CHECK = -2 };
    EVP_PKEY_CTX *use = new_use(key, NULL);
    int verdict = !use ? 0 : is_private ? EVP_PKEY_check(use) : EVP_PKEY_public_check(use);
    EVP_PKEY_CTX_free(use);
    return verdict == 1 || verdict == HAS_NO_CHECK;
}

// An algorithm of zero stands for any.
static bool is_sound(EVP_PKEY *key, int32_t algorithm, bool is_private) {
    if (algorithm && algorithm != EVP_PKEY_get_base_id(key)) {
        ERR_raise(ERR_LIB_EVP, EVP_R_UNSUPPORTED_ALGORITHM);
        return false;
    }
    const RSA *numbers = algorithm == EVP_PKEY_RSA ? EVP_PKEY_get0_RSA(key) : NULL;
    Soundness soundness = numbers ? check_rsa_numbers(numbers, is_private) : NEEDS_FULL_CHECK;
    return soundness == NEEDS_FULL_CHECK ? passes_full_check(key, is_private) : soundness == SOUND;
}

// Frees a key that fails.
static EVP_PKEY *checked(EVP_PKEY *key, int32_t algorithm, bool is_private) {
    if (key && is_sound(key, algorithm, is_private)) return key;
    EVP_PKEY_free(key);
    return NULL;
}

EVP_PKEY *CryptoNative_DecodeSubjectPublicKeyInfo(const uint8_t *bytes, int32_t size, int32_t algorithm) {
    ERR_clear_error();
    return checked(d2i_PUBKEY(NULL, &bytes, size), algorithm, false);
}

EVP_PKEY *CryptoNative_DecodePkcs8PrivateKey(const uint8_t *bytes, int32_t size, int32_t algorithm) {
    ERR_clear_error();
    PKCS8_PRIV_KEY_INFO *wrapped = d2i_PKCS8_PRIV_KEY_INFO(NULL, &bytes, size);
    EVP_PKEY *key = wrapped ? EVP_PKCS82PKEY(wrapped) : NULL;
    PKCS8_PRIV_KEY_INFO_free(wrapped);
    return checked(key, algorithm, true);
}

// These three give sizes.

int32_t CryptoNative_GetSubjectPublicKeyInfoSize(const EVP_PKEY *key) { return i2d_PUBKEY(key, NULL); }

int32_t CryptoNative_EncodeSubjectPublicKeyInfo(const EVP_PKEY *key, uint8_t *bytes) { return i2d_PUBKEY(key, &bytes); }

int32_t CryptoNative_EncodePkcs8PrivateKey(const EVP_PKEY *key, uint8_t *bytes) {
    PKCS8_PRIV_KEY_INFO *wrapped = EVP_PKEY2PKCS8(key);
    int size = wrapped ? i2d_PKCS8_PRIV_KEY_INFO(wrapped, bytes ? &bytes : NULL) : FAILED;
    PKCS8_PRIV_KEY_INFO_free(wrapped);
    return size;
}

// OpenSSL has no error of its own for a key that is only public.
int32_t CryptoNative_GetPkcs8PrivateKeySize(const EVP_PKEY *key, int32_t *size) {
    *size = CryptoNative_EncodePkcs8PrivateKey(key, NULL);
    ERR_clear_error();
    return *size >= 0 ? 1 : NO_PRIVATE_KEY;
}

EVP_PKEY *CryptoNative_RsaGenerateKey(uint32_t bits) { return EVP_RSA_gen(bits); }

EVP_PKEY *CryptoNative_EvpPKeyCreateRsa(RSA *numbers) {
    EVP_PKEY *key = EVP_PKEY_new();
    if (key && EVP_PKEY_set1_RSA(key, numbers)) return key;
    EVP_PKEY_free(key);
    return NULL;
}

static EVP_PKEY_CTX *begin(KEY, int (*purpose)(EVP_PKEY_CTX *)) {
    EVP_PKEY_CTX *use = new_use(key, provider);
    return continued(use, use && purpose(use) > 0);
}

static EVP_PKEY_CTX *padded_message(EVP_PKEY_CTX *use, int32_t padding, const EVP_MD *hash) {
    if (!use || padding != PADDING_PKCS1)
        return continued(use, use && EVP_PKEY_CTX_set_rsa_padding(use, RSA_PKCS1_OAEP_PADDING) > 0 &&
                                  EVP_PKEY_CTX_set_rsa_oaep_md(use, hash) > 0);
    // On .NET bad padding throws, where OpenSSL 3.2 would give noise. Earlier versions ignore this.
    OSSL_PARAM settings[] = {OSSL_PARAM_uint("implicit-rejection", &(unsigned){0}), OSSL_PARAM_END};
    return continued(use, EVP_PKEY_CTX_set_rsa_padding(use, RSA_PKCS1_PADDING) > 0 &&
                              EVP_PKEY_CTX_set_params(use, settings) > 0);
}

static EVP_PKEY_CTX *padded_signature(EVP_PKEY_CTX *use, int32_t padding, const EVP_MD *hash) {
    bool is_salted = padding != PADDING_PKCS1;
    return continued(
        use, use && EVP_PKEY_CTX_set_rsa_padding(use, is_salted ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_PADDING) > 0 &&
                 (!is_salted || EVP_PKEY_CTX_set_rsa_pss_saltlen(use, RSA_PSS_SALTLEN_DIGEST) > 0) &&
                 EVP_PKEY_CTX_set_signature_md(use, hash) > 0);
}

// Gives the size of the output, or FAILED.
static int32_t transform(EVP_PKEY_CTX *use, __typeof__(EVP_PKEY_sign) *step, const uint8_t *input, size_t input_size,
                         uint8_t *output, size_t size) {
    bool is_done = use && step(use, output, &size, never_null(input), input_size) > 0;
    EVP_PKEY_CTX_free(use);
    return is_done ? (int32_t)size : FAILED;
}

// Gives 1, 0 for a signature that does not match, or less for a failure.
static int32_t verify(EVP_PKEY_CTX *use, const uint8_t *digest, size_t digest_size, const uint8_t *signature,
                      size_t size) {
    int verdict = use ? EVP_PKEY_verify(use, signature, size, digest, digest_size) : FAILED;
    EVP_PKEY_CTX_free(use);
    return verdict;
}

int32_t CryptoNative_RsaEncrypt(KEY, const uint8_t *input, uint32_t input_size, int32_t padding, const EVP_MD *hash,
                                uint8_t *output, uint32_t size) {
    return transform(padded_message(begin(key, provider, EVP_PKEY_encrypt_init), padding, hash), EVP_PKEY_encrypt,
                     input, input_size, output, size);
}

int32_t CryptoNative_RsaDecrypt(KEY, const uint8_t *input, uint32_t input_size, int32_t padding, const EVP_MD *hash,
                                uint8_t *output, uint32_t size) {
    return transform(padded_message(begin(key, provider, EVP_PKEY_decrypt_init), padding, hash), EVP_PKEY_decrypt,
                     input, input_size, output, size);
}

int32_t CryptoNative_RsaSignHash(KEY, int32_t padding, const EVP_MD *hash, const uint8_t *digest, uint32_t digest_size,
                                 uint8_t *signature, uint32_t size) {
    return transform(padded_signature(begin(key, provider, EVP_PKEY_sign_init), padding, hash), EVP_PKEY_sign, digest,
                     digest_size, signature, size);
}

int32_t CryptoNative_RsaVerifyHash(KEY, int32_t padding, const EVP_MD *hash, const uint8_t *digest,
                                   uint32_t digest_size, const uint8_t *signature, uint32_t size) {
    if (digest_size != (uint32_t)EVP_MD_get_size(hash)) return 0;
    return verify(padded_signature(begin(key, provider, EVP_PKEY_verify_init), padding, hash), digest, digest_size,
                  signature, size);
}

int32_t CryptoNative_EcDsaSignHash(KEY, const uint8_t *digest, uint32_t digest_size, uint8_t *signature,
                                   uint32_t size) {
    return transform(begin(key, provider, EVP_PKEY_sign_init), EVP_PKEY_sign, digest, digest_size, signature, size);
}

// OpenSSL counts a malformed signature as a failure.
int32_t CryptoNative_EcDsaVerifyHash(KEY, const uint8_t *digest, uint32_t digest_size, const uint8_t *signature,
                                     uint32_t size) {
    EVP_PKEY_CTX *use = begin(key, provider, EVP_PKEY_verify_init);
    return use ? verify(use, digest, digest_size, signature, size) == 1 : FAILED;
}

// Gives the size of the secret, or zero.
int32_t CryptoNative_EvpPKeyDeriveSecretAgreement(KEY, EVP_PKEY *peer, uint8_t *secret, uint32_t capacity) {
    EVP_PKEY_CTX *use = begin(key, provider, EVP_PKEY_derive_init);
    size_t size = capacity;
    bool is_done = use && EVP_PKEY_derive_set_peer(use, peer) > 0 && EVP_PKEY_derive(use, secret, &size) > 0;
    EVP_PKEY_CTX_free(use);
    return is_done ? (int32_t)size : 0;
}
