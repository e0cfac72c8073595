#include "driver/input/xml.h"

#include <expat.h>
#include <iconv.h>
#include <string.h>

#include "driver/support/files.h"

enum { DEEPEST_NESTING = 256, LONGEST_UTF8_CHARACTER = 4 };

typedef struct XmlDocument {
    Arena arena; // It holds the document too.
    Buffer text;
} XmlDocument;

typedef struct Reading {
    const char *name;
    Diagnostics *diagnostics;
    XmlDocument *document;
    XML_Parser parser;
    const char *other_encoding; // One that the file declares, and Expat does not know.
    uint32_t depth;
    XmlElement *open[DEEPEST_NESTING];
    XmlElement *last_closed; // If nothing has been opened since.
} Reading;

static uint32_t current_line(const Reading *reading) { return (uint32_t)XML_GetCurrentLineNumber(reading->parser); }

static void refuse(const Reading *reading, const char *reason) {
    report_error(reading->diagnostics, "%s:%u: %s", reading->name, current_line(reading), reason);
    XML_StopParser(reading->parser, XML_FALSE);
}

static const char *trimmed(Arena *arena, const char *text, size_t length) {
    static const char blanks[] = " \t\r\n";
    for (; length && strchr(blanks, *text); length--) text++;
    while (length && strchr(blanks, text[length - 1])) length--;
    char *copy = arena_allocate(arena, length + 1);
    return memcpy(copy, text, length);
}

static const char *without_prefix(Arena *arena, const char *name) {
    const char *colon = strchr(name, ':'), *start = colon ? colon + 1 : name;
    return arena_copy(arena, start, strlen(start) + 1);
}

static void open_element(void *context, const char *name, const char **attributes) {
    Reading *reading = context;
    if (reading->depth == DEEPEST_NESTING) {
        refuse(reading, "its elements nest more than 256 deep");
        return;
    }
    Arena *arena = &reading->document->arena;
    XmlElement *element = NEW(arena, XmlElement);
    *element = (XmlElement){reading->document, without_prefix(arena, name), .line = current_line(reading),
                            .text_start = (uint32_t)reading->document->text.size};
    for (; *attributes; attributes += 2) {
        if (strncmp(attributes[0], "xmlns", strlen("xmlns")) == 0) continue;
        XmlAttribute attribute = {without_prefix(arena, attributes[0]),
                                  trimmed(arena, attributes[1], strlen(attributes[1]))};
        PUSH(arena, &element->attributes, attribute);
    }
    if (reading->last_closed)
        reading->last_closed->next = element;
    else if (reading->depth)
        reading->open[reading->depth - 1]->first_child = element;
    reading->last_closed = NULL;
    reading->open[reading->depth++] = element;
}

static void close_element(void *context, const char *name) {
    (void)name;
    Reading *reading = context;
    reading->last_closed = reading->open[--reading->depth];
    reading->last_closed->text_end = (uint32_t)reading->document->text.size;
}

static void add_text(void *context, const char *text, int length) {
    buffer_append(&((Reading *)context)->document->text, text, (size_t)length);
}

static void refuse_document_type(void *context, const char *name, const char *url, const char *id, int has_subset) {
    (void)name, (void)url, (void)id, (void)has_subset;
    refuse(context, "it has a DOCTYPE, which pencil does not read");
}

static int note_encoding(void *context, const char *name, XML_Encoding *encoding) {
    (void)encoding;
    Reading *reading = context;
    reading->other_encoding = arena_format(&reading->document->arena, "%s", name);
    return XML_STATUS_ERROR;
}

// An editor that changes the encoding leaves the declaration as it was, so a byte order mark overrules that.
static const char *marked_encoding(const char *bytes) {
    if (strncmp(bytes, "\xff\xfe", 2) == 0 || strncmp(bytes, "\xfe\xff", 2) == 0) return "UTF-16";
    return strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? "UTF-8" : NULL;
}

static void parse(Reading *reading, const char *bytes, size_t size, const char *encoding) {
    XML_Parser parser = reading->parser = XML_ParserCreate(encoding);
    XML_SetUserData(parser, reading);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_SetStartDoctypeDeclHandler(parser, refuse_document_type);
    XML_SetUnknownEncodingHandler(parser, note_encoding, reading);
    if (!XML_Parse(parser, bytes, (int)size, XML_TRUE) && XML_GetErrorCode(parser) != XML_ERROR_UNKNOWN_ENCODING)
        report_error(reading->diagnostics, "%s:%u: it is not well-formed XML: %s", reading->name, current_line(reading),
                     XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}

static void parse_in_other_encoding(Reading *reading, const Buffer *bytes) {
    size_t unread = bytes->size, room = bytes->size * LONGEST_UTF8_CHARACTER;
    char *from = (char *)bytes->bytes, *text = arena_allocate(&reading->document->arena, room), *to = text;
    iconv_t converter = iconv_open("UTF-8", reading->other_encoding);
    bool is_known = (intptr_t)converter != -1;
    if (is_known && iconv(converter, &from, &unread, &to, &room) != (size_t)-1)
        parse(reading, text, (size_t)(to - text), "UTF-8");
    else
        report_error(reading->diagnostics, "%s:1: it cannot be read as %s, which it declares", reading->name,
                     reading->other_encoding);
    if (is_known) iconv_close(converter);
}

static XmlDocument *new_document(void) {
    Arena arena = {0};
    XmlDocument *document = NEW(&arena, XmlDocument);
    *document = (XmlDocument){arena, {.arena = &document->arena}};
    return document;
}

static void free_document(XmlDocument *document) {
    Arena arena = document->arena;
    arena_free(&arena);
}

bool xml_check_size(const char *name, size_t size_in_bytes, Diagnostics *diagnostics) {
    if (size_in_bytes > LARGEST_XML_FILE)
        report_error(diagnostics, "%s: it is over %d MB", name, LARGEST_XML_FILE >> 20);
    return !diagnostics->error;
}

XmlElement *xml_parse(const char *name, const Buffer *bytes, Diagnostics *diagnostics) {
    if (!xml_check_size(name, bytes->size, diagnostics)) return NULL;
    Reading reading = {name, diagnostics, .document = new_document()};
    parse(&reading, buffer_text(bytes), bytes->size, marked_encoding(buffer_text(bytes)));
    if (reading.other_encoding) parse_in_other_encoding(&reading, bytes);
    if (!diagnostics->error) return reading.open[0];
    free_document(reading.document);
    return NULL;
}

XmlElement *xml_read(const char *path, Diagnostics *diagnostics) {
    Buffer bytes = {.arena = diagnostics->arena};
    if (check_regular_file(path, LARGEST_XML_FILE, diagnostics)) read_whole_file(path, &bytes, diagnostics);
    return xml_parse(path, &bytes, diagnostics);
}

void xml_free(XmlElement *root) {
    if (root) free_document(root->document);
}

bool xml_is(const XmlElement *element, const char *name) { return strcasecmp(element->name, name) == 0; }

XmlElement *xml_find(XmlElement *parent, const char *name) {
    FOR_EACH_ELEMENT (child, parent) {
        XmlElement *found = xml_is(child, name) ? child : xml_find(child, name);
        if (found) return found;
    }
    return NULL;
}

const char *xml_text(Arena *arena, const XmlElement *element) {
    if (!element) return "";
    const char *text = buffer_text(&element->document->text);
    return trimmed(arena, text + element->text_start, element->text_end - element->text_start);
}

const char *xml_attribute(Arena *arena, const XmlElement *element, const char *name) {
    if (!element) return "";
    FOR_EACH (attribute, &element->attributes)
        if (strcasecmp(attribute.name, name) == 0) return arena_format(arena, "%s", attribute.value);
    return "";
}

const char *xml_place(Arena *arena, const char *name, const XmlElement *element) {
    return arena_format(arena, "%s:%u", name, element->line);
}
