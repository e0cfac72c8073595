// The names in a certificate, and whether they are those of a host.
#include "runtime/linux/openssl/conventions.h"

#include <openssl/x509v3.h>

enum { NAME_SIMPLE, NAME_EMAIL, NAME_UPN, NAME_DNS, NAME_DNS_ALTERNATIVE, NAME_URL, NAME_KINDS }; // X509NameType

int32_t CryptoNative_GetX509NameRawBytes(const X509_NAME *name, uint8_t *buffer, int32_t capacity) {
    const uint8_t *bytes;
    size_t size;
    return name && X509_NAME_get0_der(name, &bytes, &size) ? copy_out(bytes, (int32_t)size, buffer, capacity) : 0;
}

static const ASN1_STRING *part_at(const X509_NAME *name, int index) {
    return index < 0 ? NULL : X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index));
}

static const ASN1_STRING *last_part(const X509_NAME *name, int id) {
    int last = -1;
    for (int next; (next = X509_NAME_get_index_by_NID(name, id, last)) >= 0;) last = next;
    return part_at(name, last);
}

// As on .NET, a name that has only a unit, an organisation and an address has no simple form.
static const ASN1_STRING *simple_name(const X509_NAME *name) {
    static const int ranked[] = {NID_organizationalUnitName, NID_organizationName, NID_pkcs9_emailAddress};
    const ASN1_STRING *best = last_part(name, NID_commonName), *other = NULL;
    if (best) return best;
    for (int i = 0; i < X509_NAME_entry_count(name); i++) {
        int id = OBJ_obj2nid(X509_NAME_ENTRY_get_object(X509_NAME_get_entry(name, i)));
        if (id != ranked[0] && id != ranked[1] && id != ranked[2]) other = part_at(name, i);
    }
    for (size_t i = 0; other && !best && i < sizeof ranked / sizeof *ranked; i++)
        best = part_at(name, X509_NAME_get_index_by_NID(name, ranked[i], -1));
    return best ? best : other;
}

static const ASN1_STRING *alternative_name(const GENERAL_NAMES *names, int32_t kind) {
    static const uint8_t types[NAME_KINDS] = {GEN_EMAIL, GEN_EMAIL, GEN_OTHERNAME, GEN_DNS, GEN_DNS, GEN_URI};
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);
        if (name->type != types[kind]) continue;
        if (kind != NAME_UPN) return name->d.ia5;
        const OTHERNAME *other = name->d.otherName;
        if (OBJ_obj2nid(other->type_id) == NID_ms_upn && other->value->type == V_ASN1_UTF8STRING)
            return other->value->value.utf8string;
    }
    return NULL;
}

// A stream that holds the name, or null.
BIO *CryptoNative_GetX509NameInfo(const X509 *certificate, int32_t kind, int32_t is_of_issuer) {
    if (kind < 0 || kind >= NAME_KINDS) return NULL;
    const X509_NAME *name = is_of_issuer ? X509_get_issuer_name(certificate) : X509_get_subject_name(certificate);
    GENERAL_NAMES *others =
        X509_get_ext_d2i(certificate, is_of_issuer ? NID_issuer_alt_name : NID_subject_alt_name, NULL, NULL);
    const ASN1_STRING *text = kind == NAME_SIMPLE ? simple_name(name) : NULL;
    if (!text) text = alternative_name(others, kind);
    unsigned long form = text ? ASN1_STRFLGS_UTF8_CONVERT : 0; // .NET does not convert what stands in for those.
    if (!text && kind == NAME_EMAIL) text = last_part(name, NID_pkcs9_emailAddress);
    if (!text && kind == NAME_DNS) text = last_part(name, NID_commonName);
    BIO *stream = text ? BIO_new(BIO_s_mem()) : NULL;
    if (stream) ASN1_STRING_print_ex(stream, text, form);
    GENERAL_NAMES_free(others);
    return stream;
}

// To OpenSSL, a leading dot would ask for any host in the domain.
int32_t CryptoNative_CheckX509Hostname(X509 *certificate, const char *host, uint32_t length) {
    return length && *host != '.' &&
           X509_check_host(certificate, host, length, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL) == 1;
}

// .NET also accepts an address that is written out as the common name.
int32_t CryptoNative_CheckX509IpAddress(X509 *certificate, const uint8_t *address, uint32_t size, const char *text,
                                        int32_t length) {
    if (X509_check_ip(certificate, address, size, 0) == 1) return true;
    const X509_NAME *name = X509_get_subject_name(certificate);
    for (int i = -1; (i = X509_NAME_get_index_by_NID(name, NID_commonName, i)) >= 0;) {
        const ASN1_STRING *common = part_at(name, i);
        if (ASN1_STRING_length(common) == length &&
            !strncasecmp((const char *)ASN1_STRING_get0_data(common), text, (size_t)length))
            return true;
    }
    return false;
}
