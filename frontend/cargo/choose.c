// A program carries the application's assemblies, and all that a carried assembly needs: those that its TypeRefs lead
// through and to, and those that it names in texts, as Type.GetType and attributes do. A facade forwards to much of the
// framework, so a forwarder counts only when something goes through it.
#include "frontend/cargo/choose.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

#include "frontend/load/sources.h"
#include "frontend/read/assembly-files.h"
#include "frontend/read/metal-assembly.h"
#include "frontend/read/satellites.h"
#include "frontend/read/type-index.h"

enum { LONGEST_NAME = 1024 };

typedef struct Chooser {
    Frontend *frontend;
    Arena *arena;
    const char *error; // The first that counts.
    AssemblyList carried;
    uint32_t followed_count; // Of those.
    Map is_in_use;
    BytesMap framework_names;
    bool adds_only_ways; // To the types of assemblies that are carried already.
} Chooser;

static void carry(Chooser *chooser, Assembly *assembly) {
    // A file that is no use is left behind. The program hears of that if it asks for the file.
    chooser->frontend->diagnostics->error = NULL;
    if (!assembly || assembly->cargo_number) return;
    PUSH(chooser->arena, &chooser->carried, assembly);
    assembly->cargo_number = chooser->carried.count;
}

// The names of the folder's .dll files, sorted.
static StringList assemblies_in(Arena *arena, const char *folder) {
    StringList names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *dot = strrchr(name, '.');
        if (dot && !strcasecmp(dot, ".dll")) PUSH(arena, &names, arena_format(arena, "%.*s", (int)(dot - name), name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool lies_in(const Assembly *assembly, const char *folder) {
    return assembly->is_framework && !strncmp(assembly->path, folder, strlen(folder));
}

static bool is_in_upper_framework(const Assembly *assembly) {
    FOR_EACH (folder, &assembly->frontend->options.upper_frameworks)
        if (lies_in(assembly, folder)) return true;
    return false;
}

static bool is_installed(const Assembly *assembly) {
    return lies_in(assembly, assembly->frontend->assemblies->framework) || is_in_upper_framework(assembly);
}

// A self-contained application has a copy of the whole framework in its folder.
static void carry_folder(Chooser *chooser, const char *folder) {
    StringList names = assemblies_in(chooser->arena, folder);
    FOR_EACH (name, &names) {
        Assembly *assembly = assembly_find(chooser->frontend, name);
        carry(chooser, assembly && !is_installed(assembly) ? assembly : NULL);
    }
}

static void carry_application(Chooser *chooser) {
    Frontend *frontend = chooser->frontend;
    FOR_EACH (assembly, &frontend->assemblies->open)
        if (!is_installed(assembly)) carry(chooser, assembly);
    FOR_EACH (folder, &frontend->options.references) carry_folder(chooser, folder);
    const char *input = frontend->input->path;
    if (frontend->options.has_app_folder)
        carry_folder(chooser, arena_format(chooser->arena, "%.*s.", (int)(basename(input) - input), input));
}

static void carry_used(Chooser *chooser, Assembly *assembly) {
    map_put(chooser->arena, &chooser->is_in_use, (uintptr_t)assembly, assembly);
    carry(chooser, assembly);
}

static void carry_type(Chooser *chooser, const Type *type) {
    if (type_source(type) && type_definition(type)) carry_used(chooser, type_definition(type)->assembly);
    if (type->element) carry_type(chooser, type->element);
    FOR_EACH (argument, &type->arguments) carry_type(chooser, argument);
}

// The stubs lead into assemblies that nothing else refers to.
static void carry_reached(Chooser *chooser) {
    const Program *program = chooser->frontend->program;
    FOR_EACH (method, &program->reached)
        if (method_source(method) && method_definition(method))
            carry_used(chooser, method_definition(method)->owner->assembly);
    FOR_EACH (type, &program->constructed) carry_type(chooser, type);
}

// The assembly that this one forwards a top-level type to, or null.
static Assembly *next_home(Assembly *home, const char *name_space, const char *name) {
    const Metadata *metadata = &home->metadata;
    Token token =
        metadata_row_count(metadata, TABLE_EXPORTED_TYPE) ? assembly_type_token(home, 0, name_space, name) : 0;
    if (token_table(token) != TABLE_EXPORTED_TYPE) return NULL;
    return assembly_find_for(
        home, metadata_text(metadata, metadata_cell(metadata, token, EXPORTED_TYPE_HOME), ASSEMBLY_REF_NAME));
}

// The stubs use these only to download for a program that has System.Net.Http, which brings them all.
// Pencil.Metal uses one only to serve System.Net.Sockets, which brings it too.
static bool is_for_network(const Assembly *assembly) {
    static const char *const names[] = {"System.Net.Http", "System.Net.Primitives", "System.Private.Uri",
                                        "System.Security.Cryptography"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(assembly->name, names[i])) return true;
    return false;
}

// Carries each assembly on the way to a top-level type.
static void follow_type(Chooser *chooser, Assembly *referrer, const char *home_name, const char *name_space,
                        const char *name) {
    enum { MOST_FORWARDS = 16 };
    bool is_for_stubs = referrer == chooser->frontend->stubs;
    if (is_for_stubs && is_public_in_core(chooser->frontend, name_space, name)) return;
    Assembly *way[MOST_FORWARDS];
    uint32_t count = 0;
    for (Assembly *home = assembly_find_for(referrer, home_name); home && count < MOST_FORWARDS;
         home = next_home(home, name_space, name))
        way[count++] = home;
    if (count && chooser->adds_only_ways && !way[count - 1]->cargo_number) return;
    bool is_for_metal = !strcmp(referrer->name, METAL_ASSEMBLY_NAME);
    if (count && (is_for_stubs || is_for_metal) && is_for_network(way[count - 1])) return;
    for (uint32_t i = 0; i < count; i++) carry(chooser, way[i]);
}

// The simple name of the type that has a MemberRef, if that is a TypeRef. Otherwise an empty text.
static const char *referenced_owner(const Metadata *metadata, Token row) {
    Token parent = metadata_cell(metadata, row, MEMBER_REF_PARENT);
    return token_table(parent) == TABLE_TYPE_REF ? metadata_text(metadata, parent, TYPE_REF_NAME) : "";
}

// A member of the framework that finds another part by a text, and would act otherwise without it.
typedef struct HiddenNeed {
    const char *owner, *member; // A null member is any.
    uint32_t least_parameters;
    const char *assembly;
} HiddenNeed;

static const HiddenNeed hidden_needs[] = {
    {"DefaultValueAttribute", ".ctor", 2, "System.ComponentModel.TypeConverter"},
    {"AssemblyName", "GetAssemblyName", 0, "System.Reflection.Metadata"},
    {"AssemblyLoadContext", "GetAssemblyName", 0, "System.Reflection.Metadata"},
    {"AppDomain", "SetPrincipalPolicy", 0, "System.Security.Claims"},
    {"ResourceSet", "GetDefaultWriter", 0, "System.Resources.Writer"},
    {"AsymmetricAlgorithm", "FromXmlString", 0, "System.Private.Xml.Linq"},
    // These download certificates and lists of revoked ones.
    {"X509Chain", "Build", 0, "System.Net.Http"},
    {"X509Certificate2", "Verify", 0, "System.Net.Http"},
    {"SslStream", NULL, 0, "System.Net.Http"},
    {"SslStreamCertificateContext", NULL, 0, "System.Net.Http"},
    {"SmtpClient", "set_EnableSsl", 0, "System.Net.Http"},
};

static void follow_hidden_needs(Chooser *chooser, const Metadata *metadata) {
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_MEMBER_REF); i++) {
        Token row = token_new(TABLE_MEMBER_REF, i);
        const char *owner = referenced_owner(metadata, row);
        for (const HiddenNeed *need = hidden_needs; need < hidden_needs + COUNT_OF(hidden_needs); need++) {
            if (strcmp(owner, need->owner) != 0 ||
                (need->member && strcmp(metadata_text(metadata, row, MEMBER_REF_NAME), need->member) != 0))
                continue;
            if (cursor_peek(cursor_at(metadata_blob(metadata, row, MEMBER_REF_SIGNATURE), 1)) >= need->least_parameters)
                carry(chooser, assembly_find(chooser->frontend, need->assembly));
        }
    }
}

static void follow_references(Chooser *chooser, Assembly *assembly) {
    const Metadata *metadata = &assembly->metadata;
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_TYPE_REF); i++) {
        Token row = token_new(TABLE_TYPE_REF, i);
        Token scope = metadata_cell(metadata, row, TYPE_REF_SCOPE);
        if (token_table(scope) != TABLE_ASSEMBLY_REF) continue;
        follow_type(chooser, assembly, metadata_text(metadata, scope, ASSEMBLY_REF_NAME),
                    metadata_text(metadata, row, TYPE_REF_NAMESPACE), metadata_text(metadata, row, TYPE_REF_NAME));
    }
    // GetReferencedAssemblies lists these, and programs load what it lists.
    for (uint32_t i = 1; !assembly->is_framework && i <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); i++)
        carry(chooser, assembly_find_for(assembly,
                                         metadata_text(metadata, token_new(TABLE_ASSEMBLY_REF, i), ASSEMBLY_REF_NAME)));
}

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || (character && strchr("._`+", character));
}

// Finds each "Type, Assembly" that names a part of the framework.
static void follow_qualified_names(Chooser *chooser, Assembly *referrer, char *text) {
    for (char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        char *home = comma + 1 + strspn(comma + 1, " ");
        size_t length = 0;
        while (is_in_name(home[length])) length++;
        const char *home_name = bytes_map_get(&chooser->framework_names, home, length);
        if (!home_name) continue;
        char *end = comma;
        for (int depth = 0; end > text && (depth || end[-1] == ']'); end--)
            depth += (end[-1] == ']') - (end[-1] == '[');
        char *start = end;
        while (start > text && is_in_name(start[-1])) start--;
        char *name = arena_format(chooser->arena, "%.*s", (int)(end - start), start);
        follow_type(chooser, referrer, home_name, "", strsep(&name, "+"));
    }
}

static void follow_literal(Chooser *chooser, Assembly *referrer, Cursor utf16, bool may_be_bare) {
    char text[LONGEST_NAME];
    size_t length = 0;
    while (cursor_left(&utf16) >= 2 && length + 1 < sizeof text) {
        uint16_t unit = cursor_u16(&utf16);
        text[length++] = (char)(unit && unit < 0x80 ? unit : '?');
    }
    text[length] = 0;
    const char *bare = may_be_bare ? bytes_map_get(&chooser->framework_names, text, strcspn(text, ",")) : NULL;
    if (bare) carry(chooser, assembly_find(chooser->frontend, bare));
    follow_qualified_names(chooser, referrer, text);
}

// A text in an attribute's value has its length before it, which may look like a letter.
static void follow_attribute(Chooser *chooser, Assembly *assembly, Cursor value) {
    if (!memchr(value.bytes, ',', value.size)) return;
    for (size_t offset = 2; offset < value.size; offset++) {
        Cursor rest = cursor_at(value, offset);
        Cursor blob = cursor_blob(&rest);
        size_t length = 0;
        while (length < blob.size && isprint(blob.bytes[length])) length++;
        if (length < blob.size || length < 2 || length >= LONGEST_NAME) continue;
        char text[LONGEST_NAME];
        *(char *)mempcpy(text, blob.bytes, length) = 0;
        follow_qualified_names(chooser, assembly, text);
    }
}

static void follow_texts(Chooser *chooser, Assembly *assembly) {
    const Metadata *metadata = &assembly->metadata;
    for (Cursor heap = metadata->user_strings; cursor_left(&heap) && !heap.has_failed;)
        follow_literal(chooser, assembly, cursor_blob(&heap), !assembly->is_framework);
    for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_CUSTOM_ATTRIBUTE); i++)
        follow_attribute(chooser, assembly,
                         metadata_blob(metadata, token_new(TABLE_CUSTOM_ATTRIBUTE, i), ATTRIBUTE_VALUE));
}

static void follow_reached_literals(Chooser *chooser) {
    Frontend *frontend = chooser->frontend;
    FOR_EACH (data, &frontend->program->data) {
        if (!data->is_reached || data->type != frontend->program->string_type) continue;
        Cursor utf16 = {.bytes = data->bytes + STRING_DATA_OFFSET, .size = data->size - STRING_DATA_OFFSET - 2};
        follow_literal(chooser, frontend->input, utf16, false);
    }
}

// Whether the MemberRef is a method that loads an assembly from a file or from bytes.
static bool is_loader(const Metadata *metadata, Token row) {
    static const char *const names[] = {"LoadFrom",       "UnsafeLoadFrom", "LoadFile", "LoadFromAssemblyPath",
                                        "LoadFromStream", "ExecuteAssembly"};
    const char *owner = referenced_owner(metadata, row);
    if (strcmp(owner, "Assembly") != 0 && strcmp(owner, "AssemblyLoadContext") != 0 && strcmp(owner, "AppDomain") != 0)
        return false;
    const char *name = metadata_text(metadata, row, MEMBER_REF_NAME);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i])) return true;
    static const uint8_t bytes[] = {ELEMENT_VECTOR, ELEMENT_U1};
    Cursor signature = metadata_blob(metadata, row, MEMBER_REF_SIGNATURE);
    return !strcmp(name, "Load") && signature.size >= sizeof bytes &&
           !memcmp(signature.bytes + signature.size - sizeof bytes, bytes, sizeof bytes);
}

static bool loads_plug_ins(const Chooser *chooser) {
    FOR_EACH (assembly, &chooser->carried) {
        if (assembly->is_framework || !map_get(&chooser->is_in_use, (uintptr_t)assembly)) continue;
        for (uint32_t i = 1; i <= metadata_row_count(&assembly->metadata, TABLE_MEMBER_REF); i++)
            if (is_loader(&assembly->metadata, token_new(TABLE_MEMBER_REF, i))) return true;
    }
    return false;
}

static void carry_all(Chooser *chooser, const StringList *names) {
    FOR_EACH (name, names) carry(chooser, assembly_find(chooser->frontend, name));
}

// Returns a name that means no assembly, or null. A facade brings all that it forwards to.
static const char *carry_requested(Chooser *chooser, const StringList *framework) {
    Frontend *frontend = chooser->frontend;
    FOR_EACH (name, &frontend->options.carried) {
        if (!strcmp(name, "all")) {
            carry_all(chooser, framework);
            continue;
        }
        Assembly *assembly = assembly_find(frontend, name);
        if (!assembly) return name;
        carry(chooser, assembly);
        const Metadata *metadata = &assembly->metadata;
        for (uint32_t i = 1; i <= metadata_row_count(metadata, TABLE_EXPORTED_TYPE); i++) {
            Token row = token_new(TABLE_EXPORTED_TYPE, i);
            follow_type(chooser, assembly, name, metadata_text(metadata, row, EXPORTED_TYPE_NAMESPACE),
                        metadata_text(metadata, row, EXPORTED_TYPE_NAME));
        }
    }
    return NULL;
}

static void follow_carried(Chooser *chooser) {
    Frontend *frontend = chooser->frontend;
    while (chooser->followed_count < chooser->carried.count) {
        Assembly *assembly = chooser->carried.items[chooser->followed_count++];
        follow_references(chooser, assembly);
        if (assembly->is_framework && !is_in_upper_framework(assembly)) continue;
        follow_texts(chooser, assembly);
        follow_hidden_needs(chooser, &assembly->metadata);
        if (assembly->is_framework) continue;
        uint32_t first_satellite = frontend->assemblies->open.count;
        frontend->diagnostics->error = NULL;
        open_satellites(assembly);
        // To leave a damaged one behind would silently give the user another language.
        if (!chooser->error) chooser->error = frontend->diagnostics->error;
        for (uint32_t i = first_satellite; i < frontend->assemblies->open.count; i++)
            carry(chooser, frontend->assemblies->open.items[i]);
    }
}

Choice choose_cargo(Frontend *frontend) {
    Chooser chooser = {.frontend = frontend, .arena = frontend->arena, .error = frontend->diagnostics->error};
    StringList framework = assemblies_in(chooser.arena, frontend->assemblies->framework);
    FOR_EACH (folder, &frontend->options.upper_frameworks) {
        StringList names = assemblies_in(chooser.arena, folder);
        FOR_EACH (name, &names) PUSH(chooser.arena, &framework, name);
    }
    FOR_EACH (name, &framework) string_map_put(chooser.arena, &chooser.framework_names, name, (void *)name);
    carry(&chooser, frontend->input);
    carry(&chooser, frontend->core);
    carry(&chooser, frontend->stubs);
    // It serves the class library's calls of the system.
    if (program_target(frontend->program).is_privileged) carry(&chooser, assembly_find(frontend, METAL_ASSEMBLY_NAME));
    carry_application(&chooser);
    const char *unknown = carry_requested(&chooser, &framework);
    carry_reached(&chooser);
    // A plug-in may refer to any part of the framework.
    if (loads_plug_ins(&chooser)) carry_all(&chooser, &framework);
    // The names of types in stored data often have these two.
    carry(&chooser, assembly_find(frontend, "System.Runtime"));
    carry(&chooser, assembly_find(frontend, "mscorlib"));
    follow_reached_literals(&chooser);
    follow_carried(&chooser);
    // The framework's other texts lead to nearly all of it, mostly for the sake of features that are off.
    chooser.adds_only_ways = true;
    FOR_EACH (assembly, &chooser.carried)
        if (assembly->is_framework && assembly != frontend->core) follow_texts(&chooser, assembly);
    chooser.adds_only_ways = false;
    follow_carried(&chooser);
    frontend->diagnostics->error = chooser.error;
    if (unknown)
        report_error(frontend->diagnostics, "--carry: there is no assembly named %s. Give its file with -r", unknown);
    Choice choice = {.carried = chooser.carried, .is_in_use = chooser.is_in_use};
    FOR_EACH (name, &framework) {
        const Assembly *assembly = assembly_named(frontend, name);
        if (!assembly || !assembly->cargo_number) PUSH(chooser.arena, &choice.left_behind, name);
    }
    return choice;
}
