#include "backend/trace-tables.h"

typedef struct Site {
    uint32_t start_offset;
    int32_t handler;
    Piece *inlined;
} Site;

typedef VECTOR(Site) SiteList;

// Instances of a generic method have one name, so they share their frames.
typedef struct FrameKey {
    Piece *type, *method, *caller;
} FrameKey;

static bool is_shown(const Method *method) {
    return !(method->flags & METHOD_IS_HIDDEN) && method->trace_type && method->trace_name;
}

static Piece *inlined_frame(Linker *linker, const Method *method, Piece *caller) {
    Arena *arena = linker->arena;
    FrameKey key = {shared_text(linker, method->trace_type), shared_text(linker, method->trace_name), caller};
    Piece *frame = bytes_map_get(&linker->inlined_frames, &key, sizeof key);
    if (frame) return frame;
    frame = piece_new(arena, REGION_TRACE_TABLES, NULL, sizeof(InlinedFrame), _Alignof(InlinedFrame));
    piece_set_relative(arena, frame, offsetof(InlinedFrame, name.type), key.type);
    piece_set_relative(arena, frame, offsetof(InlinedFrame, name.method), key.method);
    piece_set_relative(arena, frame, offsetof(InlinedFrame, caller), caller);
    bytes_map_put(arena, &linker->inlined_frames, &key, sizeof key, frame);
    return frame;
}

// Neighbours that differ only in what stack traces hide become one site.
static SiteList sites_of(Linker *linker, const Code *code) {
    SiteList sites = {0};
    VECTOR(const Method *) callees = {0};
    Site previous = {.handler = NO_HANDLER};
    FOR_EACH (range, &code->ranges) {
        for (const InlineSite *site = range.site; site; site = site->caller)
            if (is_shown(site->method)) PUSH(linker->arena, &callees, site->method);
        Piece *inlined = NULL;
        while (callees.count) inlined = inlined_frame(linker, POP(&callees), inlined);
        if (range.handler == previous.handler && inlined == previous.inlined) continue;
        previous = (Site){range.start_offset, range.handler, inlined};
        PUSH(linker->arena, &sites, previous);
    }
    return sites;
}

static void refer_to_handler(Arena *arena, Piece *piece, size_t offset, Piece *handlers, int32_t index) {
    if (index == NO_HANDLER) return;
    piece_refer(arena, piece, REFERENCE_RELATIVE, offset, (Place){handlers, index * (int32_t)sizeof(HandlerEntry)});
}

static Place test_of(const Linker *linker, const Handler *handler) {
    if (handler->kind == HANDLER_FILTER) return place_of_method(linker, handler->filter);
    return (Place){piece_of_type(linker, handler->caught), 0};
}

static Piece *handler_table(Linker *linker, const Code *code) {
    if (!code->handlers.count) return NULL;
    Arena *arena = linker->arena;
    HandlerEntry *entries = NEW_ARRAY(arena, HandlerEntry, code->handlers.count);
    Piece *table =
        piece_new(arena, REGION_TRACE_TABLES, entries, code->handlers.count * sizeof *entries, _Alignof(HandlerEntry));
    FOR_EACH (entry, &code->handlers) {
        entries[entry_index] = (HandlerEntry){
            .kind = entry.handler->kind, .entry_offset = entry.entry_offset, .shared_offset = entry.shared_offset};
        size_t start = entry_index * sizeof *entries;
        piece_refer(arena, table, REFERENCE_RELATIVE, start + offsetof(HandlerEntry, test),
                    test_of(linker, entry.handler));
        refer_to_handler(arena, table, start + offsetof(HandlerEntry, outer), table, entry.outer);
    }
    return table;
}

static Piece *site_table(Linker *linker, const Code *code) {
    Arena *arena = linker->arena;
    SiteList sites = sites_of(linker, code);
    if (!sites.count && !code->is_frameless) return NULL;
    size_t size = sizeof(CodeSites) + sites.count * sizeof(CodeSite);
    CodeSites *contents = arena_allocate(arena, size);
    contents->is_frameless = code->is_frameless;
    contents->count = sites.count;
    if (!sites.count) return shared_constant(linker, contents, size, _Alignof(CodeSites));

    Piece *table = piece_new(arena, REGION_TRACE_TABLES, contents, size, _Alignof(CodeSites));
    Piece *handlers = handler_table(linker, code);
    FOR_EACH (site, &sites) {
        contents->sites[site_index].start_offset = site.start_offset;
        size_t start = sizeof(CodeSites) + site_index * sizeof(CodeSite);
        refer_to_handler(arena, table, start + offsetof(CodeSite, handler), handlers, site.handler);
        piece_set_relative(arena, table, start + offsetof(CodeSite, inlined), site.inlined);
    }
    return table;
}

void link_sites(Linker *linker, const Method *method, const Code *code) {
    Piece *sites = site_table(linker, code);
    linker->sites[method->id] = sites;
    piece_refer(linker->arena, linker->methods[method->id], REFERENCE_KEEP, 0, (Place){sites, 0});
}

Piece *function_table(Linker *linker, const PieceList *functions) {
    Arena *arena = linker->arena;
    Piece *table =
        piece_new(arena, REGION_TRACE_TABLES, NULL, functions->count * sizeof(FunctionEntry), _Alignof(FunctionEntry));
    FOR_EACH (function, functions) {
        const Method *method = function->method;
        size_t start = function_index * sizeof(FunctionEntry);
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, code), function);
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, sites), linker->sites[method->id]);
        if (!is_shown(method)) continue;
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, name.type),
                           shared_text(linker, method->trace_type));
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, name.method),
                           shared_text(linker, method->trace_name));
    }
    return table;
}
