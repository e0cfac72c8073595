// The calendars of a locale, with their names of days, months and eras, and their patterns for dates.
// A calendar or a format is opened for GMT, which spares ICU its search for the machine's time zone.
#include "runtime/linux/icu/icu.h"

#include <string.h>
#include <unicode/ucal.h>
#include <unicode/udat.h>
#include <unicode/udatpg.h>
#include <unicode/uldnames.h>
#include <unicode/ures.h>

enum { LONGEST_TEXT = 512, MILLISECONDS_IN_DAY = 86400000 };

// System.Globalization.CalendarDataType
typedef enum CalendarFact {
    CALENDAR_NAME = 1,
    MONTH_AND_DAY_PATTERN,
    SHORT_DATE_PATTERNS,
    LONG_DATE_PATTERNS,
    YEAR_AND_MONTH_PATTERNS,
    DAYS,
    SHORT_DAYS,
    MONTHS,
    SHORT_MONTHS,
    SHORTEST_DAYS,
    GENITIVE_MONTHS,
    SHORT_GENITIVE_MONTHS,
    ERAS,
    SHORT_ERAS,
} CalendarFact;

// By System.Globalization.CalendarId. Any other calendar has the Gregorian one's names.
static const char *const calendar_names[] = {
    [1] = "gregorian", [3] = "japanese", [4] = "roc",
    [5] = "dangi",     [6] = "islamic",  [7] = "buddhist",
    [8] = "hebrew",    [22] = "persian", [23] = "islamic-umalqura",
};

static const char *calendar_name(uint16_t calendar) {
    return calendar < COUNT_OF(calendar_names) && calendar_names[calendar] ? calendar_names[calendar] : "gregorian";
}

// The preferred calendar comes first. Gives the count.
int32_t GlobalizationNative_GetCalendars(const UChar *culture, uint16_t *calendars, int32_t capacity) {
    Locale locale;
    if (!find_locale(culture, &locale)) return 0;
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration *names = ICU(ucal_getKeywordValuesForLocale)("calendar", locale.id, true, &status);
    int32_t count = 0;
    for (const char *name; count < capacity && (name = ICU(uenum_next)(names, NULL, &status));)
        for (size_t id = 0; id < COUNT_OF(calendar_names); id++)
            if (calendar_names[id] && !strcmp(name, calendar_names[id])) calendars[count++] = (uint16_t)id;
    ICU(uenum_close)(names);
    return count;
}

// A skeleton lists the fields, and the locale orders and punctuates them.
static UErrorCode write_best_pattern(const Locale *locale, const UChar *skeleton, UChar *pattern, int32_t capacity) {
    UErrorCode status = U_ZERO_ERROR;
    UDateTimePatternGenerator *generator = ICU(udatpg_open)(locale->id, &status);
    if (U_FAILURE(status)) return status;
    ICU(udatpg_getBestPattern)(generator, skeleton, -1, pattern, capacity, &status);
    ICU(udatpg_close)(generator);
    return status;
}

ResultCode GlobalizationNative_GetCalendarInfo(const UChar *culture, uint16_t calendar, CalendarFact fact, UChar *text,
                                               int32_t capacity) {
    Locale locale;
    if (!find_locale(culture, &locale)) return RESULT_UNKNOWN_ERROR;
    if (fact == MONTH_AND_DAY_PATTERN) return result_code(write_best_pattern(&locale, u"MMMMd", text, capacity));
    if (fact != CALENDAR_NAME) return RESULT_UNKNOWN_ERROR;
    UErrorCode status = U_ZERO_ERROR;
    ULocaleDisplayNames *names = ICU(uldn_open)(locale.id, ULDN_STANDARD_NAMES, &status);
    ICU(uldn_keyValueDisplayName)(names, "calendar", calendar_name(calendar), text, capacity, &status);
    ICU(uldn_close)(names);
    return result_code(status);
}

typedef struct Listing {
    Locale locale;
    const char *calendar;
    UChar *list;
    int32_t length, capacity; // The length goes on counting when there is no more room.
} Listing;

static bool deliver(Listing *listing, const UChar *text, UErrorCode status) {
    if (!is_written(status)) return false;
    do {
        if (listing->length < listing->capacity) listing->list[listing->length] = *text;
        listing->length++;
    } while (*text++);
    return true;
}

static bool list_best_pattern(Listing *listing, const UChar *skeleton) {
    UChar pattern[LONGEST_TEXT];
    return deliver(listing, pattern, write_best_pattern(&listing->locale, skeleton, pattern, LONGEST_TEXT));
}

static bool list_pattern(Listing *listing, UDateFormatStyle style) {
    UErrorCode status = U_ZERO_ERROR;
    UDateFormat *format = ICU(udat_open)(UDAT_NONE, style, listing->locale.id, u"GMT", -1, NULL, 0, &status);
    if (U_FAILURE(status)) return false;
    UChar pattern[LONGEST_TEXT];
    ICU(udat_toPattern)(format, false, pattern, LONGEST_TEXT, &status);
    ICU(udat_close)(format);
    return deliver(listing, pattern, status);
}

// ICU numbers the days of the week from one, and all else from zero.
static bool list_symbols(Listing *listing, UDateFormatSymbolType kind, int32_t first) {
    Locale with_calendar = listing->locale;
    UErrorCode status = U_ZERO_ERROR;
    ICU(uloc_setKeywordValue)("calendar", listing->calendar, with_calendar.id, sizeof with_calendar.id, &status);
    if (!is_written(status)) return false;
    UCalendar *calendar = ICU(ucal_open)(u"GMT", -1, with_calendar.id, UCAL_DEFAULT, &status);
    UDateFormat *format = ICU(udat_open)(UDAT_DEFAULT, UDAT_DEFAULT, listing->locale.id, u"GMT", -1, NULL, 0, &status);
    bool is_listed = U_SUCCESS(status);
    if (is_listed) ICU(udat_setCalendar)(format, calendar);
    for (int32_t i = first; is_listed && i < ICU(udat_countSymbols)(format, kind); i++) {
        UChar symbol[LONGEST_TEXT];
        ICU(udat_getSymbols)(format, kind, i, symbol, LONGEST_TEXT, &status);
        is_listed = deliver(listing, symbol, status);
    }
    ICU(udat_close)(format);
    ICU(ucal_close)(calendar);
    return is_listed;
}

// ICU's interface for C has no function for these, so they are read from its tables. Returns false if there are none.
static bool list_narrow_eras(Listing *listing) {
    const char *const path[] = {"calendar", listing->calendar, "eras", "narrow"};
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *table = ICU(ures_open)(NULL, listing->locale.id, &status);
    for (size_t i = 0; i < COUNT_OF(path); i++) {
        UResourceBundle *inner = ICU(ures_getByKey)(table, path[i], NULL, &status);
        ICU(ures_close)(table);
        table = inner;
    }
    for (int32_t i = 0; U_SUCCESS(status) && i < ICU(ures_getSize)(table); i++) {
        int32_t length;
        UErrorCode era_status = U_ZERO_ERROR;
        const UChar *era = ICU(ures_getStringByIndex)(table, i, &length, &era_status);
        deliver(listing, era, era_status);
    }
    ICU(ures_close)(table);
    return U_SUCCESS(status);
}

static bool list_fact(Listing *listing, CalendarFact fact) {
    switch (fact) {
    case SHORT_DATE_PATTERNS:
        return list_pattern(listing, UDAT_SHORT) && list_pattern(listing, UDAT_MEDIUM) &&
               list_best_pattern(listing, u"yMd");
    case LONG_DATE_PATTERNS: return list_pattern(listing, UDAT_FULL) && list_pattern(listing, UDAT_LONG);
    case YEAR_AND_MONTH_PATTERNS: return list_best_pattern(listing, u"yMMMM");
    case DAYS: return list_symbols(listing, UDAT_STANDALONE_WEEKDAYS, UCAL_SUNDAY);
    case SHORT_DAYS: return list_symbols(listing, UDAT_STANDALONE_SHORT_WEEKDAYS, UCAL_SUNDAY);
    case SHORTEST_DAYS: return list_symbols(listing, UDAT_STANDALONE_SHORTER_WEEKDAYS, UCAL_SUNDAY);
    case MONTHS: return list_symbols(listing, UDAT_STANDALONE_MONTHS, 0);
    case SHORT_MONTHS: return list_symbols(listing, UDAT_STANDALONE_SHORT_MONTHS, 0);
    case GENITIVE_MONTHS: return list_symbols(listing, UDAT_MONTHS, 0);
    case SHORT_GENITIVE_MONTHS: return list_symbols(listing, UDAT_SHORT_MONTHS, 0);
    case ERAS: return list_symbols(listing, UDAT_ERAS, 0);
    case SHORT_ERAS: return list_narrow_eras(listing) || list_symbols(listing, UDAT_ERAS, 0);
    default: return false;
    }
}

// It stands in for GlobalizationNative_EnumCalendarInfo, whose callback would make every program one with threads.
// Each text is followed by a NUL. Gives the length of the list even if there is no room for it, or -1 for failure.
int32_t pencil_list_calendar_texts(const UChar *culture, uint16_t calendar, CalendarFact fact, UChar *list,
                                   int32_t capacity) {
    Listing listing = {.calendar = calendar_name(calendar), .list = list, .capacity = capacity};
    return find_locale(culture, &listing.locale) && list_fact(&listing, fact) ? listing.length : -1;
}

// Days from 1970. All the eras that .NET has begin between the years 1600 and 9999.
enum { EARLIEST_DAY = -135140, LATEST_DAY = 2932532 };

static UCalendar *open_japanese_calendar(UErrorCode *status) {
    return ICU(ucal_open)(u"GMT", -1, "ja_JP@calendar=japanese", UCAL_TRADITIONAL, status);
}

// It leaves the calendar at that day.
static int32_t era_on(UCalendar *calendar, int32_t day, UErrorCode *status) {
    ICU(ucal_setMillis)(calendar, (UDate)day * MILLISECONDS_IN_DAY, status);
    return ICU(ucal_get)(calendar, UCAL_ERA, status);
}

// Gives ICU's number for the era.
int32_t GlobalizationNative_GetLatestJapaneseEra(void) {
    UErrorCode status = U_ZERO_ERROR;
    UCalendar *calendar = open_japanese_calendar(&status);
    int32_t era = era_on(calendar, LATEST_DAY, &status);
    ICU(ucal_close)(calendar);
    return U_SUCCESS(status) ? era : 0;
}

int32_t GlobalizationNative_GetJapaneseEraStartDate(int32_t era, int32_t *year, int32_t *month, int32_t *day) {
    UErrorCode status = U_ZERO_ERROR;
    UCalendar *calendar = open_japanese_calendar(&status);
    int32_t before = EARLIEST_DAY, first = LATEST_DAY;
    while (first - before > 1) {
        int32_t middle = before + (first - before) / 2;
        *(era_on(calendar, middle, &status) < era ? &before : &first) = middle;
    }
    bool is_found = era_on(calendar, first, &status) == era;
    *year = ICU(ucal_get)(calendar, UCAL_EXTENDED_YEAR, &status);
    *month = ICU(ucal_get)(calendar, UCAL_MONTH, &status) + 1;
    *day = ICU(ucal_get)(calendar, UCAL_DATE, &status);
    ICU(ucal_close)(calendar);
    return is_found && U_SUCCESS(status);
}
