#include "backend/native/symbols.h"

#include "backend/native/frame-records.h"

static const char *key_of(const LinkedCode *linked, const char *scope, const char *name) {
    return scope ? arena_format(linked->context.arena, "%s %s", scope, name) : name;
}

// What a scope does not define itself, it takes from outside.
static const char *visible_key(const LinkedCode *linked, const char *scope, const char *name) {
    const char *key = key_of(linked, scope, name);
    return !scope || string_map_get(&linked->offered, key) ? key : name;
}

NativeSymbol *offered_symbol(const LinkedCode *linked, const char *scope, const char *name) {
    return string_map_get(&linked->offered, visible_key(linked, scope, name));
}

NativeSymbol *defined_symbol(const LinkedCode *linked, const char *scope, const char *name) {
    return string_map_get(&linked->defined, visible_key(linked, scope, name));
}

// Objects come in the order of their ranks.
void offer_symbols(LinkedCode *linked, NativeObject *object) {
    Arena *arena = linked->context.arena;
    for (uint32_t i = 0; i < object->symbol_count; i++) {
        NativeSymbol *symbol = &object->symbols[i];
        if (!symbol->is_global) continue;
        if (object->rank == RANK_USER && (symbol->kind == SYMBOL_UNDEFINED || symbol->base.is_weak))
            string_map_put(arena, &linked->wanted, symbol->base.name, symbol);
        if (symbol->kind == SYMBOL_UNDEFINED) continue;
        const char *key = key_of(linked, object->scope, symbol->base.name);
        if (!string_map_get(&linked->offered, key)) string_map_put(arena, &linked->offered, key, symbol);
    }
}

typedef enum Strength { STRENGTH_OF_REPETITION, STRENGTH_OF_WEAK, STRENGTH_OF_COMMON, STRENGTH_OF_STRONG } Strength;

static Strength strength_of(const NativeSymbol *symbol) {
    if (symbol->kind == SYMBOL_IN_SECTION && symbol->object->sections[symbol->section_index].is_repetition)
        return STRENGTH_OF_REPETITION;
    if (symbol->kind == SYMBOL_COMMON) return STRENGTH_OF_COMMON;
    return symbol->base.is_weak ? STRENGTH_OF_WEAK : STRENGTH_OF_STRONG;
}

// Common symbols of one name become one, which is as large and as aligned as any.
static bool wins_over(LinkedCode *linked, const NativeSymbol *symbol, NativeSymbol *earlier) {
    if (symbol->object->rank != earlier->object->rank) return symbol->object->rank < earlier->object->rank;
    Strength strength = strength_of(symbol);
    if (strength != strength_of(earlier)) return strength > strength_of(earlier);
    if (strength == STRENGTH_OF_COMMON) {
        if (earlier->base.size < symbol->base.size) earlier->base.size = symbol->base.size;
        if (earlier->base.value < symbol->base.value) earlier->base.value = symbol->base.value;
    }
    bool is_same_number =
        symbol->base.is_absolute && earlier->base.is_absolute && symbol->base.value == earlier->base.value;
    if (strength == STRENGTH_OF_STRONG && symbol->object->rank == RANK_USER && !is_same_number)
        report_error(linked->context.diagnostics, "%s: it defines %s, and so does %s", symbol->object->name,
                     symbol->base.name, earlier->object->name);
    return false;
}

static void define_symbol(LinkedCode *linked, NativeSymbol *symbol) {
    const NativeObject *object = symbol->object;
    const char *key = key_of(linked, object->scope, symbol->base.name);
    NativeSymbol *earlier = string_map_get(&linked->defined, key);
    if (!earlier || wins_over(linked, symbol, earlier))
        string_map_put(linked->context.arena, &linked->defined, key, symbol);
    if (object->rank == RANK_USER && strength_of(symbol) >= STRENGTH_OF_COMMON && string_map_get(&linked->exports, key))
        report_error(linked->context.diagnostics, "%s: it defines %s, which the program exports too", object->name,
                     key);
}

// A repeated group stays, but its symbols lose to those of the first, so nothing reaches it.
static void claim_groups(LinkedCode *linked, NativeObject *object) {
    for (uint32_t i = 0; i < object->section_count; i++) {
        NativeSection *section = &object->sections[i];
        if (!section->group) continue;
        const NativeObject *owner = string_map_get(&linked->groups, section->group);
        if (!owner) string_map_put(linked->context.arena, &linked->groups, section->group, object);
        section->is_repetition = owner && owner != object;
    }
}

void load_object(LinkedCode *linked, NativeObject *object) {
    const NativeContext *context = &linked->context;
    if (object->is_loaded || context->diagnostics->error) return;
    object->is_loaded = true;
    if (!object->sections && !read_object_sections(context, object)) return;
    PUSH(context->arena, &linked->loaded, object);
    claim_groups(linked, object);
    // A kernel has no unwinder that reads them.
    if (!linked->options.target.is_privileged) split_frame_records(context, object, &linked->made_sections);
    for (uint32_t i = 0; i < object->symbol_count; i++)
        if (object->symbols[i].is_global && object->symbols[i].kind != SYMBOL_UNDEFINED)
            define_symbol(linked, &object->symbols[i]);
}

void require_symbol(LinkedCode *linked, const char *scope, const char *name) {
    const NativeSymbol *offered = offered_symbol(linked, scope, name), *defined = defined_symbol(linked, scope, name);
    if (offered && (!defined || defined->object->rank > offered->object->rank)) load_object(linked, offered->object);
}

// Even a reference that nothing reaches loads a member. Libraries count on that to bring in what replaces a weak
// definition.
void load_needed_members(LinkedCode *linked) {
    while (linked->followed_count < linked->loaded.count) {
        const NativeObject *object = linked->loaded.items[linked->followed_count++];
        for (uint32_t i = 0; i < object->symbol_count; i++) {
            const NativeSymbol *symbol = &object->symbols[i];
            if (!symbol->is_global || symbol->kind != SYMBOL_UNDEFINED) continue;
            const char *name = symbol->base.name;
            if (object->rank == RANK_USER && string_map_get(&linked->exports, name)) continue;
            // A shared C library would have all that a weak reference asks about, so a static one does too.
            bool is_probe = object->rank == RANK_USER && !is_offered_by_user(linked, name);
            if (!symbol->base.is_weak || is_probe) require_symbol(linked, object->scope, name);
        }
    }
}
