// DSA
#include "runtime/linux/openssl/conventions.h"

#include <openssl/dsa.h>

SAME_AS(DsaDestroy, DSA_free);
SAME_AS(DsaUpRef, DSA_up_ref);
SAME_AS(DsaSizeSignature, DSA_size);
SAME_AS(EvpPkeyGetDsa, EVP_PKEY_get1_DSA);
SAME_AS(EvpPkeySetDsa, EVP_PKEY_set1_DSA);

int32_t CryptoNative_DsaSizeP(const DSA *key) { return BN_num_bytes(DSA_get0_p(key)); }
int32_t CryptoNative_DsaSizeQ(const DSA *key) { return BN_num_bytes(DSA_get0_q(key)); }

// Here and below, the class library frees a key that could not be completed.
int32_t CryptoNative_DsaGenerateKey(DSA **key, int32_t bits) {
    *key = DSA_new();
    return *key && DSA_generate_parameters_ex(*key, bits, NULL, 0, NULL, NULL, NULL) && DSA_generate_key(*key);
}

int32_t CryptoNative_DsaKeyCreateByExplicitParameters(DSA **key, const uint8_t *p, int32_t p_size, const uint8_t *q,
                                                      int32_t q_size, const uint8_t *g, int32_t g_size,
                                                      const uint8_t *y, int32_t y_size, const uint8_t *x,
                                                      int32_t x_size) {
    *key = DSA_new();
    return *key && DSA_set0_pqg(*key, read_number(p, p_size), read_number(q, q_size), read_number(g, g_size)) &&
           DSA_set0_key(*key, read_number(y, y_size), read_number(x, x_size));
}

// The numbers stay the key's.
int32_t CryptoNative_GetDsaParameters(const DSA *key, NUMBER_OUT(p), NUMBER_OUT(q), NUMBER_OUT(g), NUMBER_OUT(y),
                                      NUMBER_OUT(x)) {
    GIVE_NUMBER(p, DSA_get0_p(key));
    GIVE_NUMBER(q, DSA_get0_q(key));
    GIVE_NUMBER(g, DSA_get0_g(key));
    GIVE_NUMBER(y, DSA_get0_pub_key(key));
    GIVE_NUMBER(x, DSA_get0_priv_key(key));
    return 1;
}

int32_t CryptoNative_DsaSign(DSA *key, const uint8_t *digest, int32_t digest_size, uint8_t *signature, uint32_t *size) {
    if (DSA_get0_priv_key(key) || DSA_get_method(key) != DSA_OpenSSL())
        return DSA_sign(0, digest, digest_size, signature, size, key);
    ERR_raise(ERR_LIB_DSA, DSA_R_MISSING_PARAMETERS); // This is .NET's reason for a key that is only public.
    return 0;
}

int32_t CryptoNative_DsaVerify(DSA *key, const uint8_t *digest, int32_t digest_size, const uint8_t *signature,
                               int32_t size) {
    return DSA_verify(0, digest, digest_size, signature, size, key) == 1;
}
