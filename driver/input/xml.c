#include "driver/input/xml.h"

#include <libxml/parser.h>
#include <string.h>

#include "driver/support/files.h"

typedef struct Reading {
    const char *name;
    Diagnostics *diagnostics;
} Reading;

static void report_fault(void *context, xmlError *fault) {
    const Reading *reading = ((xmlParserCtxt *)context)->_private;
    if (fault->level == XML_ERR_FATAL)
        report_error(reading->diagnostics, "%s:%d: it is not well-formed XML: %.*s", reading->name, fault->line,
                     (int)strcspn(fault->message, "\n"), fault->message);
}

static void refuse_document_type(void *context, const xmlChar *name, const xmlChar *public_id, const xmlChar *url) {
    (void)name, (void)public_id, (void)url;
    xmlParserCtxt *parser = context;
    const Reading *reading = parser->_private;
    report_error(reading->diagnostics, "%s:%d: it has a DOCTYPE, which pencil does not read", reading->name,
                 parser->input->line);
    xmlStopParser(parser);
}

static void ignore_message(void *context, const char *format, ...) { (void)context, (void)format; }

// An editor that changes the encoding leaves the declaration as it was, so a byte order mark overrules that.
static const char *marked_encoding(const char *bytes) {
    if (strncmp(bytes, "\xff\xfe", 2) == 0) return "UTF-16LE";
    if (strncmp(bytes, "\xfe\xff", 2) == 0) return "UTF-16BE";
    return strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? "UTF-8" : NULL;
}

bool xml_check_size(const char *name, size_t size_in_bytes, Diagnostics *diagnostics) {
    if (size_in_bytes > LARGEST_XML_FILE)
        report_error(diagnostics, "%s: it is over %d MB", name, LARGEST_XML_FILE >> 20);
    return !diagnostics->error;
}

xmlNode *xml_parse(const char *name, const Buffer *bytes, Diagnostics *diagnostics) {
    if (!xml_check_size(name, bytes->size, diagnostics)) return NULL;
    xmlSetGenericErrorFunc(NULL, ignore_message); // The converters of encodings would print.
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->_private = &(Reading){name, diagnostics};
    parser->sax->serror = (xmlStructuredErrorFunc)report_fault;
    parser->sax->internalSubset = refuse_document_type;
    const char *encoding = marked_encoding(buffer_text(bytes));
    xmlDoc *document = xmlCtxtReadMemory(parser, buffer_text(bytes), (int)bytes->size, NULL, encoding,
                                         XML_PARSE_NONET | XML_PARSE_BIG_LINES | (encoding ? XML_PARSE_IGNORE_ENC : 0));
    xmlFreeParserCtxt(parser);
    xmlNode *root = xmlDocGetRootElement(document);
    if (!root) report_error(diagnostics, "%s:1: it is not well-formed XML: it has no element", name);
    if (!diagnostics->error) return root;
    xmlFreeDoc(document);
    return NULL;
}

xmlNode *xml_read(const char *path, Diagnostics *diagnostics) {
    Buffer bytes = {.arena = diagnostics->arena};
    if (check_regular_file(path, LARGEST_XML_FILE, diagnostics)) read_whole_file(path, &bytes, diagnostics);
    return xml_parse(path, &bytes, diagnostics);
}

void xml_free(xmlNode *root) {
    if (root) xmlFreeDoc(root->doc);
}

bool xml_is(const xmlNode *element, const char *name) { return strcasecmp((const char *)element->name, name) == 0; }

xmlNode *xml_find(xmlNode *parent, const char *name) {
    FOR_EACH_ELEMENT (child, parent) {
        xmlNode *found = xml_is(child, name) ? child : xml_find(child, name);
        if (found) return found;
    }
    return NULL;
}

const char *xml_text(Arena *arena, const xmlNode *node) {
    static const char blanks[] = " \t\r\n";
    char *content = (char *)xmlNodeGetContent(node);
    if (!content) return "";
    const char *start = content + strspn(content, blanks);
    size_t length = strlen(start);
    while (length && strchr(blanks, start[length - 1])) length--;
    const char *text = arena_format(arena, "%.*s", (int)length, start);
    xmlFree(content);
    return text;
}

const char *xml_attribute(Arena *arena, const xmlNode *element, const char *name) {
    for (const xmlAttr *attribute = element ? element->properties : NULL; attribute; attribute = attribute->next)
        if (strcasecmp((const char *)attribute->name, name) == 0) return xml_text(arena, (const xmlNode *)attribute);
    return "";
}

const char *xml_place(Arena *arena, const char *name, const xmlNode *element) {
    return arena_format(arena, "%s:%ld", name, xmlGetLineNo(element));
}
