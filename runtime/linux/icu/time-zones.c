// The names of time zones: for people, and on Windows. The zones' rules come from the system's files, not from ICU.
#include "runtime/linux/icu/icu.h"

#include <unicode/ucal.h>
#include <unicode/udat.h>
#include <unicode/ustring.h>

enum { LONGEST_NAME = 256 };

// Interop.Globalization.TimeZoneDisplayNameType
typedef enum NameKind { GENERIC_NAME, STANDARD_NAME, DAYLIGHT_NAME, LOCATION_NAME, CITY_NAME, NAME_KINDS } NameKind;

// Gives the length, or zero. `region` may be null.
int32_t GlobalizationNative_WindowsIdToIanaId(const UChar *windows_id, const char *region, UChar *id,
                                              int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = ICU(ucal_getTimeZoneIDForWindowsID)(windows_id, -1, region, id, capacity, &status);
    return U_SUCCESS(status) ? length : 0;
}

// Gives the length, or zero.
int32_t GlobalizationNative_IanaIdToWindowsId(const UChar *id, UChar *windows_id, int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = ICU(ucal_getWindowsTimeZoneID)(id, -1, windows_id, capacity, &status);
    return U_SUCCESS(status) ? length : 0;
}

// The name is the one that the zone has today.
static UErrorCode write_name(const Locale *locale, const UChar *zone, NameKind kind, UChar *name, int32_t capacity) {
    static const UChar *const patterns[NAME_KINDS] = {
        [GENERIC_NAME] = u"vvvv", [LOCATION_NAME] = u"VVVV", [CITY_NAME] = u"VVV"};
    UErrorCode status = U_ZERO_ERROR;
    if (patterns[kind]) {
        UDateFormat *format =
            ICU(udat_open)(UDAT_PATTERN, UDAT_PATTERN, locale->id, zone, -1, patterns[kind], -1, &status);
        ICU(udat_format)(format, ICU(ucal_getNow)(), name, capacity, NULL, &status);
        ICU(udat_close)(format);
    } else {
        UCalendar *calendar = ICU(ucal_open)(zone, -1, locale->id, UCAL_DEFAULT, &status);
        UCalendarDisplayNameType type = kind == STANDARD_NAME ? UCAL_STANDARD : UCAL_DST;
        ICU(ucal_getTimeZoneDisplayName)(calendar, type, locale->id, name, capacity, &status);
        ICU(ucal_close)(calendar);
    }
    return status;
}

static bool is_named(const Locale *locale, const UChar *zone, NameKind kind, const UChar *name) {
    UChar found[LONGEST_NAME];
    return is_written(write_name(locale, zone, kind, found, LONGEST_NAME)) && ICU(u_strcmp)(found, name) == 0;
}

static UEnumeration *open_zones_with_offset_of(const UChar *zone, UErrorCode *status) {
    UCalendar *calendar = ICU(ucal_open)(zone, -1, "", UCAL_DEFAULT, status);
    int32_t offset = ICU(ucal_get)(calendar, UCAL_ZONE_OFFSET, status);
    ICU(ucal_close)(calendar);
    return ICU(ucal_openTimeZoneIDEnumeration)(UCAL_ZONE_TYPE_CANONICAL_LOCATION, NULL, &offset, status);
}

// ICU gives a zone without summer time its standard name as its generic one: Phoenix has "Mountain Standard Time",
// where Denver has "Mountain Time". .NET gives both the shorter name, unless that is merely the other zone's place.
static void share_generic_name(const Locale *locale, const UChar *zone, UChar *name) {
    if (!is_named(locale, zone, STANDARD_NAME, name)) return;
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *zones = open_zones_with_offset_of(zone, &status);
    for (const char *id; (id = ICU(uenum_next)(zones, NULL, &status));) {
        UChar other[LONGEST_NAME], generic[LONGEST_NAME];
        if (widen_ascii(id, other, LONGEST_NAME) && is_named(locale, other, STANDARD_NAME, name) &&
            is_written(write_name(locale, other, GENERIC_NAME, generic, LONGEST_NAME)) &&
            ICU(u_strlen)(generic) < ICU(u_strlen)(name) && !is_named(locale, other, LOCATION_NAME, generic)) {
            ICU(u_strcpy)(name, generic);
            break;
        }
    }
    ICU(uenum_close)(zones);
}

ResultCode GlobalizationNative_GetTimeZoneDisplayName(const UChar *culture, const UChar *zone, NameKind kind,
                                                      UChar *name, int32_t capacity) {
    Locale locale;
    if (kind >= NAME_KINDS || !find_locale(culture, &locale)) return RESULT_UNKNOWN_ERROR;
    UErrorCode status = write_name(&locale, zone, kind, name, capacity);
    if (kind == GENERIC_NAME && is_written(status)) share_generic_name(&locale, zone, name);
    return result_code(status);
}
