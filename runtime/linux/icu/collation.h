// The order of a culture's texts, under each set of CompareOptions. Any number of threads may use one at once.
#pragma once

#include "runtime/linux/icu/icu.h"

#include <pthread.h>
#include <unicode/ucol.h>

// System.Globalization.CompareOptions. StringSort is what ICU always does, and the ordinal ones never come here.
enum {
    IGNORE_CASE = 1,
    IGNORE_ACCENTS = 2,
    IGNORE_SYMBOLS = 4,
    IGNORE_KANA_TYPE = 8,
    IGNORE_WIDTH = 16,
    NUMERIC_ORDER = 32,
    OPTION_SETS = 64,
};

// The class library's sort handle. It is never freed once it has been used.
typedef struct Collation {
    UCollator *collators[OPTION_SETS]; // Each is opened at its first use.
    pthread_mutex_t searchers_lock;
    struct Searcher *idle_searchers[OPTION_SETS];
    char locale[];
} Collation;

// Null if ICU cannot make it.
const UCollator *collator_for(Collation *collation, int32_t options);
// Negative, zero or positive. An empty text may be null.
int32_t GlobalizationNative_CompareString(Collation *collation, const UChar *a, int32_t a_length, const UChar *b,
                                          int32_t b_length, int32_t options);
