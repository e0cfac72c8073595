// The class library's libSystem.Net.Security.Native: Kerberos, NTLM and Negotiate, over the system's GSSAPI (RFC 2744).
// Unless a comment says otherwise, each function gives GSSAPI's major status, and sets `*minor` to the mechanism's own.
// The class library's GssBuffer is laid out as a gss_buffer_desc, and it releases each one that it is given.
#include <dlfcn.h>
#include <gssapi/gssapi.h>
#include <gssapi/gssapi_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PACKAGE_NEGOTIATE, PACKAGE_NTLM, PACKAGE_KERBEROS }; // PackageType

// The library exports most of these as variables, which cannot be bound at their first use as functions are.
#define OID(der) \
    { sizeof(der) - 1, (void *)(der) }
static gss_OID_desc mechanisms[] = {
    [PACKAGE_NEGOTIATE] = OID("\x2b\x06\x01\x05\x05\x02"),            // 1.3.6.1.5.5.2
    [PACKAGE_NTLM] = OID("\x2b\x06\x01\x04\x01\x82\x37\x02\x02\x0a"), // 1.3.6.1.4.1.311.2.2.10
    [PACKAGE_KERBEROS] = OID("\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"), // 1.2.840.113554.1.2.2
};
static gss_OID_desc name_of_user = OID("\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x01");    // 1.2.840.113554.1.2.1.1
static gss_OID_desc name_of_service = OID("\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x04"); // 1.2.840.113554.1.2.1.4

#define BUFFER(bytes, size) (&(gss_buffer_desc){size, bytes})
#define ONLY(package) (&(gss_OID_set_desc){1, &mechanisms[package]})

// Gives 0 for success. The class library calls nothing else after a failure, which .NET too reports in these words.
int32_t NetSecurityNative_EnsureGssInitialized(void) {
    static const char library[] = "libgssapi_krb5.so.2";
    if (dlopen(library, RTLD_LAZY)) return 0;
    dprintf(2, "Cannot load library %s \nError: %s\n", library, dlerror());
    return -1;
}

// Says whether the plug-in for NTLM is there.
int32_t NetSecurityNative_IsNtlmInstalled(void) {
    uint32_t minor;
    gss_OID_set installed;
    int is_there = false;
    if (gss_indicate_mechs(&minor, &installed) != GSS_S_COMPLETE) return false;
    gss_test_oid_set_member(&minor, &mechanisms[PACKAGE_NTLM], installed, &is_there);
    gss_release_oid_set(&minor, &installed);
    return is_there;
}

void NetSecurityNative_ReleaseGssBuffer(void *bytes, uint64_t size) {
    gss_release_buffer(&(uint32_t){0}, BUFFER(bytes, size));
}

uint32_t NetSecurityNative_DisplayMajorStatus(uint32_t *minor, uint32_t status, gss_buffer_t text) {
    return gss_display_status(minor, status, GSS_C_GSS_CODE, GSS_C_NO_OID, &(uint32_t){0}, text);
}

uint32_t NetSecurityNative_DisplayMinorStatus(uint32_t *minor, uint32_t status, gss_buffer_t text) {
    return gss_display_status(minor, status, GSS_C_MECH_CODE, GSS_C_NO_OID, &(uint32_t){0}, text);
}

// Names

uint32_t NetSecurityNative_ImportUserName(uint32_t *minor, char *text, uint32_t size, gss_name_t *name) {
    return gss_import_name(minor, BUFFER(text, size), &name_of_user, name);
}

// .NET writes SERVICE/HOST where GSSAPI has SERVICE@HOST.
uint32_t NetSecurityNative_ImportPrincipalName(uint32_t *minor, const char *text, uint32_t size, gss_name_t *name) {
    char *copy = malloc(size + 1);
    *minor = 0;
    if (!copy) return GSS_S_FAILURE;
    char *slash = memchr(memcpy(copy, text, size), '/', size);
    if (slash) *slash = '@';
    uint32_t status = gss_import_name(minor, BUFFER(copy, size), &name_of_service, name);
    free(copy);
    return status;
}

uint32_t NetSecurityNative_ReleaseName(uint32_t *minor, gss_name_t *name) { return gss_release_name(minor, name); }

// Credentials

uint32_t NetSecurityNative_AcquireAcceptorCred(uint32_t *minor, gss_cred_id_t *credential) {
    return gss_acquire_cred(minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, GSS_C_NO_OID_SET, GSS_C_ACCEPT, credential, NULL,
                            NULL);
}

uint32_t NetSecurityNative_InitiateCredSpNego(uint32_t *minor, gss_name_t user, gss_cred_id_t *credential) {
    return gss_acquire_cred(minor, user, 0, ONLY(PACKAGE_NEGOTIATE), GSS_C_INITIATE, credential, NULL, NULL);
}

uint32_t NetSecurityNative_InitiateCredWithPassword(uint32_t *minor, int32_t package, gss_name_t user, char *password,
                                                    uint32_t size, gss_cred_id_t *credential) {
    return gss_acquire_cred_with_password(minor, user, BUFFER(password, size), 0, ONLY(package), GSS_C_INITIATE,
                                          credential, NULL, NULL);
}

uint32_t NetSecurityNative_ReleaseCred(uint32_t *minor, gss_cred_id_t *credential) {
    return gss_release_cred(minor, credential);
}

// The handshake. Each step takes the peer's last token and makes the next.

#define STEP uint8_t *received, uint32_t size, gss_buffer_t to_send, uint32_t *flags, int32_t *is_ntlm

// `binding` ties the handshake to a channel, such as a TLS connection. It may be null.
uint32_t NetSecurityNative_InitSecContextEx(uint32_t *minor, gss_cred_id_t credential, gss_ctx_id_t *context,
                                            int32_t package, void *binding, uint32_t binding_size, gss_name_t target,
                                            uint32_t wanted_flags, STEP) {
    struct gss_channel_bindings_struct channel = {.application_data = {binding_size, binding}};
    gss_OID chosen = GSS_C_NO_OID;
    uint32_t status = gss_init_sec_context(minor, credential, context, target, &mechanisms[package], wanted_flags, 0,
                                           binding ? &channel : GSS_C_NO_CHANNEL_BINDINGS, BUFFER(received, size),
                                           &chosen, to_send, flags, NULL);
    // Negotiate names the mechanism that it chose only at the end.
    *is_ntlm = status != GSS_S_COMPLETE || !gss_oid_equal(chosen, &mechanisms[PACKAGE_KERBEROS]);
    return status;
}

uint32_t NetSecurityNative_InitSecContext(uint32_t *minor, gss_cred_id_t credential, gss_ctx_id_t *context,
                                          int32_t package, gss_name_t target, uint32_t wanted_flags, STEP) {
    return NetSecurityNative_InitSecContextEx(minor, credential, context, package, NULL, 0, target, wanted_flags,
                                              received, size, to_send, flags, is_ntlm);
}

uint32_t NetSecurityNative_AcceptSecContext(uint32_t *minor, gss_cred_id_t credential, gss_ctx_id_t *context, STEP) {
    gss_OID chosen = GSS_C_NO_OID;
    uint32_t status = gss_accept_sec_context(minor, context, credential, BUFFER(received, size),
                                             GSS_C_NO_CHANNEL_BINDINGS, NULL, &chosen, to_send, flags, NULL, NULL);
    *is_ntlm = gss_oid_equal(chosen, &mechanisms[PACKAGE_NTLM]) != 0;
    // The plug-in for NTLM can only identify a client, never act as one, and does not say so itself.
    if (*is_ntlm) *flags |= GSS_C_IDENTIFY_FLAG;
    return status;
}

uint32_t NetSecurityNative_GetUser(uint32_t *minor, gss_ctx_id_t context, gss_buffer_t text) {
    gss_name_t client = GSS_C_NO_NAME;
    uint32_t status = gss_inquire_context(minor, context, &client, NULL, NULL, NULL, NULL, NULL, NULL);
    if (status == GSS_S_COMPLETE) status = gss_display_name(minor, client, text, NULL);
    gss_release_name(&(uint32_t){0}, &client);
    return status;
}

uint32_t NetSecurityNative_DeleteSecContext(uint32_t *minor, gss_ctx_id_t *context) {
    return gss_delete_sec_context(minor, context, GSS_C_NO_BUFFER);
}

// Messages

// `*is_encrypted` says first what is wanted, and then what was done.
uint32_t NetSecurityNative_Wrap(uint32_t *minor, gss_ctx_id_t context, int32_t *is_encrypted, uint8_t *message,
                                uint32_t size, gss_buffer_t wrapped) {
    return gss_wrap(minor, context, *is_encrypted, GSS_C_QOP_DEFAULT, BUFFER(message, size), is_encrypted, wrapped);
}

uint32_t NetSecurityNative_Unwrap(uint32_t *minor, gss_ctx_id_t context, int32_t *is_encrypted, uint8_t *wrapped,
                                  uint32_t size, gss_buffer_t message) {
    *is_encrypted = false;
    return gss_unwrap(minor, context, BUFFER(wrapped, size), message, is_encrypted, NULL);
}

uint32_t NetSecurityNative_GetMic(uint32_t *minor, gss_ctx_id_t context, uint8_t *message, uint32_t size,
                                  gss_buffer_t signature) {
    return gss_get_mic(minor, context, GSS_C_QOP_DEFAULT, BUFFER(message, size), signature);
}

uint32_t NetSecurityNative_VerifyMic(uint32_t *minor, gss_ctx_id_t context, uint8_t *message, uint32_t size,
                                     uint8_t *signature, uint32_t signature_size) {
    return gss_verify_mic(minor, context, BUFFER(message, size), BUFFER(signature, signature_size), NULL);
}
