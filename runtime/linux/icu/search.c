// Finds one text in another as a culture compares them. A pattern is never empty, and `matched_length` may be null.
#include "runtime/linux/icu/collation.h"

#include <stdlib.h>
#include <unicode/ubrk.h>
#include <unicode/ucoleitr.h>
#include <unicode/usearch.h>
#include <unicode/ustring.h>

typedef struct Text {
    const UChar *characters;
    int32_t length;
} Text;

typedef struct Match {
    int32_t start, length; // The start is -1 if there is no match.
} Match;

// It is slow to make, so it goes back to its collation's list after each search.
typedef struct Searcher {
    UStringSearch *search;
    struct Searcher *next;
} Searcher;

// A match begins and ends between the grapheme clusters of UAX #29, whose rules these are, by number. GB3 is left out,
// so that a search for "\n" finds it in "\r\n".
static const UChar common_rules[] = u"!!chain; !!quoted_literals_only; !!lookAheadHardBreak;"
                                    u"$Plain = [^[:gcb=CN:][:gcb=CR:][:gcb=LF:]];"
                                    u"$Flag = [:gcb=RI:];"
                                    u"[:gcb=L:] [[:gcb=L:][:gcb=V:][:gcb=LV:][:gcb=LVT:]];"        // GB6
                                    u"[[:gcb=LV:][:gcb=V:]] [[:gcb=V:][:gcb=T:]];"                 // GB7
                                    u"[[:gcb=LVT:][:gcb=T:]] [:gcb=T:];"                           // GB8
                                    u"$Plain [[:gcb=EX:][:gcb=ZWJ:][:gcb=SM:]];"                   // GB9 and GB9a
                                    u"^[:gcb=PP:]* $Flag $Flag / $Flag; ^[:gcb=PP:]* $Flag $Flag;" // GB12 and GB13
                                    u".;";                                                         // GB999

// GB9c has the six scripts that it had when .NET took it.
static const UChar newer_rules[] = u"$Indic = [[:Beng:][:Deva:][:Gujr:][:Mlym:][:Orya:][:Telu:]];"
                                   u"$Consonant = [$Indic & [:InSC=Consonant:]];"
                                   u"$Mark = [[[:gcb=EX:] - [:ccc=0:]][:gcb=ZWJ:]];"
                                   u"[:gcb=PP:] $Plain;"                                              // GB9b
                                   u"$Consonant $Mark* [$Indic & [:InSC=Virama:]] $Mark* $Consonant;" // GB9c
                                   u"[:ExtPict:] [:gcb=EX:]* [:gcb=ZWJ:] [:ExtPict:];";               // GB11

// For an ICU before 63, which lacks the properties that those use. .NET does without GB9b there.
static const UChar older_rules[] = u"[:Emoji_Modifier_Base:] [:gcb=EX:]* [:Emoji_Modifier:];" // GB10
                                   u"[:Emoji:] [:gcb=EX:]* [:gcb=ZWJ:] [:Emoji:];";           // GB11

static UBreakIterator *open_clusters(UErrorCode *status) {
    enum { FIRST_WITH_NEWER_RULES = 63 };
    UVersionInfo version;
    ICU(u_getVersion)(version);
    UChar rules[COUNT_OF(common_rules) + COUNT_OF(newer_rules)];
    ICU(u_strcpy)(rules, common_rules);
    ICU(u_strcpy)(rules + COUNT_OF(common_rules) - 1, version[0] < FIRST_WITH_NEWER_RULES ? older_rules : newer_rules);
    return ICU(ubrk_openRules)(rules, -1, u"", 0, NULL, status);
}

static Searcher *open_searcher(Collation *collation, int32_t options, Text pattern, Text text) {
    const UCollator *collator = collator_for(collation, options);
    Searcher *searcher = collator ? malloc(sizeof *searcher) : NULL;
    if (!searcher) return NULL;
    UErrorCode status = U_ZERO_ERROR;
    UBreakIterator *clusters = open_clusters(&status);
    searcher->search = ICU(usearch_openFromCollator)(pattern.characters, pattern.length, text.characters, text.length,
                                                     collator, clusters, &status);
    if (U_SUCCESS(status)) return searcher;
    ICU(ubrk_close)(clusters);
    free(searcher);
    return NULL;
}

static Match search(Collation *collation, int32_t options, Text pattern, Text text, bool is_forward) {
    if (!text.length) return (Match){-1, 0}; // ICU refuses it.
    Searcher **idle = &collation->idle_searchers[options & (OPTION_SETS - 1)];
    pthread_mutex_lock(&collation->searchers_lock);
    Searcher *searcher = *idle;
    if (searcher) *idle = searcher->next;
    pthread_mutex_unlock(&collation->searchers_lock);

    UErrorCode status = U_ZERO_ERROR;
    if (searcher) {
        ICU(usearch_setText)(searcher->search, text.characters, text.length, &status);
        ICU(usearch_setPattern)(searcher->search, pattern.characters, pattern.length, &status);
    } else if (!(searcher = open_searcher(collation, options, pattern, text))) {
        return (Match){-1, 0};
    }
    Match match = {(is_forward ? ICU(usearch_first) : ICU(usearch_last))(searcher->search, &status), 0};
    match.length = ICU(usearch_getMatchedLength)(searcher->search);

    pthread_mutex_lock(&collation->searchers_lock);
    searcher->next = *idle;
    *idle = searcher;
    pthread_mutex_unlock(&collation->searchers_lock);
    return match;
}

static int32_t find(Collation *collation, int32_t options, Text pattern, Text text, bool is_forward,
                    int32_t *matched_length) {
    Match match = search(collation, options, pattern, text, is_forward);
    if (!text.length &&
        !GlobalizationNative_CompareString(collation, pattern.characters, pattern.length, NULL, 0, options))
        match = (Match){0, 0};
    if (match.start < 0) return -1;
    if (matched_length) *matched_length = match.length;
    // A pattern with no weight is last found at the very end, as the empty one is. ICU stops a character short.
    return !is_forward && !match.length && match.start >= text.length - U16_MAX_LENGTH ? text.length : match.start;
}

// Gives the index, or -1.
int32_t GlobalizationNative_IndexOf(Collation *collation, const UChar *pattern, int32_t pattern_length,
                                    const UChar *text, int32_t text_length, int32_t options, int32_t *matched_length) {
    return find(collation, options, (Text){pattern, pattern_length}, (Text){text, text_length}, true, matched_length);
}

int32_t GlobalizationNative_LastIndexOf(Collation *collation, const UChar *pattern, int32_t pattern_length,
                                        const UChar *text, int32_t text_length, int32_t options,
                                        int32_t *matched_length) {
    return find(collation, options, (Text){pattern, pattern_length}, (Text){text, text_length}, false, matched_length);
}

// A collation element has the weight of a letter, that of an accent, and that of a case. Zero weighs nothing.
static const uint32_t letter_weight = 0xffff0000, accent_weight = 0xff00, case_weight = 0xff;
static const uint32_t no_more_elements = (uint32_t)UCOL_NULLORDER;

typedef struct Elements {
    UCollationElements *icu; // Null after a failure.
    bool is_forward;
} Elements;

static Elements open_elements(const UCollator *collator, Text text, bool is_forward) {
    UErrorCode status = U_ZERO_ERROR;
    return (Elements){ICU(ucol_openElements)(collator, text.characters, text.length, &status), is_forward};
}

static uint32_t next_element(Elements elements) {
    UErrorCode status = U_ZERO_ERROR;
    return (uint32_t)(elements.is_forward ? ICU(ucol_next) : ICU(ucol_previous))(elements.icu, &status);
}

static uint32_t next_weighty_element(Elements elements) {
    uint32_t element = 0;
    while (!element) element = next_element(elements);
    return element;
}

// Gives the offset in the text where the pattern's elements end, or -1 if they do not match.
static int32_t match_elements(Elements pattern, Elements text, uint32_t weights) {
    for (uint32_t wanted; (wanted = next_weighty_element(pattern)) != no_more_elements;)
        if ((next_weighty_element(text) ^ wanted) & weights) return -1;
    int32_t offset = ICU(ucol_getOffset)(text.icu);
    // An accent that follows belongs to the last letter: "o\u0308" does not start with "o".
    uint32_t following = next_element(text);
    return text.is_forward && !(following & letter_weight) && (following & accent_weight) ? -1 : offset;
}

// Each of these two gives the length of the text's start or end that matches, or -1.
static int32_t affix_by_elements(const UCollator *collator, Text pattern, Text text, bool is_prefix) {
    UCollationStrength strength = ICU(ucol_getStrength)(collator);
    uint32_t weights =
        letter_weight | (strength > UCOL_PRIMARY ? accent_weight : 0) | (strength > UCOL_SECONDARY ? case_weight : 0);
    Elements wanted = open_elements(collator, pattern, is_prefix), given = open_elements(collator, text, is_prefix);
    int32_t offset = wanted.icu && given.icu ? match_elements(wanted, given, weights) : -1;
    ICU(ucol_closeElements)(wanted.icu);
    ICU(ucol_closeElements)(given.icu);
    return is_prefix || offset < 0 ? offset : text.length - offset;
}

static int32_t affix_by_search(Collation *collation, int32_t options, Text pattern, Text text, bool is_prefix) {
    Match match = search(collation, options, pattern, text, is_prefix);
    if (match.start < 0) return -1;
    int32_t end = match.start + match.length;
    Text skipped = is_prefix ? (Text){text.characters, match.start} : (Text){text.characters + end, text.length - end};
    if (skipped.length) {
        Elements elements = open_elements(collator_for(collation, options), skipped, true);
        bool weighs_nothing = elements.icu && next_weighty_element(elements) == no_more_elements;
        ICU(ucol_closeElements)(elements.icu);
        if (!weighs_nothing) return -1;
    }
    return skipped.length + match.length;
}

// Elements show neither the symbols that a collator skips nor a level for case, so those options take a search.
static bool has_affix(Collation *collation, int32_t options, Text pattern, Text text, bool is_prefix,
                      int32_t *matched_length) {
    const UCollator *collator = collator_for(collation, options);
    if (!collator) return false;
    int32_t length = options & ~IGNORE_CASE ? affix_by_search(collation, options, pattern, text, is_prefix)
                                            : affix_by_elements(collator, pattern, text, is_prefix);
    if (length >= 0 && matched_length) *matched_length = length;
    return length >= 0;
}

int32_t GlobalizationNative_StartsWith(Collation *collation, const UChar *pattern, int32_t pattern_length,
                                       const UChar *text, int32_t text_length, int32_t options,
                                       int32_t *matched_length) {
    return has_affix(collation, options, (Text){pattern, pattern_length}, (Text){text, text_length}, true,
                     matched_length);
}

int32_t GlobalizationNative_EndsWith(Collation *collation, const UChar *pattern, int32_t pattern_length,
                                     const UChar *text, int32_t text_length, int32_t options, int32_t *matched_length) {
    return has_affix(collation, options, (Text){pattern, pattern_length}, (Text){text, text_length}, false,
                     matched_length);
}
