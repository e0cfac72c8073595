#include "ir/display-name.h"

#include <string.h>

enum { LONGEST_GENERATED_NAME = 1000 };

// `<origin>suffix`, where the origin is the name of a method and may have this form too.
typedef struct GeneratedName {
    const char *origin, *suffix; // Null if the name has another form.
    int origin_length;
} GeneratedName;

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static GeneratedName split_name(const char *name) {
    if (*name != '<' || strlen(name) > LONGEST_GENERATED_NAME) return (GeneratedName){0};
    int depth = 0;
    for (const char *next = name; *next; next++) {
        depth += (*next == '<') - (*next == '>');
        if (!depth) return (GeneratedName){name + 1, next + 1, (int)(next - name - 1)};
    }
    return (GeneratedName){0};
}

static bool is_closure(const char *type_name) {
    return strcmp(type_name, "<>c") == 0 || starts_with(type_name, "<>c__");
}

static bool is_state_machine(const char *type_name) {
    GeneratedName name = split_name(type_name);
    return name.origin_length && name.suffix[0] == 'd' && strchr("_`", name.suffix[1]);
}

bool is_generated_holder(const char *type_name) { return is_closure(type_name) || is_state_machine(type_name); }

static const char *unmangle(Arena *arena, const char *name, const char *arguments);

// `arguments` go after the name of the method that the user declared.
static const char *origin_name(Arena *arena, const char *origin, const char *arguments) {
    const char *plain = unmangle(arena, origin, arguments);
    return plain ? plain : arena_format(arena, "%s%s", origin, arguments);
}

static const char *unmangle(Arena *arena, const char *name, const char *arguments) {
    if (strcmp(name, "<Main>$") == 0) return "Main";
    GeneratedName parts = split_name(name);
    bool is_lambda = parts.origin_length && starts_with(parts.suffix, "b__");
    if (!is_lambda && !(parts.origin_length && starts_with(parts.suffix, "g__"))) return NULL;
    const char *origin = origin_name(arena, arena_format(arena, "%.*s", parts.origin_length, parts.origin), arguments);
    if (is_lambda) return arena_format(arena, "%s.lambda%s", origin, strrchr(parts.suffix, '_') + 1);
    const char *local_name = parts.suffix + strlen("g__");
    return arena_format(arena, "%s.%.*s", origin, (int)strcspn(local_name, "|"), local_name);
}

static const char *member_name(Arena *arena, const char *holder, const char *name, const char *arguments) {
    if (!holder || !is_state_machine(holder)) return unmangle(arena, name, arguments);
    GeneratedName parts = split_name(holder);
    char *origin = arena_format(arena, "%.*s", parts.origin_length, parts.origin);
    for (char *dash = origin; (dash = strchr(dash, '-'));) *dash = '.'; // A type's name cannot have dots.
    return arena_format(arena, "%s.%s", origin_name(arena, origin, arguments), name);
}

const char *member_display_name(Arena *arena, const char *holder, const char *name) {
    return member_name(arena, holder, name, "");
}

// A holder repeats the type arguments of its home, and adds those of the method that its code was written in.
static const char *method_arguments_of(Arena *arena, const Type *holder, uint32_t home_count) {
    Buffer text = {.arena = arena};
    for (uint32_t i = home_count; i < holder->arguments.count; i++) {
        buffer_print(&text, i == home_count ? "<" : ", ");
        type_print_name(&text, holder->arguments.items[i]);
    }
    if (text.size) buffer_print(&text, ">");
    return buffer_text(&text);
}

// A local function takes the variables that it captures in further parameters.
static bool is_captured(const Type *parameter) {
    return parameter->kind == TYPE_BYREF && parameter->element->name && is_closure(parameter->element->name);
}

Method displayed_method(Arena *arena, const Method *method) {
    Method shown = {.name = method->name,
                    .role = method->role,
                    .flags = method->flags & METHOD_IS_STATIC,
                    .owner = method->owner,
                    .arguments = method->arguments,
                    .parameters = method->parameters};
    const Type *owner = method->owner;
    const Type *home = owner;
    while (home && home->enclosing && is_generated_holder(home->name)) home = home->enclosing;
    if (!home || (home == owner && *method->name != '<')) return shown;
    uint32_t home_count =
        home->arguments.count < owner->arguments.count ? home->arguments.count : owner->arguments.count;
    const char *name = member_name(arena, home == owner ? NULL : owner->name, method->name,
                                   method_arguments_of(arena, owner, home_count));
    if (!name) return shown;
    shown.name = name;
    shown.owner = arena_copy(arena, home, sizeof *home);
    shown.owner->arguments = (TypeList){owner->arguments.items, home_count, home_count};
    while (shown.parameters.count && is_captured(LAST(&shown.parameters))) shown.parameters.count--;
    return shown;
}

const char *method_display_name(Arena *arena, const Method *method) {
    Method shown = displayed_method(arena, method);
    return method_name(arena, &shown);
}
