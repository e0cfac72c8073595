// Reads XML with Expat: no network, no document type, and so no entities. Names match in any namespace and any
// letter case. A file may have 16 MB and nest 256 deep.
#pragma once

#include "base/buffer.h"
#include "base/diagnostics.h"

enum { LARGEST_XML_FILE = 16 << 20 };

// Names have no prefix.
typedef struct XmlAttribute {
    const char *name, *value;
} XmlAttribute;

typedef struct XmlElement {
    struct XmlDocument *document;
    const char *name;
    VECTOR(XmlAttribute) attributes;
    struct XmlElement *first_child, *next;
    uint32_t line;
    uint32_t text_start, text_end; // In the text of the whole document.
} XmlElement;

// For a file that is yet to be unpacked.
bool xml_check_size(const char *name, size_t size_in_bytes, Diagnostics *diagnostics);

// Both return the root element, or null after an error that has the name and the line.
XmlElement *xml_parse(const char *name, const Buffer *bytes, Diagnostics *diagnostics);
XmlElement *xml_read(const char *path, Diagnostics *diagnostics);
void xml_free(XmlElement *root);

// A null parent has none.
#define FOR_EACH_ELEMENT(child, parent) for (XmlElement *child = xml_first_child(parent); child; child = child->next)

static inline XmlElement *xml_first_child(const XmlElement *parent) { return parent ? parent->first_child : NULL; }

bool xml_is(const XmlElement *element, const char *name);
// The first element of that name under `parent`, at any depth. Null if there is none, or if `parent` is null.
XmlElement *xml_find(XmlElement *parent, const char *name);
// Both are trimmed, and empty for what is null or missing.
const char *xml_text(Arena *arena, const XmlElement *element);
const char *xml_attribute(Arena *arena, const XmlElement *element, const char *name);
// As "NAME:LINE".
const char *xml_place(Arena *arena, const char *name, const XmlElement *element);
