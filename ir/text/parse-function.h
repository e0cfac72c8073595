// What the parsers of a function's statements and of its operands share.
#pragma once

#include "ir/text/parser.h"

typedef enum NameKind { NAME_VARIABLE, NAME_BLOCK, NAME_SLOT, NAME_HANDLER, NAME_SITE, NAME_KIND_COUNT } NameKind;

// Something that a function's text mentions, perhaps before it defines it.
typedef struct Name {
    NameKind kind;
    const char *text;
    const char *place; // Its first mention.
    bool is_defined;
    void *thing; // A Location, Block, Slot, Handler or InlineSite.
} Name;

typedef struct FunctionParser {
    Parser *module;
    Scanner *scanner;
    Function *function;
    Arena *scratch;
    BytesMap by_text[NAME_KIND_COUNT];
    VECTOR(Name *) names;
    Block *block; // The one that instructions go to.
} FunctionParser;

// parse-location.c

Name *find_local_name(FunctionParser *parser, NameKind kind, const char *text);
Name *scan_local_name(FunctionParser *parser, NameKind kind);
// A slot that has been declared, after its `$`.
Slot *scan_slot(FunctionParser *parser);
Annotation scan_annotation(FunctionParser *parser);
// Never null. A variable's storage is VOID until the text has defined it.
Location *scan_location(FunctionParser *parser);
