// Each stretch of a function's code gets its handler and a chain of the methods that are inlined there, innermost
// first. Chains share their tails, across all functions.
#include "backend/link/trace-tables.h"

#include <string.h>

#include "backend/codegen/source-map.h"

typedef struct Site {
    uint32_t start_offset;
    int32_t handler;
    Piece *inlined;
} Site;

typedef VECTOR(Site) SiteList;

// Instances of a generic method have one name, so they share their frames.
typedef struct FrameKey {
    Piece *type, *method, *caller, *identity;
    uint64_t line;
} FrameKey;

static bool is_shown(const Method *method) {
    return !(method->flags & METHOD_IS_HIDDEN) && method->trace_type && method->trace_name;
}

// In an open program, a method that the text of a trace hides still has a StackFrame, unless it is a thunk or a stub.
static bool is_listed(const Linker *linker, const Method *method) {
    return is_shown(method) || (linker->program->is_open && method->trace_type);
}

// The class library inlines so many hidden methods that their frames would cost much. .NET mostly inlines them too.
static bool is_listed_inline(const Linker *linker, const Method *method) {
    return method->flags & METHOD_IS_FRAMEWORK ? is_shown(method) : is_listed(linker, method);
}

// The piece that holds its FrameMethod. Null in a closed program.
static Piece *identity_of(Linker *linker, const Method *method) {
    const Speller *speller = linker->program->speller;
    if (!linker->neighbours && !speller) return NULL;
    FrameMethod identity = (uintptr_t)method;
    if (!linker->neighbours)
        identity = early_frame_method(speller->spell_method(method).assembly, speller->spell_method(method).number);
    return shared_constant(linker, &identity, sizeof identity, sizeof identity);
}

// Whether the program can ask for the assembly of a frame. Only then do the tables name assemblies.
static bool names_assemblies(const Linker *linker) {
    if (linker->program->is_open) return true;
    const RuntimeSymbol *finder = runtime_find(linker->runtime, ASSEMBLY_FINDER_SYMBOL);
    return finder && linker->sections[finder->section->id];
}

// The piece that holds the `type` of the method's MethodName. Null if the method needs none.
static Piece *owner_name(Linker *linker, const Method *method) {
    if (!names_assemblies(linker)) return is_shown(method) ? shared_text(linker, method->trace_type) : NULL;
    Arena *arena = linker->arena;
    Piece *assembly = shared_text(linker, method->trace_assembly);
    const char *text = is_listed(linker, method) ? method->trace_type : "";
    Buffer key = {.arena = arena};
    buffer_format(&key, "%s\n%s", method->trace_assembly ? method->trace_assembly : "", text);
    Piece *piece = bytes_map_get(&linker->owner_names, key.bytes, key.size);
    if (piece) return piece;
    size_t text_size = strlen(text) + 1;
    OwnerName *contents = arena_allocate(arena, sizeof *contents + text_size);
    memcpy(contents->text, text, text_size);
    piece = piece_new(arena, REGION_TRACE_TABLES, contents, sizeof *contents + text_size, _Alignof(OwnerName));
    piece_set_relative(arena, piece, offsetof(OwnerName, assembly), assembly);
    bytes_map_put(arena, &linker->owner_names, key.bytes, key.size, piece);
    return piece;
}

static void set_name(Linker *linker, Piece *piece, size_t offset, Piece *owner, Piece *method) {
    Place type = {owner, names_assemblies(linker) ? offsetof(OwnerName, text) : 0};
    piece_refer(linker->arena, piece, REFERENCE_RELATIVE, offset + offsetof(MethodName, type), type);
    piece_set_relative(linker->arena, piece, offset + offsetof(MethodName, method), method);
}

static Piece *shared_frame(Linker *linker, FrameKey key) {
    Arena *arena = linker->arena;
    Piece *frame = bytes_map_get(&linker->inlined_frames, &key, sizeof key);
    if (frame) return frame;
    const SourceFrame *contents =
        key.line ? arena_copy(arena, &(SourceFrame){.line = (uint32_t)key.line}, sizeof *contents) : NULL;
    size_t size = contents ? sizeof *contents : linker->program->is_open ? sizeof(KnownFrame) : sizeof(InlinedFrame);
    frame = piece_new(arena, REGION_TRACE_TABLES, contents, size, _Alignof(SourceFrame));
    piece_set_relative(arena, frame, offsetof(KnownFrame, method), key.identity);
    set_name(linker, frame, offsetof(InlinedFrame, name), key.type, key.method);
    piece_set_relative(arena, frame, offsetof(InlinedFrame, caller), key.caller);
    bytes_map_put(arena, &linker->inlined_frames, &key, sizeof key, frame);
    return frame;
}

// The chain for a place in the method that `site` names. Null if it would be empty.
static Piece *frames_at(Linker *linker, const Method *function, const InlineSite *site, uint32_t cil_offset) {
    const Method *method = method_at(site, function);
    Piece *frames = site ? frames_at(linker, function, site->caller, site->cil_offset) : NULL;
    if (!is_listed_inline(linker, method)) return frames;
    Piece *name = site && is_shown(method) ? shared_text(linker, method->trace_name) : NULL;
    if (site)
        frames =
            shared_frame(linker, (FrameKey){owner_name(linker, method), name, frames, identity_of(linker, method), 0});
    if (!method->lines) return frames;
    const SourceLine *line = source_line_at(method->lines, cil_offset);
    return shared_frame(linker, (FrameKey){NULL, shared_text(linker, line->file), frames, NULL, line->line});
}

// Exception.Source names the assembly of the innermost method, even if stack traces hide that.
static Piece *chain_at(Linker *linker, const Method *function, const InlineSite *site, uint32_t cil_offset) {
    Piece *frames = frames_at(linker, function, site, cil_offset);
    if (!names_assemblies(linker)) return frames;
    const InlineSite *shown = site;
    while (shown && !is_listed_inline(linker, shown->method)) shown = shown->caller;
    const Method *innermost = method_at(site, function);
    if (shared_text(linker, innermost->trace_assembly) ==
        shared_text(linker, method_at(shown, function)->trace_assembly))
        return frames;
    return shared_frame(linker, (FrameKey){owner_name(linker, innermost), NULL, frames, NULL, 0});
}

// Neighbours that differ only in what stack traces hide become one site.
static void add_site(Arena *arena, SiteList *sites, Site site) {
    if (sites->count && LAST(sites).start_offset == site.start_offset) sites->count--;
    Site previous = sites->count ? LAST(sites) : (Site){.handler = NO_HANDLER};
    if (site.handler != previous.handler || site.inlined != previous.inlined) PUSH(arena, sites, site);
}

// Merges the code's ranges with the points of its source map, if it has one. The handlers come from the ranges. The
// inlined methods and lines come from the map, which is finer.
static SiteList sites_of(Linker *linker, const Piece *function, const Code *code) {
    SiteList sites = {0};
    const SourceMap *map = function->source;
    Site site = {.handler = NO_HANDLER};
    const CodeRange *range = code->ranges.items;
    for (uint32_t ranges_left = code->ranges.count, next = 0, count = map ? map->points.count : 0;
         ranges_left || next < count;) {
        if (ranges_left && (next == count || range->start_offset <= map->points.items[next].offset)) {
            site = (Site){range->start_offset, range->handler,
                          map ? site.inlined : chain_at(linker, function->method, range->site, 0)};
            range++, ranges_left--;
        } else {
            SourcePoint point = map->points.items[next++];
            site = (Site){point.offset, site.handler, chain_at(linker, function->method, point.site, point.cil_offset)};
        }
        add_site(linker->arena, &sites, site);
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

static Piece *site_table(Linker *linker, const Piece *function, const Code *code) {
    Arena *arena = linker->arena;
    SiteList sites = sites_of(linker, function, code);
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

void link_sites(Linker *linker, Piece *function, const Code *code) {
    function->sites = site_table(linker, function, code);
    piece_refer(linker->arena, function, REFERENCE_KEEP, 0, (Place){function->sites, 0});
    const Buffer *map = &code->frame_map;
    if (map->size) function->frame_map = shared_constant(linker, map->bytes, map->size, 1);
}

Piece *function_table(Linker *linker, const PieceList *functions) {
    Arena *arena = linker->arena;
    Piece *table =
        piece_new(arena, REGION_TRACE_TABLES, NULL, functions->count * sizeof(FunctionEntry), _Alignof(FunctionEntry));
    FOR_EACH (function, functions) {
        const Method *method = function->method;
        size_t start = function_index * sizeof(FunctionEntry);
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, code), function);
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, sites), function->sites);
        piece_set_relative(arena, table, start + offsetof(FunctionEntry, frame_map), function->frame_map);
        set_name(linker, table, start + offsetof(FunctionEntry, name), owner_name(linker, method),
                 is_shown(method) ? shared_text(linker, method->trace_name) : NULL);
    }
    return table;
}
