// The names of locales, and which of them is the user's.
#include "runtime/linux/icu/icu.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ures.h>

// A slash would send some releases of ICU into an endless search of folders.
static bool narrow_name(const UChar *culture, Locale *spelling) {
    size_t length = 0;
    for (; culture[length] && length < sizeof spelling->id - 1; length++) {
        if (culture[length] > 0x7f || culture[length] == '/') return false;
        spelling->id[length] = (char)culture[length];
    }
    spelling->id[length] = '\0';
    char language[ULOC_LANG_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    ICU(uloc_getLanguage)(spelling->id, language, sizeof language, &status);
    return is_written(status);
}

bool find_locale(const UChar *culture, Locale *locale) {
    Locale spelling;
    if (!narrow_name(culture, &spelling)) return false;
    UErrorCode status = U_ZERO_ERROR;
    ICU(uloc_getName)(spelling.id, locale->id, sizeof locale->id, &status);
    return is_written(status);
}

bool widen_ascii(const char *ascii, UChar *text, int32_t capacity) {
    for (int32_t i = 0; i < capacity; i++)
        if (!(text[i] = (UChar)ascii[i])) return true;
    return false;
}

bool write_culture_name(const char *id, UChar *name, int32_t capacity) {
    if (!widen_ascii(id, name, capacity)) return false;
    for (; *name; name++)
        if (*name == '_') *name = '-';
    return true;
}

int32_t GlobalizationNative_GetLocaleName(const UChar *culture, UChar *name, int32_t capacity) {
    Locale spelling, canonical;
    if (!narrow_name(culture, &spelling)) return false;
    UErrorCode status = U_ZERO_ERROR;
    ICU(uloc_canonicalize)(spelling.id, canonical.id, sizeof canonical.id, &status);
    return is_written(status) && write_culture_name(canonical.id, name, capacity);
}

// A name is LANGUAGE_COUNTRY.CHARSET@VARIANT, and any part may be missing.
static bool is_c_locale(const char *name) {
    if (strchr(name, '@')) return false;
    size_t length = strcspn(name, ".");
    return length == 0 || (length == 1 && *name == 'C') || (length == 5 && !strncmp(name, "POSIX", length));
}

// Whether the user has a locale other than C. It looks where ICU does, so that the C locale never needs ICU.
int32_t pencil_has_locale(void) {
    static const char *const variables[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
    const char *name = setlocale(LC_MESSAGES, NULL);
    if (name && (!strcmp(name, "C") || !strcmp(name, "POSIX"))) name = NULL;
    for (size_t i = 0; !name && i < COUNT_OF(variables); i++) name = getenv(variables[i]);
    return name && !is_c_locale(name);
}

// The C locale is the invariant culture, whose name is empty.
int32_t GlobalizationNative_GetDefaultLocaleName(UChar *name, int32_t capacity) {
    const char *id = pencil_has_locale() ? ICU(uloc_getDefault)() : NULL;
    if (!id || !strcmp(id, "en_US_POSIX")) return widen_ascii("", name, capacity);
    Locale base;
    UErrorCode status = U_ZERO_ERROR;
    ICU(uloc_getBaseName)(id, base.id, sizeof base.id, &status);
    return is_written(status) && write_culture_name(base.id, name, capacity);
}

// Whether ICU has data for this very locale, and so needs no fallback.
int32_t GlobalizationNative_IsPredefinedLocale(const UChar *culture) {
    Locale locale;
    if (!find_locale(culture, &locale)) return false;
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *bundle = ICU(ures_open)(NULL, locale.id, &status);
    ICU(ures_close)(bundle);
    return status == U_ZERO_ERROR;
}

// Each name comes after its length, and has no NUL. Gives the length of the list, which it only measures if `list` is
// null, or -1 if there is no room.
int32_t GlobalizationNative_GetLocales(UChar *list, int32_t capacity) {
    int32_t used = 0;
    for (int32_t i = 0, count = ICU(uloc_countAvailable)(); i < count; i++) {
        const char *id = ICU(uloc_getAvailable)(i);
        int32_t length = (int32_t)strlen(id);
        if (list) {
            UChar name[ULOC_FULLNAME_CAPACITY];
            if (length >= capacity - used || !write_culture_name(id, name, COUNT_OF(name))) return -1;
            list[used] = (UChar)length;
            memcpy(list + used + 1, name, (size_t)length * sizeof *name);
        }
        used += 1 + length;
    }
    return used;
}
