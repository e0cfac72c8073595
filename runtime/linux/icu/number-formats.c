#include "runtime/linux/icu/number-formats.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATTERN = 256, CURRENCY_SIGN = 0xa4, NO_BREAK_SPACE = 0xa0, AFTER_DIGIT = 0xffff };

typedef struct Format {
    Locale locale;
    UNumberFormatStyle style;
    UNumberFormat *icu;
} Format;

// A culture asks about thirty questions of three formats, and opening a format costs far more than a question.
// So the last format of each style is kept. A thread takes it out of here while it uses it.
static Format *spare_formats[UNUM_PERCENT + 1];

static void close_format(Format *format) {
    if (format && format->icu) ICU(unum_close)(format->icu);
    free(format);
}

static Format *take_format(const Locale *locale, UNumberFormatStyle style) {
    Format *format = __atomic_exchange_n(&spare_formats[style], NULL, __ATOMIC_ACQ_REL);
    if (format && !strcmp(format->locale.id, locale->id)) return format;
    close_format(format);
    if (!(format = malloc(sizeof *format))) return NULL;
    UErrorCode status = U_ZERO_ERROR;
    *format = (Format){*locale, style, ICU(unum_open)(style, NULL, 0, locale->id, NULL, &status)};
    if (U_SUCCESS(status)) return format;
    close_format(format);
    return NULL;
}

static void give_back(Format *format) {
    close_format(__atomic_exchange_n(&spare_formats[format->style], format, __ATOMIC_ACQ_REL));
}

bool write_number_symbol(const Locale *locale, UNumberFormatSymbol symbol, UChar *text, int32_t capacity) {
    Format *format = take_format(locale, UNUM_DECIMAL);
    if (!format) return false;
    UErrorCode status = U_ZERO_ERROR;
    ICU(unum_getSymbol)(format->icu, symbol, text, capacity, &status);
    give_back(format);
    return is_written(status);
}

bool write_digits(const Locale *locale, UChar *text, int32_t capacity) {
    int32_t length = 0;
    for (int digit = 0; digit < 10; digit++) {
        UNumberFormatSymbol symbol = digit ? UNUM_ONE_DIGIT_SYMBOL + digit - 1 : UNUM_ZERO_DIGIT_SYMBOL;
        if (!write_number_symbol(locale, symbol, text + length, capacity - length - 1)) return false;
        while (text[length]) length++;
        text[length++] = AFTER_DIGIT;
    }
    text[length] = 0;
    return true;
}

int32_t find_number_attribute(const Locale *locale, UNumberFormatStyle style, UNumberFormatAttribute attribute) {
    Format *format = take_format(locale, style);
    if (!format) return -1;
    int32_t value = ICU(unum_getAttribute)(format->icu, attribute);
    give_back(format);
    return value;
}

// What a character of ICU's pattern is in a form, or zero if it is nothing there.
static char mark_for(UChar character) {
    if (character == '#' || character == '0') return 'n';
    if (character == CURRENCY_SIGN) return 'C';
    if (character == NO_BREAK_SPACE) return ' ';
    return character < 0x80 && strchr(" -()%", character) ? (char)character : '\0';
}

// ICU's pattern is POSITIVE or POSITIVE;NEGATIVE. A negative number that it gives no sign has a minus in front.
static void reduce_to_form(const UChar *pattern, bool is_negative, char *form) {
    size_t length = 0;
    form[0] = '\0';
    for (; *pattern && (is_negative || *pattern != ';'); pattern++) {
        char mark = mark_for(*pattern);
        if (*pattern == ';') length = 0;
        if (mark && !(strchr("nC ", mark) && strchr(form, mark))) form[length++] = mark;
        form[length] = '\0';
    }
    if (!is_negative || strpbrk(form, "-()")) return;
    memmove(form + 1, form, length + 1);
    form[0] = '-';
}

int32_t find_number_form(const Locale *locale, NumberForm form) {
    // The choices are in the order of their numbers, as NumberFormatInfo documents them.
    static const struct {
        UNumberFormatStyle style;
        bool is_negative;
        int32_t usual;
        const char *choices;
    } forms[] = {
        [NEGATIVE_NUMBER_FORM] = {UNUM_DECIMAL, true, 1, "(n)|-n|- n|n-|n -|"},
        [POSITIVE_CURRENCY_FORM] = {UNUM_CURRENCY, false, 0, "Cn|nC|C n|n C|"},
        [NEGATIVE_CURRENCY_FORM] =
            {UNUM_CURRENCY, true, 0,
             "(Cn)|-Cn|C-n|Cn-|(nC)|-nC|n-C|nC-|-n C|-C n|n C-|C n-|C -n|n- C|(C n)|(n C)|C- n|"},
        [POSITIVE_PERCENT_FORM] = {UNUM_PERCENT, false, 0, "n %|n%|%n|% n|"},
        [NEGATIVE_PERCENT_FORM] = {UNUM_PERCENT, true, 0, "-n %|-n%|-%n|%-n|%n-|n-%|n%-|-% n|n %-|% n-|% -n|n- %|"},
    };
    Format *format = take_format(locale, forms[form].style);
    if (!format) return forms[form].usual;
    UChar pattern[LONGEST_PATTERN];
    UErrorCode status = U_ZERO_ERROR;
    ICU(unum_toPattern)(format->icu, false, pattern, LONGEST_PATTERN, &status);
    give_back(format);
    if (!is_written(status)) return forms[form].usual;

    char found[LONGEST_PATTERN + 1];
    reduce_to_form(pattern, forms[form].is_negative, found);
    size_t length = strlen(found);
    int32_t number = 0;
    for (const char *choice = forms[form].choices; *choice; choice = strchr(choice, '|') + 1, number++)
        if (!strncmp(choice, found, length) && choice[length] == '|') return number;
    return forms[form].usual;
}
