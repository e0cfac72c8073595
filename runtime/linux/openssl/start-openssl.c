// Starting OpenSSL, its errors, random numbers, and the small objects that its other parts use.
#include "runtime/linux/lazy/libraries.h"
#include "runtime/linux/openssl/conventions.h"

#include <openssl/provider.h>
#include <openssl/rand.h>

int32_t CryptoNative_OpenSslAvailable(void) { return IS_OPENSSL_LINKED || libcrypto_so_3("OpenSSL_version_num"); }

void (*find_newer_function(const char *name))(void) {
    void (*function)(void);
    *(void **)&function = libcrypto_so_3(name);
    return function;
}

// Gives 0 for success. As on .NET, a fault in the system's configuration shows only in what it keeps from working.
// Nothing is freed at exit, since other threads may still be using it.
int32_t CryptoNative_EnsureOpenSslInitialized(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG | OPENSSL_INIT_LOAD_CRYPTO_STRINGS | OPENSSL_INIT_NO_ATEXIT, NULL);
    return 0;
}

// For DES and RC2. If they are missing, their use fails.
void CryptoNative_RegisterLegacyAlgorithms(void) {
    OSSL_PROVIDER_try_load(NULL, "legacy", true);
    ERR_clear_error();
}

SAME_AS(OpenSslVersionNumber, OpenSSL_version_num);
SAME_AS(ErrClearError, ERR_clear_error);
SAME_AS(ErrPeekError, ERR_peek_error);
SAME_AS(ErrPeekLastError, ERR_peek_last_error);
SAME_AS(ErrReasonErrorString, ERR_reason_error_string);

void CryptoNative_ErrErrorStringN(uint64_t error, char *text, int32_t size) {
    ERR_error_string_n(error, text, (size_t)size);
}

uint64_t CryptoNative_ErrGetExceptionError(int32_t *lacks_memory) {
    uint64_t error = ERR_peek_last_error();
    ERR_clear_error();
    *lacks_memory = ERR_GET_REASON(error) == ERR_R_MALLOC_FAILURE;
    return error;
}

int32_t CryptoNative_GetRandomBytes(uint8_t *bytes, int32_t count) { return RAND_bytes(bytes, count) == 1; }

SAME_AS(BigNumDestroy, BN_clear_free);
SAME_AS(BigNumToBinary, BN_bn2bin);
int32_t CryptoNative_GetBigNumBytes(const BIGNUM *number) { return BN_num_bytes(number); }

// Streams. These give sizes and positions.

SAME_AS(BioNewFile, BIO_new_file);
SAME_AS(BioDestroy, BIO_free);
SAME_AS(BioGets, BIO_gets);
SAME_AS(BioRead, BIO_read);
SAME_AS(BioWrite, BIO_write);
SAME_AS(BioCtrlPending, BIO_ctrl_pending);
BIO *CryptoNative_CreateMemoryBio(void) { return BIO_new(BIO_s_mem()); }
int32_t CryptoNative_GetMemoryBioSize(BIO *stream) { return (int32_t)BIO_get_mem_data(stream, NULL); }
int32_t CryptoNative_BioTell(BIO *stream) { return BIO_tell(stream); }
int32_t CryptoNative_BioSeek(BIO *stream, int32_t position) { return BIO_seek(stream, position); }

// ASN.1

SAME_AS(Asn1ObjectFree, ASN1_OBJECT_free);
SAME_AS(Asn1OctetStringNew, ASN1_OCTET_STRING_new);
SAME_AS(Asn1OctetStringSet, ASN1_OCTET_STRING_set);
SAME_AS(Asn1OctetStringFree, ASN1_OCTET_STRING_free);
SAME_AS(ObjNid2Obj, OBJ_nid2obj);
SAME_AS(ObjTxt2Nid, OBJ_txt2nid);
ENCODER(Asn1Integer, ASN1_INTEGER)

ASN1_OBJECT *CryptoNative_ObjTxt2Obj(const char *dotted) {
    ERR_clear_error();
    return OBJ_txt2obj(dotted, true);
}

// Gives the length.
int32_t CryptoNative_ObjObj2Txt(char *dotted, int32_t size, const ASN1_OBJECT *object) {
    return OBJ_obj2txt(dotted, size, object, true);
}

int32_t CryptoNative_GetAsn1StringBytes(const ASN1_STRING *string, uint8_t *buffer, int32_t capacity) {
    return string ? copy_out(ASN1_STRING_get0_data(string), ASN1_STRING_length(string), buffer, capacity) : 0;
}

const ASN1_OBJECT *CryptoNative_GetObjectDefinitionByName(const char *name) {
    int id = OBJ_ln2nid(name);
    if (id == NID_undef) id = OBJ_sn2nid(name);
    return id == NID_undef ? NULL : OBJ_nid2obj(id);
}

// Gives 0 if it has no name.
int32_t CryptoNative_LookupFriendlyNameByOid(const char *dotted, const char **name) {
    ASN1_OBJECT *object = OBJ_txt2obj(dotted, true);
    int id = OBJ_obj2nid(object);
    ASN1_OBJECT_free(object);
    ERR_clear_error();
    return id != NID_undef && (*name = OBJ_nid2ln(id));
}
