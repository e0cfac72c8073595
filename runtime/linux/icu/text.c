// Conversions of text: letter case, Unicode's normal forms, and international domain names.
#include "runtime/linux/icu/icu.h"

#include <unicode/uchar.h>
#include <unicode/uidna.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>

enum { CAPITAL_I_WITH_DOT = 0x130, SMALL_DOTLESS_I = 0x131, SMALL_LONG_S = 0x17f, CASING_PAGE_SIZE = 256 };

typedef UChar32 MapCase(UChar32 character);

static UChar32 to_upper(UChar32 character) { return ICU(u_toupper)(character); }
static UChar32 to_lower(UChar32 character) { return ICU(u_tolower)(character); }

// The invariant culture maps no letter from beyond ASCII to I or i.
static UChar32 to_invariant_upper(UChar32 character) {
    return character == SMALL_DOTLESS_I ? character : to_upper(character);
}

static UChar32 to_invariant_lower(UChar32 character) {
    return character == CAPITAL_I_WITH_DOT ? character : to_lower(character);
}

static UChar32 to_turkish_upper(UChar32 character) {
    return character == 'i' ? CAPITAL_I_WITH_DOT : to_upper(character);
}

static UChar32 to_turkish_lower(UChar32 character) { return character == 'I' ? SMALL_DOTLESS_I : to_lower(character); }

// A letter and its other case have the same length, and the result has room for as much as the text.
static void map_case(MapCase *map, const UChar *text, int32_t length, UChar *result) {
    for (int32_t read = 0, written = 0; read < length;) {
        UChar32 character;
        U16_NEXT(text, read, length, character);
        character = map(character);
        U16_APPEND_UNSAFE(result, written, character);
    }
}

void GlobalizationNative_ChangeCase(const UChar *text, int32_t length, UChar *result, int32_t capacity,
                                    int32_t makes_upper) {
    (void)capacity;
    map_case(makes_upper ? to_upper : to_lower, text, length, result);
}

void GlobalizationNative_ChangeCaseInvariant(const UChar *text, int32_t length, UChar *result, int32_t capacity,
                                             int32_t makes_upper) {
    (void)capacity;
    map_case(makes_upper ? to_invariant_upper : to_invariant_lower, text, length, result);
}

void GlobalizationNative_ChangeCaseTurkish(const UChar *text, int32_t length, UChar *result, int32_t capacity,
                                           int32_t makes_upper) {
    (void)capacity;
    map_case(makes_upper ? to_turkish_upper : to_turkish_lower, text, length, result);
}

// The table behind OrdinalIgnoreCase, for which nothing beyond ASCII equals anything within it.
void GlobalizationNative_InitOrdinalCasingPage(int32_t page, UChar *capitals) {
    for (int32_t i = 0, character = page * CASING_PAGE_SIZE; i < CASING_PAGE_SIZE; i++, character++)
        capitals[i] = (UChar)(character == SMALL_LONG_S ? character : to_invariant_upper(character));
}

// System.Text.NormalizationForm
typedef enum NormalForm { FORM_C = 1, FORM_D = 2, FORM_KC = 5, FORM_KD = 6 } NormalForm;

static const UNormalizer2 *normalizer_for(NormalForm form, UErrorCode *status) {
    switch (form) {
    case FORM_C: return ICU(unorm2_getNFCInstance)(status);
    case FORM_D: return ICU(unorm2_getNFDInstance)(status);
    case FORM_KC: return ICU(unorm2_getNFKCInstance)(status);
    case FORM_KD: return ICU(unorm2_getNFKDInstance)(status);
    }
    *status = U_ILLEGAL_ARGUMENT_ERROR;
    return NULL;
}

// Gives -1 for failure.
int32_t GlobalizationNative_IsNormalized(NormalForm form, const UChar *text, int32_t length) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normalizer = normalizer_for(form, &status);
    bool is_normal = ICU(unorm2_isNormalized)(normalizer, text, length, &status);
    return U_SUCCESS(status) ? is_normal : -1;
}

// Each conversion below gives this: the length of its result even if there is no room for it, or zero for failure.
static int32_t needed_length(int32_t length, UErrorCode status) {
    return U_SUCCESS(status) || status == U_BUFFER_OVERFLOW_ERROR ? length : 0;
}

int32_t GlobalizationNative_NormalizeString(NormalForm form, const UChar *text, int32_t length, UChar *result,
                                            int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *normalizer = normalizer_for(form, &status);
    length = ICU(unorm2_normalize)(normalizer, text, length, result, capacity, &status);
    return needed_length(length, status);
}

// The other flag of IdnMapping, AllowUnassigned, means nothing in UTS #46.
enum { USES_STD3_RULES = 2 };

static UIDNA *open_domain_converter(uint32_t flags, UErrorCode *status) {
    uint32_t options = UIDNA_CHECK_CONTEXTJ | UIDNA_NONTRANSITIONAL_TO_ASCII | UIDNA_NONTRANSITIONAL_TO_UNICODE;
    return ICU(uidna_openUTS46)(options | (flags & USES_STD3_RULES ? UIDNA_USE_STD3_RULES : 0), status);
}

// Real hosts have names like r3---sn.example, so hyphens in the third and fourth places pass.
int32_t GlobalizationNative_ToAscii(uint32_t flags, const UChar *name, int32_t length, UChar *result,
                                    int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo faults = UIDNA_INFO_INITIALIZER;
    UIDNA *converter = open_domain_converter(flags, &status);
    length = ICU(uidna_nameToASCII)(converter, name, length, result, capacity, &faults, &status);
    ICU(uidna_close)(converter);
    return faults.errors & ~(uint32_t)UIDNA_ERROR_HYPHEN_3_4 ? 0 : needed_length(length, status);
}

int32_t GlobalizationNative_ToUnicode(uint32_t flags, const UChar *name, int32_t length, UChar *result,
                                      int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    UIDNAInfo faults = UIDNA_INFO_INITIALIZER;
    UIDNA *converter = open_domain_converter(flags, &status);
    length = ICU(uidna_nameToUnicode)(converter, name, length, result, capacity, &faults, &status);
    ICU(uidna_close)(converter);
    return faults.errors ? 0 : needed_length(length, status);
}
