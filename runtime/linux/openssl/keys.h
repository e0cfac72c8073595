// What the files about asymmetric keys share.
#pragma once

#include "runtime/linux/openssl/conventions.h"

// The class library passes with each key the context of the provider that it came from. That is null for most keys.
#define KEY EVP_PKEY *key, OSSL_LIB_CTX *provider

// The class library's EvpAlgorithmFamilyId.
enum { FAMILY_UNKNOWN, FAMILY_RSA, FAMILY_DSA, FAMILY_ELLIPTIC, FAMILY_ML_KEM, FAMILY_SLH_DSA, FAMILY_ML_DSA };

INTERNAL int32_t post_quantum_family(const EVP_PKEY *key);

typedef enum Soundness { UNSOUND, SOUND, NEEDS_FULL_CHECK } Soundness;

// Whether the numbers of an RSA key agree with each other. If not, OpenSSL's queue says why.
INTERNAL Soundness check_rsa_numbers(const RSA *numbers, bool is_private);

// Each step of a use takes null for one that has failed.
static inline EVP_PKEY_CTX *continued(EVP_PKEY_CTX *use, bool is_sound) {
    if (!is_sound) EVP_PKEY_CTX_free(use);
    return is_sound ? use : NULL;
}

static inline EVP_PKEY_CTX *new_use(KEY) {
    ERR_clear_error();
    return EVP_PKEY_CTX_new_from_pkey(provider, key, NULL);
}
