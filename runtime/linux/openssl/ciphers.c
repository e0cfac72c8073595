// Symmetric ciphers.
#include "runtime/linux/openssl/conventions.h"

enum { SAME_DIRECTION = -1 };

SAME_AS(EvpAes128Ecb, EVP_aes_128_ecb);
SAME_AS(EvpAes128Cbc, EVP_aes_128_cbc);
SAME_AS(EvpAes128Cfb8, EVP_aes_128_cfb8);
SAME_AS(EvpAes128Cfb128, EVP_aes_128_cfb128);
SAME_AS(EvpAes128Gcm, EVP_aes_128_gcm);
SAME_AS(EvpAes128Ccm, EVP_aes_128_ccm);
SAME_AS(EvpAes192Ecb, EVP_aes_192_ecb);
SAME_AS(EvpAes192Cbc, EVP_aes_192_cbc);
SAME_AS(EvpAes192Cfb8, EVP_aes_192_cfb8);
SAME_AS(EvpAes192Cfb128, EVP_aes_192_cfb128);
SAME_AS(EvpAes192Gcm, EVP_aes_192_gcm);
SAME_AS(EvpAes192Ccm, EVP_aes_192_ccm);
SAME_AS(EvpAes256Ecb, EVP_aes_256_ecb);
SAME_AS(EvpAes256Cbc, EVP_aes_256_cbc);
SAME_AS(EvpAes256Cfb8, EVP_aes_256_cfb8);
SAME_AS(EvpAes256Cfb128, EVP_aes_256_cfb128);
SAME_AS(EvpAes256Gcm, EVP_aes_256_gcm);
SAME_AS(EvpAes256Ccm, EVP_aes_256_ccm);
SAME_AS(EvpDesEcb, EVP_des_ecb);
SAME_AS(EvpDesCbc, EVP_des_cbc);
SAME_AS(EvpDesCfb8, EVP_des_cfb8);
SAME_AS(EvpDes3Ecb, EVP_des_ede3_ecb);
SAME_AS(EvpDes3Cbc, EVP_des_ede3_cbc);
SAME_AS(EvpDes3Cfb8, EVP_des_ede3_cfb8);
SAME_AS(EvpDes3Cfb64, EVP_des_ede3_cfb64);
SAME_AS(EvpRC2Ecb, EVP_rc2_ecb);
SAME_AS(EvpRC2Cbc, EVP_rc2_cbc);
SAME_AS(EvpChaCha20Poly1305, EVP_chacha20_poly1305);

SAME_AS(EvpCipherDestroy, EVP_CIPHER_CTX_free);
SAME_AS(EvpCipherCtxSetPadding, EVP_CIPHER_CTX_set_padding);
SAME_AS(EvpCipherUpdate, EVP_CipherUpdate);
SAME_AS(EvpCipherFinalEx, EVP_CipherFinal_ex);

EVP_CIPHER_CTX *CryptoNative_EvpCipherCreatePartial(const EVP_CIPHER *kind) {
    ERR_clear_error();
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    if (cipher && EVP_DecryptInit_ex(cipher, kind, NULL, NULL, NULL)) return cipher;
    EVP_CIPHER_CTX_free(cipher);
    return NULL;
}

int32_t CryptoNative_EvpCipherSetKeyAndIV(EVP_CIPHER_CTX *cipher, const uint8_t *key, const uint8_t *vector,
                                          int32_t encrypts) {
    return EVP_CipherInit_ex(cipher, NULL, NULL, key, vector, encrypts);
}

int32_t CryptoNative_EvpCipherReset(EVP_CIPHER_CTX *cipher, const uint8_t *vector) {
    return CryptoNative_EvpCipherSetKeyAndIV(cipher, NULL, vector, SAME_DIRECTION);
}

static bool set_key_size(EVP_CIPHER_CTX *cipher, int32_t bits) {
    int id = EVP_CIPHER_CTX_get_nid(cipher);
    if (bits > 0 && EVP_CIPHER_CTX_set_key_length(cipher, bits / 8) <= 0) return false;
    return (id != NID_rc2_ecb && id != NID_rc2_cbc) ||
           EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_SET_RC2_KEY_BITS, bits, NULL) > 0;
}

EVP_CIPHER_CTX *CryptoNative_EvpCipherCreate2(const EVP_CIPHER *kind, const uint8_t *key, int32_t key_bits,
                                              const uint8_t *vector, int32_t encrypts) {
    EVP_CIPHER_CTX *cipher = CryptoNative_EvpCipherCreatePartial(kind);
    if (cipher && set_key_size(cipher, key_bits) && CryptoNative_EvpCipherSetKeyAndIV(cipher, key, vector, encrypts))
        return cipher;
    EVP_CIPHER_CTX_free(cipher);
    return NULL;
}

// To OpenSSL, these are the same for every authenticated mode.
#define AUTHENTICATED_MODE(mode)                                                                       \
    int32_t CryptoNative_EvpCipherSet##mode##NonceLength(EVP_CIPHER_CTX *cipher, int32_t size) {       \
        return EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_IVLEN, size, NULL) > 0;                   \
    }                                                                                                  \
    int32_t CryptoNative_EvpCipherGet##mode##Tag(EVP_CIPHER_CTX *cipher, uint8_t *tag, int32_t size) { \
        return EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, size, tag) > 0;                      \
    }                                                                                                  \
    int32_t CryptoNative_EvpCipherSet##mode##Tag(EVP_CIPHER_CTX *cipher, uint8_t *tag, int32_t size) { \
        return EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, size, tag) > 0;                      \
    }

AUTHENTICATED_MODE(Gcm)
AUTHENTICATED_MODE(Ccm)
AUTHENTICATED_MODE(Aead)
