#include "driver/input/keep-files.h"

#include <string.h>

#include "driver/input/xml.h"

typedef struct Reader {
    const char *name;
    const SwitchList *switches;
    KeptNameList *kept;
    Diagnostics *diagnostics;
    Arena *arena;
} Reader;

static void keep(const Reader *reader, const xmlNode *element, const char *assembly, const char *type) {
    PUSH(reader->arena, reader->kept, (KeptName){xml_place(reader->arena, reader->name, element), assembly, type});
}

static char *required(const Reader *reader, const xmlNode *element, const char *attribute) {
    const char *value = xml_attribute(reader->arena, element, attribute);
    if (!*value)
        report_error(reader->diagnostics, "%s: <%s> needs the attribute %s",
                     xml_place(reader->arena, reader->name, element), element->name, attribute);
    return arena_format(reader->arena, "%s", value);
}

// Without its version and key. Null stands for the input.
static const char *assembly_name(const Reader *reader, const xmlNode *element, const char *attribute) {
    char *name = required(reader, element, attribute);
    name[strcspn(name, ",")] = '\0';
    return strcmp(name, "*Application*") == 0 ? NULL : name;
}

static bool applies(const Reader *reader, const xmlNode *element) {
    const char *feature = xml_attribute(reader->arena, element, "feature");
    if (!*feature) return true;
    FOR_EACH (setting, reader->switches)
        if (strcmp(setting.name, feature) == 0)
            return strcasecmp(setting.value, required(reader, element, "featurevalue")) == 0;
    return strcasecmp(xml_attribute(reader->arena, element, "featuredefault"), "true") == 0;
}

// ILLink writes a nested type as Outer/Inner, or as an element inside its parent's.
static void read_linker_types(const Reader *reader, xmlNode *parent, const char *assembly, const char *outer) {
    FOR_EACH_ELEMENT (element, parent) {
        if (!applies(reader, element)) continue;
        if (xml_is(element, "namespace"))
            keep(reader, element, assembly, arena_format(reader->arena, "%s.*", required(reader, element, "fullname")));
        if (!xml_is(element, "type")) continue;
        char *name = outer ? arena_format(reader->arena, "%s+%s", outer, required(reader, element, "name"))
                           : required(reader, element, "fullname");
        for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '+';
        keep(reader, element, assembly, name);
        read_linker_types(reader, element, assembly, name);
    }
}

static void read_linker(const Reader *reader, xmlNode *root) {
    FOR_EACH_ELEMENT (element, root) {
        if (!xml_is(element, "assembly") || !applies(reader, root) || !applies(reader, element)) continue;
        const char *assembly = assembly_name(reader, element, "fullname");
        const char *preserve = xml_attribute(reader->arena, element, "preserve");
        if (*preserve ? strcasecmp(preserve, "all") == 0 : !xmlFirstElementChild(element))
            keep(reader, element, assembly, NULL);
        read_linker_types(reader, element, assembly, NULL);
    }
}

// The type arguments that an rd.xml gives a method are kept too, which makes them candidates for its instances.
static void read_runtime_directives(const Reader *reader, xmlNode *parent, const char *assembly, const char *prefix) {
    Arena *arena = reader->arena;
    FOR_EACH_ELEMENT (element, parent) {
        const char *policy = xml_attribute(arena, element, "Dynamic");
        bool is_whole = *policy && strcasecmp(policy, "Excluded") != 0;
        if (xml_is(element, "Assembly")) {
            const char *name = assembly_name(reader, element, "Name");
            if (is_whole) keep(reader, element, name, NULL);
            read_runtime_directives(reader, element, name, "");
        } else if (xml_is(element, "Namespace")) {
            const char *inner = arena_format(arena, "%s%s.", prefix, required(reader, element, "Name"));
            if (is_whole) keep(reader, element, assembly, arena_format(arena, "%s*", inner));
            read_runtime_directives(reader, element, assembly, inner);
        } else if (xml_is(element, "Type")) {
            const char *name = arena_format(arena, "%s%s", prefix, required(reader, element, "Name"));
            if (is_whole || !*policy) keep(reader, element, assembly, name);
            read_runtime_directives(reader, element, assembly, arena_format(arena, "%s+", name));
        } else if (xml_is(element, "GenericArgument")) {
            keep(reader, element, assembly, required(reader, element, "Name"));
        } else {
            read_runtime_directives(reader, element, assembly, prefix);
        }
    }
}

void read_descriptor(const char *name, const Buffer *bytes, const SwitchList *switches, KeptNameList *kept,
                     Diagnostics *diagnostics) {
    Reader reader = {name, switches, kept, diagnostics, diagnostics->arena};
    xmlNode *root = xml_parse(name, bytes, diagnostics);
    if (!root) return;
    if (xml_is(root, "linker"))
        read_linker(&reader, root);
    else if (xml_is(root, "Directives"))
        read_runtime_directives(&reader, root, NULL, "");
    else
        report_error(diagnostics, "%s: it starts with <%s>, where <Directives> or <linker> is expected",
                     xml_place(reader.arena, name, root), root->name);
    xml_free(root);
}
