// This folder is the class library's libSystem.Globalization.Native, over the system's ICU. The class library fixes
// what each entry point must ask ICU for, since a program's output depends on every such choice.
// Unless a comment says otherwise, an entry point gives 1 for success and 0 for failure, and a text that it takes
// without a length, or writes with a capacity, ends with a NUL.
#pragma once

// The headers give only types and constants, which never change. The version in each symbol is added at run time.
#define U_DISABLE_RENAMING 1

#include <stdbool.h>
#include <stdint.h>
#include <unicode/uloc.h>

// ICU(ucol_open)(...) calls that function. The first such call loads ICU, or ends the program if there is none.
// If ICU's archives are linked, pencil binds the weak symbol, so that nothing is loaded.
#define ICU(function)                                                                    \
    ((__typeof__(&(function)))({                                                         \
        extern char linked_##function[] __asm__("icu." #function) __attribute__((weak)); \
        static void *bound = linked_##function;                                          \
        void *address = __atomic_load_n(&bound, __ATOMIC_ACQUIRE);                       \
        address ? address : bind_icu_function(&bound, #function);                        \
    }))

void *bind_icu_function(void **bound, const char *name);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Interop.Globalization.ResultCode
typedef enum ResultCode { RESULT_SUCCESS, RESULT_UNKNOWN_ERROR, RESULT_NO_ROOM, RESULT_NO_MEMORY } ResultCode;

static inline ResultCode result_code(UErrorCode status) {
    if (status == U_BUFFER_OVERFLOW_ERROR || status == U_STRING_NOT_TERMINATED_WARNING) return RESULT_NO_ROOM;
    if (status == U_MEMORY_ALLOCATION_ERROR) return RESULT_NO_MEMORY;
    return U_SUCCESS(status) ? RESULT_SUCCESS : RESULT_UNKNOWN_ERROR;
}

// Whether a text was written whole, with its NUL.
static inline bool is_written(UErrorCode status) { return result_code(status) == RESULT_SUCCESS; }

// A locale's name as ICU spells it, such as de_DE@collation=phonebook.
typedef struct Locale {
    char id[ULOC_FULLNAME_CAPACITY];
} Locale;

// Returns false if the culture's name cannot be that of a locale.
bool find_locale(const UChar *culture, Locale *locale);
// Returns false if there is no room.
bool widen_ascii(const char *ascii, UChar *text, int32_t capacity);
// Likewise, with the hyphens of a culture's name in place of ICU's underscores.
bool write_culture_name(const char *id, UChar *name, int32_t capacity);
