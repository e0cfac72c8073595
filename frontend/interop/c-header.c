#include "frontend/interop/c-header.h"

#include <ctype.h>
#include <inttypes.h>

#include "frontend/load/definitions.h"
#include "frontend/load/parameters.h"

// A generic struct may point to ever larger instances of itself. Past these, a pointer's target stays undefined.
enum { DEEPEST_TARGET = 4, MOST_TARGETS = 4096 };
enum { MANAGED_CONVENTION = 0, LARGEST_IN_REGISTERS = 16 };

typedef struct Header {
    Frontend *frontend;
    Arena *arena;
    Buffer names, structs; // Two parts of the text.
    Map type_names;        // By id.
    BytesMap taken;        // The names at file scope.
    Map defined;           // By id.
    TypeList wanted;       // The structs that have been named.
} Header;

// The keywords of both languages, and what the included headers and the compiler define.
static const char reserved_words[] =
    " NULL alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t char32_t char8_t"
    " class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if"
    " inline int int16_t int32_t int64_t int8_t intptr_t linux long mutable namespace new noexcept not not_eq nullptr"
    " operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof"
    " static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof uint16_t uint32_t uint64_t uint8_t uintptr_t union unix unsigned using virtual void volatile wchar_t while"
    " xor xor_eq ";

static bool is_reserved(const char *name) {
    size_t length = strlen(name);
    for (const char *found = reserved_words; (found = strstr(found + 1, name));)
        if (found[-1] == ' ' && found[length] == ' ') return true;
    return false;
}

static bool is_name_character(char character) { return isalnum((unsigned char)character) || character == '_'; }

bool is_c_name(const char *name) {
    for (const char *next = name; *next; next++)
        if (!is_name_character(*next)) return false;
    return *name && !isdigit((unsigned char)*name) && !is_reserved(name);
}

// Returns the C name nearest to `wish` that is not in `taken`, and adds it there.
static const char *take_name(Header *header, BytesMap *taken, const char *wish) {
    char *stem = arena_format(header->arena, "%s%s", !*wish || isdigit((unsigned char)*wish) ? "_" : "", wish);
    for (char *next = stem; *next; next++)
        if (!is_name_character(*next)) *next = '_';
    const char *name = is_reserved(stem) ? arena_format(header->arena, "%s_", stem) : stem;
    for (size_t number = taken->count; string_map_get(taken, name); number++)
        name = arena_format(header->arena, "%s_%zu", stem, number);
    string_map_put(header->arena, taken, name, header);
    return name;
}

static const char *primitive_name(uint8_t code) {
    static const char *const names[ELEMENT_CODE_COUNT] = {
        [ELEMENT_VOID] = "void",   [ELEMENT_BOOLEAN] = "bool",        [ELEMENT_CHAR] = "uint16_t",
        [ELEMENT_I1] = "int8_t",   [ELEMENT_U1] = "uint8_t",          [ELEMENT_I2] = "int16_t",
        [ELEMENT_U2] = "uint16_t", [ELEMENT_I4] = "int32_t",          [ELEMENT_U4] = "uint32_t",
        [ELEMENT_I8] = "int64_t",  [ELEMENT_U8] = "uint64_t",         [ELEMENT_R4] = "float",
        [ELEMENT_R8] = "double",   [ELEMENT_NATIVE_INT] = "intptr_t", [ELEMENT_NATIVE_UINT] = "uintptr_t"};
    return code < ELEMENT_CODE_COUNT ? names[code] : NULL;
}

static uint8_t code_of(const Type *type) {
    return type->flags & TYPE_IS_ENUM ? type->element->element_code : type->element_code;
}

// Pair<int, Point> is Pair_Int32_Point.
static void print_short_name(Buffer *text, const Type *type) {
    const char *name = type->element && !type->name ? "Pointer" : type->name;
    buffer_append(text, name, strcspn(name, "`"));
    FOR_EACH (argument, &type->arguments) {
        buffer_print(text, "_");
        print_short_name(text, argument);
    }
}

static void declare_enum(Header *header, const Type *type, const char *name) {
    uint8_t code = code_of(type);
    bool is_signed = code == ELEMENT_I1 || code == ELEMENT_I2 || code == ELEMENT_I4 || code == ELEMENT_I8;
    uint32_t spare_bits = 64 - 8 * storage_size(type->storage);
    buffer_format(&header->names, "typedef %s %s;\n", primitive_name(code), name);
    FOR_EACH (member, &type->enum_members) {
        const char *constant =
            take_name(header, &header->taken, arena_format(header->arena, "%s_%s", name, member.name));
        int64_t extended = (int64_t)(member.value << spare_bits) >> spare_bits;
        if (is_signed && extended != INT64_MIN)
            buffer_format(&header->names, "#define %s ((%s)%" PRId64 ")\n", constant, name, extended);
        else
            buffer_format(&header->names, "#define %s ((%s)%" PRIu64 "u)\n", constant, name, member.value);
    }
}

static const char *name_of(Header *header, Type *type) {
    const char *name = map_get(&header->type_names, type->id);
    if (name) return name;
    Buffer wish = {.arena = header->arena};
    print_short_name(&wish, type);
    name = take_name(header, &header->taken, buffer_text(&wish));
    map_put(header->arena, &header->type_names, type->id, (void *)name);
    if (type->flags & TYPE_IS_ENUM) {
        declare_enum(header, type, name);
    } else {
        buffer_format(&header->names, "typedef struct %s %s;\n", name, name);
        if (type->depth <= DEEPEST_TARGET && header->wanted.count < MOST_TARGETS)
            PUSH(header->arena, &header->wanted, type);
    }
    return name;
}

// In C++, a field may not hide the name of a type that its struct uses, as `Color Color` would. So fields use no
// typedef.
typedef enum Spelling { WITH_TYPEDEFS, WITHOUT_TYPEDEFS } Spelling;

static const char *declare(Header *header, Type *type, const char *declarator, Spelling spelling);

// `definition` names the parameters. It may be null.
static const char *parameter_list(Header *header, Type *const *types, uint32_t count,
                                  const MethodDefinition *definition, Spelling spelling) {
    if (!count) return "void";
    for (uint32_t i = 0; i < count; i++) declare(header, types[i], "", spelling); // So that no parameter hides a type.
    Buffer list = {.arena = header->arena};
    BytesMap taken = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *name = definition ? parameter_name(definition, i) : NULL;
        name = name ? take_name(header, &taken, name) : "";
        if (string_map_get(&header->taken, name)) name = "";
        buffer_format(&list, "%s%s", i ? ", " : "", declare(header, types[i], name, spelling));
    }
    return buffer_text(&list);
}

static const char *declare(Header *header, Type *type, const char *declarator, Spelling spelling) {
    Arena *arena = header->arena;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_BYREF)
        return declare(header, type->element, arena_format(arena, "*%s", declarator), spelling);
    if (type->kind == TYPE_FUNCTION_POINTER && type_source(type)->position != MANAGED_CONVENTION) {
        const char *parameters =
            parameter_list(header, type->arguments.items, type->arguments.count - 1, NULL, spelling);
        return declare(header, LAST(&type->arguments), arena_format(arena, "(*%s)(%s)", declarator, parameters),
                       spelling);
    }
    if (type->kind != TYPE_VALUE) return arena_format(arena, "void *%s", declarator);
    const char *primitive = primitive_name(code_of(type));
    const char *name = primitive && !(type->flags & TYPE_IS_ENUM) ? primitive : name_of(header, type);
    if (spelling == WITHOUT_TYPEDEFS) name = primitive ? primitive : arena_format(arena, "struct %s", name);
    return arena_format(arena, "%s%s%s", name, *declarator ? " " : "", declarator);
}

// A fixed buffer or an inline array is a struct that has room for several of its one field.
static uint32_t repeat_count(const Type *type) {
    const Field *only = type->fields.count == 1 ? type->fields.items[0] : NULL;
    if (only) type_lay_out(only->type);
    return only && !only->offset && only->type->size && type->size % only->type->size == 0
               ? type->size / only->type->size
               : 1;
}

static bool is_fixed_buffer(const Type *type) {
    return type->storage == STORAGE_STRUCT && type->fields.count == 1 && strstr(type->name, ">e__FixedBuffer");
}

// A field, as C sees it.
typedef struct Member {
    const char *declaration;
    uint32_t offset, size, alignment;
    bool is_printed;
} Member;

typedef VECTOR(Member) MemberList;

static void define_struct(Header *header, Type *type);

static Member member_for(Header *header, const Field *field, BytesMap *taken) {
    Type *type = field->type;
    type_lay_out(type);
    uint32_t count = repeat_count(field->owner);
    Member member = {NULL, field->offset, type->size * count, type->alignment, false};
    const char *declarator = take_name(header, taken, field_source_name(header->arena, field));
    if (count > 1) declarator = arena_format(header->arena, "%s[%u]", declarator, count);
    if (is_fixed_buffer(type)) {
        declarator = arena_format(header->arena, "%s[%u]", declarator, repeat_count(type));
        type = type->fields.items[0]->type;
    }
    if (type->storage == STORAGE_STRUCT) define_struct(header, type);
    member.declaration = declare(header, type, declarator, WITHOUT_TYPEDEFS);
    return member;
}

static bool is_laid_out_as_in_c(const Type *type, const MemberList *members) {
    uint64_t end = 0;
    uint32_t alignment = 1;
    FOR_EACH (member, members) {
        if (member.offset != align_up(end, member.alignment) || member.size % member.alignment) return false;
        end = member.offset + member.size;
        if (member.alignment > alignment) alignment = member.alignment;
    }
    return type->size == align_up(end, alignment) && type->alignment == alignment;
}

// Fills a gap in a struct without changing how the struct is passed. Padding bytes beside a float would move it to an
// integer register, while padding floats beside an integer change nothing.
static void print_gap(Header *header, const Type *type, uint32_t start, uint32_t end, const char *indent,
                      BytesMap *taken) {
    if (start >= end) return;
    bool has_floats = false;
    FOR_EACH (part, &type->parts) has_floats |= storage_is_float(part.storage);
    FOR_EACH (field, &type->fields) has_floats |= storage_is_float(field->type->storage);
    bool is_float = has_floats && type->size <= LARGEST_IN_REGISTERS && (start | end) % sizeof(float) == 0;
    buffer_format(&header->structs, "%s%s %s[%zu];\n", indent, is_float ? "float" : "uint8_t",
                  take_name(header, taken, "unused"), (end - start) / (is_float ? sizeof(float) : 1));
}

static Member *first_from(const MemberList *members, uint32_t offset) {
    Member *first = NULL;
    for (Member *member = members->items; member < members->items + members->count; member++)
        if (!member->is_printed && member->offset >= offset && (!first || member->offset < first->offset))
            first = member;
    return first;
}

// Prints members that do not overlap, and the gaps around them.
static void print_run(Header *header, const Type *type, MemberList *members, const char *indent, BytesMap *taken) {
    uint32_t end = 0;
    for (Member *member; (member = first_from(members, end)); end = member->offset + member->size) {
        print_gap(header, type, end, member->offset, indent, taken);
        buffer_format(&header->structs, "%s%s;\n", indent, member->declaration);
        member->is_printed = true;
    }
    print_gap(header, type, end, type->size, indent, taken);
}

static bool has_overlap(const MemberList *members) {
    FOR_EACH (a, members)
        FOR_EACH (b, members)
            if (a_index != b_index && a.offset <= b.offset && b.offset < a.offset + a.size) return true;
    return false;
}

static void print_placed_members(Header *header, const Type *type, MemberList *members, BytesMap *taken) {
    if (!has_overlap(members)) {
        print_run(header, type, members, "    ", taken);
        return;
    }
    buffer_print(&header->structs, "    __extension__ union {\n");
    while (first_from(members, 0)) {
        buffer_print(&header->structs, "        struct __attribute__((packed)) {\n");
        print_run(header, type, members, "            ", taken);
        buffer_print(&header->structs, "        };\n");
    }
    buffer_print(&header->structs, "    };\n");
}

// Defines the structs that this one holds, and then this one. A struct that C cannot use stays undefined.
static void define_struct(Header *header, Type *type) {
    if (map_get(&header->defined, type->id)) return;
    map_put(header->arena, &header->defined, type->id, type);
    type_lay_out(type);
    if (type_source(type)->problem || (type->flags & TYPE_HAS_REFERENCES) || has_failed(header->frontend)) return;
    const char *name = name_of(header, type);
    MemberList members = {0};
    BytesMap taken = {0};
    FOR_EACH (field, &type->fields) PUSH(header->arena, &members, member_for(header, field, &taken));
    if (is_laid_out_as_in_c(type, &members)) {
        buffer_format(&header->structs, "\nstruct %s {\n", name);
        FOR_EACH (member, &members) buffer_format(&header->structs, "    %s;\n", member.declaration);
    } else {
        buffer_format(&header->structs, "\nstruct __attribute__((packed, aligned(%u))) %s {\n",
                      type->size % type->alignment ? 1 : type->alignment, name);
        print_placed_members(header, type, &members, &taken);
    }
    buffer_format(&header->structs, "};\nstatic_assert(sizeof(%s) == %u, \"as in .NET\");\n", name, type->size);
}

const char *write_c_header(Frontend *frontend) {
    Arena arena = {0};
    Header header = {frontend, &arena, .names = {.arena = &arena}, .structs = {.arena = &arena}};
    Buffer functions = {.arena = &arena};
    FOR_EACH (entry, &frontend->program->entry_points) take_name(&header, &header.taken, entry.name);
    FOR_EACH (entry, &frontend->program->entry_points) {
        const Method *method = method_source(entry.method)->subject;
        const char *parameters = parameter_list(&header, method->parameters.items, method->parameters.count,
                                                method_definition(method), WITH_TYPEDEFS);
        const char *declarator = arena_format(&arena, "%s(%s)", entry.name, parameters);
        buffer_format(&functions, "%s;\n", declare(&header, method->result, declarator, WITH_TYPEDEFS));
    }
    FOR_EACH (type, &header.wanted) define_struct(&header, type);
    const char *text = arena_format(frontend->arena,
                                    C_HEADER_MARK "\n#pragma once\n\n"
                                                  "#include <assert.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n"
                                                  "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s%s%s%s\n"
                                                  "#ifdef __cplusplus\n}\n#endif\n",
                                    buffer_text(&header.names), buffer_text(&header.structs),
                                    header.names.size ? "\n" : "", buffer_text(&functions));
    arena_free(&arena);
    return text;
}
