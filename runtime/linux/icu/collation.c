// ICU's collators have a strength: the first level tells letters apart, the second accents too, and the third also
// case, width and the two kinds of kana. .NET can ignore each of those alone. So where the strength treats width or
// kana otherwise than the options ask, rules are added to the locale's own. Sort keys depend on the rules' order.
#include "runtime/linux/icu/collation.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/unorm2.h>

enum {
    LONGEST_ADDED_RULES = 2048,
    FIRST_HIRAGANA = 0x3041,
    LAST_HIRAGANA = 0x3096,
    FIRST_ITERATION_MARK = 0x309d,
    LAST_ITERATION_MARK = 0x309e,
    TO_KATAKANA = 0x60,
    FULL_WIDTH_CAPITAL_A = 0xff21,
    FULL_WIDTH_SMALL_A = 0xff41,
};

typedef struct Rules {
    UChar *text;
    int32_t length;
    const UNormalizer2 *normalizer;
} Rules;

static bool is_ascii_symbol(UChar character) {
    return character < 0x80 && strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", character);
}

// `other` becomes the same as `base`, or else a letter of its own just after it.
static void add_rule(Rules *rules, UChar base, bool is_same, UChar other) {
    rules->text[rules->length++] = '&';
    if (is_ascii_symbol(base)) rules->text[rules->length++] = '\\';
    rules->text[rules->length++] = base;
    rules->text[rules->length++] = is_same ? '=' : '<';
    rules->text[rules->length++] = other;
}

// The first character of what Unicode decomposes this one into, or zero.
static UChar decomposed(const Rules *rules, UChar character) {
    UChar parts[4];
    UErrorCode status = U_ZERO_ERROR;
    int32_t count = ICU(unorm2_getRawDecomposition)(rules->normalizer, character, parts, COUNT_OF(parts), &status);
    return count > 0 && U_SUCCESS(status) ? parts[0] : 0;
}

// A voiced kana is a plain one with an accent. To part it from its katakana too would undo that.
static void add_kana_rules(Rules *rules, bool is_ignored) {
    for (int kana = FIRST_HIRAGANA; kana <= LAST_ITERATION_MARK; kana++) {
        if (kana > LAST_HIRAGANA && kana < FIRST_ITERATION_MARK) continue;
        if (is_ignored || !decomposed(rules, (UChar)kana))
            add_rule(rules, (UChar)kana, is_ignored, (UChar)(kana + TO_KATAKANA));
    }
}

static void add_width_rules(Rules *rules, int32_t options) {
    // The block of half-width and full-width forms, but for the backslash, the sound marks, and the shapes at its end.
    static const struct {
        UChar first, last;
        bool are_symbols;
    } forms[] = {{0xff01, 0xff3b, false}, {0xff3d, 0xff5e, false}, {0xffe0, 0xffe6, true}, {0xff61, 0xff65, true},
                 {0xff66, 0xff6f, false}, {0xff71, 0xff9d, false}, {0xffa0, 0xffdc, false}};
    bool is_ignored = options & IGNORE_WIDTH;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (UChar form = forms[i].first; form <= forms[i].last; form++) {
            UChar usual = decomposed(rules, form);
            bool is_skipped_anyway = (options & IGNORE_SYMBOLS) && (forms[i].are_symbols || is_ascii_symbol(usual));
            if (usual && (is_ignored || !is_skipped_anyway)) add_rule(rules, usual, is_ignored, form);
        }
    }
    // Each full-width letter has just become a letter of its own, apart from its other case.
    for (int letter = 0; !is_ignored && (options & IGNORE_CASE) && letter <= 'z' - 'a'; letter++)
        add_rule(rules, (UChar)(FULL_WIDTH_SMALL_A + letter), true, (UChar)(FULL_WIDTH_CAPITAL_A + letter));
}

static UCollator *open_with_rules(const UCollator *plain, int32_t options, UCollationStrength strength,
                                  UErrorCode *status) {
    Rules rules = {.normalizer = ICU(unorm2_getNFKCInstance)(status)};
    const UChar *own = ICU(ucol_getRules)(plain, &rules.length);
    rules.text = malloc(((size_t)rules.length + LONGEST_ADDED_RULES) * sizeof(UChar));
    if (!rules.text) *status = U_MEMORY_ALLOCATION_ERROR;
    UCollator *collator = NULL;
    if (rules.text && U_SUCCESS(*status)) {
        memcpy(rules.text, own, (size_t)rules.length * sizeof(UChar));
        bool is_weak = strength < UCOL_TERTIARY;
        if (is_weak != !!(options & IGNORE_KANA_TYPE)) add_kana_rules(&rules, !is_weak);
        if (is_weak != !!(options & IGNORE_WIDTH)) add_width_rules(&rules, options);
        add_rule(&rules, 'a', true, 'a'); // Some releases of ICU drop the last rule.
        collator = ICU(ucol_openRules)(rules.text, rules.length, UCOL_DEFAULT, strength, NULL, status);
    }
    free(rules.text);
    return collator;
}

static UCollator *apply_options(UCollator *collator, int32_t options, UErrorCode *status) {
    UCollationStrength strength = ICU(ucol_getStrength)(collator);
    if (options & IGNORE_CASE) strength = UCOL_SECONDARY;
    if (options & IGNORE_ACCENTS) strength = UCOL_PRIMARY;
    int32_t ignored_by_strength = strength < UCOL_TERTIARY ? IGNORE_KANA_TYPE | IGNORE_WIDTH : 0;
    if ((options & (IGNORE_KANA_TYPE | IGNORE_WIDTH)) != ignored_by_strength) {
        UCollator *plain = collator;
        collator = open_with_rules(plain, options, strength, status);
        ICU(ucol_close)(plain);
    }
    ICU(ucol_setAttribute)(collator, UCOL_STRENGTH, strength, status);
    if (ignored_by_strength && !(options & IGNORE_CASE))
        ICU(ucol_setAttribute)(collator, UCOL_CASE_LEVEL, UCOL_ON, status);
    if (options & NUMERIC_ORDER) ICU(ucol_setAttribute)(collator, UCOL_NUMERIC_COLLATION, UCOL_ON, status);
    if (options & IGNORE_SYMBOLS) {
        ICU(ucol_setAttribute)(collator, UCOL_ALTERNATE_HANDLING, UCOL_SHIFTED, status);
        ICU(ucol_setMaxVariable)(collator, UCOL_REORDER_CODE_CURRENCY, status);
    }
    return collator;
}

// Of two threads that open the same collator at once, both use the first one's.
static __attribute__((noinline)) const UCollator *open_collator(Collation *collation, int32_t options) {
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = ICU(ucol_open)(collation->locale, &status), *first = NULL;
    if (options && U_SUCCESS(status)) collator = apply_options(collator, options, &status);
    if (U_SUCCESS(status) && __atomic_compare_exchange_n(&collation->collators[options], &first, collator, false,
                                                         __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return collator;
    ICU(ucol_close)(collator);
    return first;
}

const UCollator *collator_for(Collation *collation, int32_t options) {
    options &= OPTION_SETS - 1;
    const UCollator *collator = __atomic_load_n(&collation->collators[options], __ATOMIC_ACQUIRE);
    return collator ? collator : open_collator(collation, options);
}

// The invariant culture's handle needs no ICU yet: the class library searches plain ASCII by itself. So the stubs
// ask for it in this way, which works in a static file that has no ICU.
ResultCode pencil_new_sort_handle(const char *locale, Collation **handle) {
    size_t size = strlen(locale) + 1;
    Collation *collation = *handle = calloc(1, sizeof(Collation) + size);
    if (!collation) return RESULT_NO_MEMORY;
    collation->searchers_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memcpy(collation->locale, locale, size);
    return RESULT_SUCCESS;
}

ResultCode GlobalizationNative_GetSortHandle(const char *locale, Collation **handle) {
    ResultCode result = pencil_new_sort_handle(locale, handle);
    if (result != RESULT_SUCCESS || collator_for(*handle, 0)) return result;
    free(*handle);
    *handle = NULL;
    return RESULT_UNKNOWN_ERROR;
}

// The class library closes only a new handle that it has failed to keep.
void GlobalizationNative_CloseSortHandle(Collation *collation) {
    if (collation->collators[0]) ICU(ucol_close)(collation->collators[0]);
    free(collation);
}

// Gives the collator's four bytes of version, or -1.
int32_t GlobalizationNative_GetSortVersion(Collation *collation) {
    const UCollator *collator = collator_for(collation, 0);
    int32_t version = -1;
    if (collator) ICU(ucol_getVersion)(collator, (uint8_t *)&version);
    return version;
}

int32_t GlobalizationNative_CompareString(Collation *collation, const UChar *a, int32_t a_length, const UChar *b,
                                          int32_t b_length, int32_t options) {
    const UCollator *collator = collator_for(collation, options);
    return collator ? ICU(ucol_strcoll)(collator, a ? a : u"", a_length, b ? b : u"", b_length) : 0;
}

// Gives the size of the key even if there is no room for it, or zero for failure.
int32_t GlobalizationNative_GetSortKey(Collation *collation, const UChar *text, int32_t length, uint8_t *key,
                                       int32_t capacity, int32_t options) {
    const UCollator *collator = collator_for(collation, options);
    return collator ? ICU(ucol_getSortKey)(collator, text, length, key, capacity) : 0;
}
