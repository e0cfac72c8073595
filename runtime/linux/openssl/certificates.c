// Reads and writes certificates, their fields, and the files that hold several.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

DECODER(X509, X509)
ENCODER(X509, X509)
SAME_AS(X509Destroy, X509_free);
SAME_AS(GetX509Version, X509_get_version);
SAME_AS(X509GetSerialNumber, X509_get_serialNumber);
SAME_AS(X509GetIssuerName, X509_get_issuer_name);
SAME_AS(X509GetSubjectName, X509_get_subject_name);
SAME_AS(X509IssuerNameHash, X509_issuer_name_hash);
SAME_AS(GetX509NotBefore, X509_get0_notBefore);
SAME_AS(GetX509NotAfter, X509_get0_notAfter);
SAME_AS(GetX509EvpPublicKey, X509_get_pubkey);
SAME_AS(GetX509PublicKeyBytes, X509_get0_pubkey_bitstr);
SAME_AS(X509CheckPurpose, X509_check_purpose);

X509 *CryptoNative_X509UpRef(X509 *certificate) { return certificate && X509_up_ref(certificate) ? certificate : NULL; }
X509 *CryptoNative_ReadX509AsDerFromBio(BIO *stream) { return d2i_X509_bio(stream, NULL); }
X509 *CryptoNative_PemReadX509FromBio(BIO *stream) { return PEM_read_bio_X509(stream, NULL, NULL, NULL); }
X509 *CryptoNative_PemReadX509FromBioAux(BIO *stream) { return PEM_read_bio_X509_AUX(stream, NULL, NULL, NULL); }

int32_t CryptoNative_GetX509Thumbprint(const X509 *certificate, uint8_t *buffer, int32_t capacity) {
    uint8_t digest[SHA_DIGEST_LENGTH];
    return X509_digest(certificate, EVP_sha1(), digest, NULL) ? copy_out(digest, sizeof digest, buffer, capacity) : 0;
}

ASN1_OBJECT *CryptoNative_GetX509SignatureAlgorithm(const X509 *certificate) {
    return X509_get0_tbs_sigalg(certificate)->algorithm;
}

static const X509_ALGOR *key_algorithm(const X509 *certificate) {
    X509_ALGOR *algorithm;
    X509_PUBKEY_get0_param(NULL, NULL, NULL, &algorithm, X509_get_X509_PUBKEY(certificate));
    return algorithm;
}

ASN1_OBJECT *CryptoNative_GetX509PublicKeyAlgorithm(const X509 *certificate) {
    return key_algorithm(certificate)->algorithm;
}

int32_t CryptoNative_GetX509PublicKeyParameterBytes(const X509 *certificate, uint8_t *buffer, int32_t capacity) {
    enum { HAS_NONE = 2 };
    const ASN1_TYPE *parameters = key_algorithm(certificate)->parameter;
    if (!parameters) return HAS_NONE;
    int size = i2d_ASN1_TYPE(parameters, NULL);
    return capacity < size ? -size : i2d_ASN1_TYPE(parameters, &buffer) > 0;
}

int32_t CryptoNative_GetX509SubjectPublicKeyInfoDerSize(const X509 *certificate) {
    return i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), NULL);
}

int32_t CryptoNative_EncodeX509SubjectPublicKeyInfo(const X509 *certificate, uint8_t *bytes) {
    return i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &bytes);
}

// Extensions

SAME_AS(X509GetExtCount, X509_get_ext_count);
SAME_AS(X509GetExt, X509_get_ext);
SAME_AS(X509ExtensionGetOid, X509_EXTENSION_get_object);
SAME_AS(X509ExtensionGetData, X509_EXTENSION_get_data);
SAME_AS(X509ExtensionGetCritical, X509_EXTENSION_get_critical);
SAME_AS(X509ExtensionDestroy, X509_EXTENSION_free);

X509_EXTENSION *CryptoNative_X509ExtensionCreateByObj(const ASN1_OBJECT *name, int32_t is_critical,
                                                      ASN1_OCTET_STRING *data) {
    return X509_EXTENSION_create_by_OBJ(NULL, name, is_critical, data);
}

ASN1_OCTET_STRING *CryptoNative_X509FindExtensionData(const X509 *certificate, int32_t id) {
    int index = id == NID_undef ? -1 : X509_get_ext_by_NID(certificate, id, -1);
    return index < 0 ? NULL : X509_EXTENSION_get_data(X509_get_ext(certificate, index));
}

int32_t CryptoNative_X509V3ExtPrint(BIO *stream, X509_EXTENSION *extension) {
    return X509V3_EXT_print(stream, extension, X509V3_EXT_DEFAULT, 0);
}

// Lists

SAME_AS(NewX509Stack, OPENSSL_sk_new_null);
SAME_AS(PushX509StackField, OPENSSL_sk_push);
SAME_AS(GetX509StackFieldCount, OPENSSL_sk_num);
SAME_AS(GetX509StackField, OPENSSL_sk_value);
SAME_AS(GetX509NameStackFieldCount, OPENSSL_sk_num);
SAME_AS(GetX509NameStackField, OPENSSL_sk_value);

void CryptoNative_RecursiveFreeX509Stack(STACK_OF(X509) * list) { sk_X509_pop_free(list, X509_free); }

int32_t CryptoNative_X509StackAddMultiple(STACK_OF(X509) * list, STACK_OF(X509) * more) {
    return X509_add_certs(list, more, X509_ADD_FLAG_UP_REF);
}

// PKCS #7

DECODER(Pkcs7, PKCS7)
ENCODER(Pkcs7, PKCS7)
SAME_AS(Pkcs7Destroy, PKCS7_free);

PKCS7 *CryptoNative_D2IPkcs7Bio(BIO *stream) {
    ERR_clear_error();
    return d2i_PKCS7_bio(stream, NULL);
}
PKCS7 *CryptoNative_PemReadBioPkcs7(BIO *stream) {
    ERR_clear_error();
    return PEM_read_bio_PKCS7(stream, NULL, NULL, NULL);
}

PKCS7 *CryptoNative_Pkcs7CreateCertificateCollection(STACK_OF(X509) * list) {
    return PKCS7_sign(NULL, NULL, list, NULL, PKCS7_PARTIAL);
}

int32_t CryptoNative_GetPkcs7Certificates(const PKCS7 *message, STACK_OF(X509) * *list) {
    if (!message->d.ptr || (!PKCS7_type_is_signed(message) && !PKCS7_type_is_signedAndEnveloped(message))) return 0;
    *list = PKCS7_type_is_signed(message) ? message->d.sign->cert : message->d.signed_and_enveloped->cert;
    return 1;
}
