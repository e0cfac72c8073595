// Reads XML with libxml2: no network, no document type, and so no entities. Names match in any namespace and any
// letter case. A file may have 16 MB and nest 256 deep.
#pragma once

#include <libxml/tree.h>

#include "base/buffer.h"
#include "base/diagnostics.h"

enum { LARGEST_XML_FILE = 16 << 20 };

// For a file that is yet to be unpacked.
bool xml_check_size(const char *name, size_t size_in_bytes, Diagnostics *diagnostics);

// Both return the root element, or null after an error that has the name and the line.
xmlNode *xml_parse(const char *name, const Buffer *bytes, Diagnostics *diagnostics);
xmlNode *xml_read(const char *path, Diagnostics *diagnostics);
void xml_free(xmlNode *root);

#define FOR_EACH_ELEMENT(child, parent) \
    for (xmlNode *child = xmlFirstElementChild(parent); child; child = xmlNextElementSibling(child))

bool xml_is(const xmlNode *element, const char *name);
// The first element of that name under `parent`, at any depth. Null if there is none, or if `parent` is null.
xmlNode *xml_find(xmlNode *parent, const char *name);
// Both are trimmed, and empty for what is null or missing.
const char *xml_text(Arena *arena, const xmlNode *node);
const char *xml_attribute(Arena *arena, const xmlNode *element, const char *name);
// As "NAME:LINE".
const char *xml_place(Arena *arena, const char *name, const xmlNode *element);
