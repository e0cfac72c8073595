// Debian's libxml2 asks ICU for an encoding only when iconv lacks it, and ICU is three times the size of pencil. So the
// pencil that is shipped links this in its place: an ICU that has no converter.
#include <stdlib.h>
#include <unicode/ucnv.h>

UConverter *ucnv_open(const char *converterName, UErrorCode *err) {
    (void)converterName;
    *err = U_FILE_ACCESS_ERROR;
    return NULL;
}

// libxml2 closes what it has failed to open, too.
void ucnv_close(UConverter *converter) { (void)converter; }

// Each of these works on a converter, so none is ever called.
#define TEXT_OF(name) #name
#define UNREACHABLE(name)                                 \
    void unreachable_##name(void) __asm__(TEXT_OF(name)); \
    void unreachable_##name(void) { abort(); }

UNREACHABLE(ucnv_convertEx)
UNREACHABLE(ucnv_setFromUCallBack)
UNREACHABLE(ucnv_setToUCallBack)
UNREACHABLE(UCNV_FROM_U_CALLBACK_STOP)
UNREACHABLE(UCNV_TO_U_CALLBACK_STOP)
