// This folder is the class library's libSystem.Security.Cryptography.Native.OpenSsl, over the system's OpenSSL 3.
// Unless a comment says otherwise, a function that gives a number gives 1 for success.
// The class library makes its exception from the last error in OpenSSL's queue, and does not clear what a failure that
// it expects leaves there. So an entry point that can fail without adding an error clears the queue first.
#pragma once

// The class library hands out EC_KEY, DSA and HMAC_CTX objects, so the functions for them cannot be avoided.
#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INTERNAL __attribute__((visibility("hidden")))

// An entry point whose arguments and result are those of a function of OpenSSL.
#define SAME_AS(entry, function)                                           \
    _Static_assert(sizeof &function, "OpenSSL declares it");               \
    __asm__(".pushsection .text.CryptoNative_" #entry ", \"ax\"\n"         \
            ".globl CryptoNative_" #entry "\n"                             \
            ".type CryptoNative_" #entry ", @function\n"                   \
            "CryptoNative_" #entry ": jmp " #function "\n"                 \
            ".size CryptoNative_" #entry ", . - CryptoNative_" #entry "\n" \
            ".popsection")

// CryptoNative_DecodeNAME, from DER.
#define DECODER(name, type)                                               \
    type *CryptoNative_Decode##name(const uint8_t *bytes, int32_t size) { \
        ERR_clear_error();                                                \
        return size ? d2i_##type(NULL, &bytes, size) : NULL;              \
    }

// CryptoNative_GetNAMEDerSize and CryptoNative_EncodeNAME. Both give the size.
#define ENCODER(name, type)                                                                    \
    int32_t CryptoNative_Get##name##DerSize(type *object) { return i2d_##type(object, NULL); } \
    int32_t CryptoNative_Encode##name(type *object, uint8_t *bytes) { return i2d_##type(object, &bytes); }

// An empty span may arrive as null, which OpenSSL takes to mean that the last value stays.
static inline void *never_null(const void *bytes) { return (void *)(bytes ? bytes : ""); }

#define BYTES(name, bytes, size) OSSL_PARAM_octet_string(name, never_null(bytes), size)

// The function from OpenSSL's archives. Null unless they are linked into the program.
#define LINKED_FUNCTION(name)                                                            \
    ({                                                                                   \
        extern void linked_##name(void) __asm__("openssl." #name) __attribute__((weak)); \
        linked_##name;                                                                   \
    })
#define IS_OPENSSL_LINKED (LINKED_FUNCTION(OpenSSL_version_num) != NULL)

// A function that came after OpenSSL 3.0, or null if the machine's version lacks it.
#define NEWER_FUNCTION(name) (IS_OPENSSL_LINKED ? LINKED_FUNCTION(name) : find_newer_function(#name))
INTERNAL void (*find_newer_function(const char *name))(void);

// Gives the negated size if there is no room, which is how the class library asks for it.
static inline int32_t copy_out(const void *bytes, int32_t size, uint8_t *buffer, int32_t capacity) {
    if (!buffer || capacity < size) return -size;
    if (size) memcpy(buffer, bytes, (size_t)size);
    return 1;
}

// Null for no bytes.
static inline BIGNUM *read_number(const uint8_t *bytes, int32_t size) {
    return bytes && size ? BN_bin2bn(bytes, size, NULL) : NULL;
}

// A number that goes to the class library takes two parameters.
#define NUMBER_OUT(name) const BIGNUM **name, int32_t *name##_size
#define GIVE_NUMBER(name, value) (*name = (value), *name##_size = *name ? BN_num_bytes(*name) : 0)
