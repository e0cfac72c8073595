// How a locale writes numbers.
#pragma once

#include "runtime/linux/icu/icu.h"

#include <unicode/unum.h>

// A form is a pattern of the class library's, in which `n` is the number and `C` the currency's symbol.
typedef enum NumberForm {
    NEGATIVE_NUMBER_FORM,
    POSITIVE_CURRENCY_FORM,
    NEGATIVE_CURRENCY_FORM,
    POSITIVE_PERCENT_FORM,
    NEGATIVE_PERCENT_FORM,
} NumberForm;

bool write_number_symbol(const Locale *locale, UNumberFormatSymbol symbol, UChar *text, int32_t capacity);
// The digits from zero to nine, each followed by U+FFFF.
bool write_digits(const Locale *locale, UChar *text, int32_t capacity);
// Negative after a failure.
int32_t find_number_attribute(const Locale *locale, UNumberFormatStyle style, UNumberFormatAttribute attribute);
// The value of the property of NumberFormatInfo, such as CurrencyNegativePattern.
int32_t find_number_form(const Locale *locale, NumberForm form);
