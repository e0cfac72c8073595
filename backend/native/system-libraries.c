// The runtime calls zlib, OpenSSL and GSSAPI through stubs, whose sections are named for their libraries. It also has
// weak references, `icu.NAME` and `openssl.NAME`, to the functions that it would otherwise ask the loader for.
#include "backend/native/system-libraries.h"

#include "backend/native/symbols.h"

#define STUB_PREFIX ".text.lazy."
#define ICU_PROBE "u_getVersion"

static const char needs_icu[] =
    "cultures need ICU in the file. Pass --invariant, or --link libicui18n.a, libicuuc.a, libicudata.a and libstdc++.a";
static const char needs_openssl[] = "cryptography and TLS need OpenSSL 3 in the file. --link libssl.a and libcrypto.a";

// Null if the text does not start so.
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// Each release of ICU adds its number to its symbols.
void look_for_icu(LinkedCode *linked) {
    FOR_EACH (object, &linked->objects) {
        for (uint32_t i = 0; object->rank == RANK_USER && i < object->symbol_count; i++) {
            const NativeSymbol *symbol = &object->symbols[i];
            const char *suffix =
                symbol->is_global && symbol->base.is_function ? after(symbol->base.name, ICU_PROBE) : NULL;
            if (suffix && (!*suffix || *suffix == '_')) linked->icu_suffix = suffix;
        }
    }
}

// A shared libssl would bring a second libcrypto, whose objects do not mix with those of the first.
static bool has_openssl(const LinkedCode *linked) {
    return is_offered_by_user(linked, "OpenSSL_version_num") &&
           (linked->options.is_static || is_offered_by_user(linked, "SSL_new"));
}

static Substitute from_user(const LinkedCode *linked, const char *name, const char *lack) {
    return is_offered_by_user(linked, name) ? (Substitute){.name = name} : (Substitute){.lack = lack};
}

// Without GSSAPI the class library goes on as it does on a machine that lacks it, so that stays as it is.
static Substitute substitute_for_stub(const LinkedCode *linked, const char *library, const char *name) {
    if (after(library, "libz_"))
        return linked->options.is_static ? (Substitute){ZLIB_SCOPE, name, NULL} : (Substitute){0};
    if (!after(library, "libcrypto_") && !after(library, "libssl_")) return (Substitute){0};
    if (has_openssl(linked)) return from_user(linked, name, needs_openssl);
    return (Substitute){.lack = linked->options.is_static ? needs_openssl : NULL};
}

Substitute substitute_for(const LinkedCode *linked, const RuntimeSymbol *symbol) {
    bool is_static = linked->options.is_static;
    if (symbol->section) {
        const char *library = after(symbol->section->name, STUB_PREFIX);
        return library ? substitute_for_stub(linked, library, symbol->name) : (Substitute){0};
    }
    const char *name = after(symbol->name, "icu.");
    if (name && linked->icu_suffix)
        return from_user(linked, arena_format(linked->context.arena, "%s%s", name, linked->icu_suffix), needs_icu);
    if (name) return (Substitute){.lack = is_static ? needs_icu : NULL};
    name = after(symbol->name, "openssl.");
    if (name) return has_openssl(linked) ? from_user(linked, name, NULL) : (Substitute){0};
    // The rest are the C library's, or else the program's own.
    bool is_in_c_library = is_static && !after(symbol->name, "pencil_") && offered_symbol(linked, NULL, symbol->name);
    return (Substitute){.name = is_in_c_library ? symbol->name : NULL};
}
