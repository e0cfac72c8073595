// The facts that CultureData asks for, one at a time and by the numbers that Windows has for them.
#include "runtime/linux/icu/number-formats.h"

#include <string.h>
#include <unicode/ucal.h>
#include <unicode/ucurr.h>
#include <unicode/udat.h>
#include <unicode/ulocdata.h>

// CultureData.LocaleStringData
typedef enum TextFact {
    NAME_FOR_USER = 0x2,
    NATIVE_LANGUAGE = 0x4,
    NATIVE_COUNTRY = 0x8,
    DECIMAL_SEPARATOR = 0xe,
    GROUP_SEPARATOR = 0xf,
    DIGITS = 0x13,
    CURRENCY_SYMBOL = 0x14,
    CURRENCY_CODE = 0x15,
    CURRENCY_DECIMAL_SEPARATOR = 0x16,
    CURRENCY_GROUP_SEPARATOR = 0x17,
    BEFORE_NOON = 0x28,
    AFTER_NOON = 0x29,
    PLUS_SIGN = 0x50,
    MINUS_SIGN = 0x51,
    LANGUAGE_CODE = 0x59,
    COUNTRY_CODE = 0x5a,
    LONG_LANGUAGE_CODE = 0x67,
    LONG_COUNTRY_CODE = 0x68,
    NAN_SYMBOL = 0x69,
    INFINITY_SYMBOL = 0x6a,
    PARENT_NAME = 0x6d,
    LANGUAGE_FOR_USER = 0x6f,
    ENGLISH_NAME = 0x72,
    NATIVE_NAME = 0x73,
    PERCENT_SIGN = 0x76,
    PER_MILLE_SIGN = 0x77,
    ENGLISH_LANGUAGE = 0x1001,
    ENGLISH_COUNTRY = 0x1002,
    ENGLISH_CURRENCY = 0x1007,
    NATIVE_CURRENCY = 0x1008,
} TextFact;

// CultureData.LocaleNumberData and LocaleGroupingData
typedef enum NumberFact {
    WINDOWS_NUMBER = 0x1,
    USES_US_MEASURES = 0xd,
    NUMBER_GROUPS = 0x10,
    NUMBER_DECIMALS = 0x11,
    CURRENCY_GROUPS = 0x18,
    CURRENCY_DECIMALS = 0x19,
    POSITIVE_CURRENCY = 0x1b,
    NEGATIVE_CURRENCY = 0x1c,
    READS_RIGHT_TO_LEFT = 0x70,
    NEGATIVE_PERCENT = 0x74,
    POSITIVE_PERCENT = 0x75,
    FIRST_DAY_OF_WEEK = 0x100c,
    FIRST_WEEK_OF_YEAR = 0x100d,
    NEGATIVE_NUMBER = 0x1010,
} NumberFact;

// System.Globalization.CalendarWeekRule
enum { FIRST_DAY_RULE, FIRST_FULL_WEEK_RULE, FIRST_FOUR_DAYS_RULE };

typedef struct Answer {
    UChar *text;
    int32_t capacity;
} Answer;

typedef int32_t Describe(const char *id, const char *language, UChar *text, int32_t capacity, UErrorCode *status);
typedef int32_t ExtractPart(const char *id, char *part, int32_t capacity, UErrorCode *status);

// A language that has no word for the locale borrows the English one.
static bool describe(Describe *function, const Locale *locale, const char *language, Answer answer) {
    UErrorCode status = U_ZERO_ERROR;
    function(locale->id, language, answer.text, answer.capacity, &status);
    if (status == U_USING_DEFAULT_WARNING) function(locale->id, ULOC_ENGLISH, answer.text, answer.capacity, &status);
    return is_written(status);
}

static bool write_part(ExtractPart *function, const Locale *locale, Answer answer) {
    Locale part;
    UErrorCode status = U_ZERO_ERROR;
    function(locale->id, part.id, sizeof part.id, &status);
    return is_written(status) && write_culture_name(part.id, answer.text, answer.capacity);
}

static bool write_code(const char *code, Answer answer) {
    return *code && widen_ascii(code, answer.text, answer.capacity);
}

static bool write_currency_name(const Locale *locale, const char *language, Answer answer) {
    UChar code[4];
    UBool is_choice;
    int32_t length = 0;
    UErrorCode status = U_ZERO_ERROR;
    ICU(ucurr_forLocale)(locale->id, code, COUNT_OF(code), &status);
    const UChar *name = ICU(ucurr_getName)(code, language, UCURR_LONG_NAME, &is_choice, &length, &status);
    if (U_FAILURE(status) || length >= answer.capacity) return false;
    memcpy(answer.text, name, (size_t)length * sizeof *name);
    answer.text[length] = 0;
    return true;
}

static bool write_half_of_day(const Locale *locale, int32_t half, Answer answer) {
    UErrorCode status = U_ZERO_ERROR;
    UDateFormat *format = ICU(udat_open)(UDAT_DEFAULT, UDAT_DEFAULT, locale->id, u"GMT", -1, NULL, 0, &status);
    if (U_FAILURE(status)) return false;
    ICU(udat_getSymbols)(format, UDAT_AM_PMS, half, answer.text, answer.capacity, &status);
    ICU(udat_close)(format);
    return is_written(status);
}

static bool write_symbol(const Locale *locale, TextFact fact, Answer answer) {
    static const uint8_t symbols[][2] = {
        {DECIMAL_SEPARATOR, UNUM_DECIMAL_SEPARATOR_SYMBOL},
        {GROUP_SEPARATOR, UNUM_GROUPING_SEPARATOR_SYMBOL},
        {CURRENCY_SYMBOL, UNUM_CURRENCY_SYMBOL},
        {CURRENCY_CODE, UNUM_INTL_CURRENCY_SYMBOL},
        {CURRENCY_DECIMAL_SEPARATOR, UNUM_MONETARY_SEPARATOR_SYMBOL},
        {CURRENCY_GROUP_SEPARATOR, UNUM_MONETARY_GROUPING_SEPARATOR_SYMBOL},
        {PLUS_SIGN, UNUM_PLUS_SIGN_SYMBOL},
        {MINUS_SIGN, UNUM_MINUS_SIGN_SYMBOL},
        {NAN_SYMBOL, UNUM_NAN_SYMBOL},
        {INFINITY_SYMBOL, UNUM_INFINITY_SYMBOL},
        {PERCENT_SIGN, UNUM_PERCENT_SYMBOL},
        {PER_MILLE_SIGN, UNUM_PERMILL_SYMBOL},
    };
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (symbols[i][0] == fact) return write_number_symbol(locale, symbols[i][1], answer.text, answer.capacity);
    return false;
}

// `user_culture` is null unless the fact is in the user's language.
int32_t GlobalizationNative_GetLocaleInfoString(const UChar *culture, TextFact fact, UChar *text, int32_t capacity,
                                                const UChar *user_culture) {
    Locale locale, user = {""};
    if (!find_locale(culture, &locale) || (user_culture && !find_locale(user_culture, &user))) return false;
    Answer answer = {text, capacity};
    switch (fact) {
    case NAME_FOR_USER: return describe(ICU(uloc_getDisplayName), &locale, user.id, answer);
    case ENGLISH_NAME: return describe(ICU(uloc_getDisplayName), &locale, ULOC_ENGLISH, answer);
    case NATIVE_NAME: return describe(ICU(uloc_getDisplayName), &locale, locale.id, answer);
    case LANGUAGE_FOR_USER: return describe(ICU(uloc_getDisplayLanguage), &locale, user.id, answer);
    case ENGLISH_LANGUAGE: return describe(ICU(uloc_getDisplayLanguage), &locale, ULOC_ENGLISH, answer);
    case NATIVE_LANGUAGE: return describe(ICU(uloc_getDisplayLanguage), &locale, locale.id, answer);
    case ENGLISH_COUNTRY: return describe(ICU(uloc_getDisplayCountry), &locale, ULOC_ENGLISH, answer);
    case NATIVE_COUNTRY: return describe(ICU(uloc_getDisplayCountry), &locale, locale.id, answer);
    case ENGLISH_CURRENCY: return write_currency_name(&locale, ULOC_US, answer);
    case NATIVE_CURRENCY: return write_currency_name(&locale, locale.id, answer);
    case LANGUAGE_CODE: return write_part(ICU(uloc_getLanguage), &locale, answer);
    case COUNTRY_CODE: return write_part(ICU(uloc_getCountry), &locale, answer);
    case PARENT_NAME: return write_part(ICU(uloc_getParent), &locale, answer);
    case LONG_LANGUAGE_CODE: return write_code(ICU(uloc_getISO3Language)(locale.id), answer);
    case LONG_COUNTRY_CODE: return write_code(ICU(uloc_getISO3Country)(locale.id), answer);
    case BEFORE_NOON: return write_half_of_day(&locale, 0, answer);
    case AFTER_NOON: return write_half_of_day(&locale, 1, answer);
    case DIGITS: return write_digits(&locale, text, capacity);
    default: return write_symbol(&locale, fact, answer);
    }
}

// Negative after a failure.
static int32_t calendar_attribute(const Locale *locale, UCalendarAttribute attribute) {
    UErrorCode status = U_ZERO_ERROR;
    UCalendar *calendar = ICU(ucal_open)(u"GMT", -1, locale->id, UCAL_TRADITIONAL, &status);
    if (U_FAILURE(status)) return -1;
    int32_t value = ICU(ucal_getAttribute)(calendar, attribute);
    ICU(ucal_close)(calendar);
    return value;
}

static int32_t week_rule(const Locale *locale) {
    int32_t least_days = calendar_attribute(locale, UCAL_MINIMAL_DAYS_IN_FIRST_WEEK);
    if (least_days >= 4) return least_days == 7 ? FIRST_FULL_WEEK_RULE : FIRST_FOUR_DAYS_RULE;
    return least_days == 1 ? FIRST_DAY_RULE : -1;
}

// Negative after a failure, or if it sets the status to one.
static int32_t number_fact(const Locale *locale, NumberFact fact, UErrorCode *status) {
    switch (fact) {
    case WINDOWS_NUMBER: return (int32_t)ICU(uloc_getLCID)(locale->id);
    case USES_US_MEASURES: return ICU(ulocdata_getMeasurementSystem)(locale->id, status) == UMS_US;
    case READS_RIGHT_TO_LEFT: return ICU(uloc_getCharacterOrientation)(locale->id, status) == ULOC_LAYOUT_RTL;
    case NUMBER_DECIMALS: return find_number_attribute(locale, UNUM_DECIMAL, UNUM_MAX_FRACTION_DIGITS);
    case CURRENCY_DECIMALS: return find_number_attribute(locale, UNUM_CURRENCY, UNUM_MAX_FRACTION_DIGITS);
    case NEGATIVE_NUMBER: return find_number_form(locale, NEGATIVE_NUMBER_FORM);
    case POSITIVE_CURRENCY: return find_number_form(locale, POSITIVE_CURRENCY_FORM);
    case NEGATIVE_CURRENCY: return find_number_form(locale, NEGATIVE_CURRENCY_FORM);
    case POSITIVE_PERCENT: return find_number_form(locale, POSITIVE_PERCENT_FORM);
    case NEGATIVE_PERCENT: return find_number_form(locale, NEGATIVE_PERCENT_FORM);
    case FIRST_DAY_OF_WEEK: return calendar_attribute(locale, UCAL_FIRST_DAY_OF_WEEK) - UCAL_SUNDAY;
    case FIRST_WEEK_OF_YEAR: return week_rule(locale);
    default: return -1;
    }
}

// The class library uses the value even after a failure, so a failure leaves it alone.
int32_t GlobalizationNative_GetLocaleInfoInt(const UChar *culture, NumberFact fact, int32_t *value) {
    Locale locale;
    UErrorCode status = U_ZERO_ERROR;
    int32_t found = find_locale(culture, &locale) ? number_fact(&locale, fact, &status) : -1;
    if (found < 0 || U_FAILURE(status)) return false;
    *value = found;
    return true;
}

// The sizes of the group of digits that is nearest to the decimal point, and of the others if they differ.
int32_t GlobalizationNative_GetLocaleInfoGroupingSizes(const UChar *culture, NumberFact fact, int32_t *nearest,
                                                       int32_t *others) {
    Locale locale;
    if (!find_locale(culture, &locale)) return false;
    UNumberFormatStyle style = fact == CURRENCY_GROUPS ? UNUM_CURRENCY : UNUM_DECIMAL;
    int32_t size = find_number_attribute(&locale, style, UNUM_GROUPING_SIZE);
    if (size < 0) return false;
    *nearest = size;
    *others = find_number_attribute(&locale, style, UNUM_SECONDARY_GROUPING_SIZE);
    return true;
}

int32_t GlobalizationNative_GetLocaleTimeFormat(const UChar *culture, int32_t is_short, UChar *pattern,
                                                int32_t capacity) {
    Locale locale;
    if (!find_locale(culture, &locale)) return false;
    UErrorCode status = U_ZERO_ERROR;
    UDateFormatStyle style = is_short ? UDAT_SHORT : UDAT_MEDIUM;
    UDateFormat *format = ICU(udat_open)(style, UDAT_NONE, locale.id, u"GMT", -1, NULL, 0, &status);
    if (U_FAILURE(status)) return false;
    ICU(udat_toPattern)(format, false, pattern, capacity, &status);
    ICU(udat_close)(format);
    return is_written(status);
}
