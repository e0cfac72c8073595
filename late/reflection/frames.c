// Says which method each frame of a stack trace has. corlib-stubs/Reflection/LateFrames.cs is the other side.
#include "runtime/exceptions/frames.h"

#include "frontend/load/definitions.h"
#include "frontend/read/cargo.h"
#include "late/early-names.h"
#include "late/memory.h"
#include "late/reflection/types.h"

typedef struct ListedFrame {
    uintptr_t address;
    FrameMethod method;      // Zero for a dynamic method.
    const char *type, *name; // As in MethodName.
    const char *file;        // Or null.
    uint32_t line;
    uint32_t was_thrown_again; // The frames after this one are those of a later throw.
} ListedFrame;

typedef struct Listing {
    ListedFrame *frames;
    size_t count, capacity;
} Listing;

size_t pencil_late_list_frames(const uintptr_t *addresses, size_t count, ListedFrame *frames, size_t capacity);
const TypeDescriptor *pencil_late_frame_owner(FrameMethod method, Token *token);

static FrameMethod method_of_function(const FunctionEntry *function) {
    if (!is_early_code(relative_target(&function->code))) return (uintptr_t)((const LateFunction *)function)->method;
    const NameId *names = relative_target(&late_index()->functions);
    NameId id = names[function - (const FunctionEntry *)relative_target(&pencil_image.functions)];
    StableName name = ((const IndexEntry *)((const uint8_t *)relative_target(&late_index()->entries) + id))->name;
    return early_frame_method(name.assembly, name.number);
}

// A thunk or a stub has no name at all.
static void add_frame(Listing *listing, ListedFrame frame, const MethodName *name, const SourceFrame *source) {
    frame.type = relative_target(&name->type);
    frame.name = relative_target(&name->method);
    if (!frame.name && !*frame.type) return;
    if (source) frame.file = relative_target(&source->frame.name.method), frame.line = source->line;
    if (listing->count < listing->capacity) listing->frames[listing->count] = frame;
    listing->count++;
}

static void list_frames_at(Listing *listing, uintptr_t address) {
    const FunctionEntry *function = function_at(address);
    if (!function) return;
    const CodeSite *site = site_at(function, address);
    const SourceFrame *source = NULL;
    for (const InlinedFrame *inlined = site ? relative_target(&site->inlined) : NULL; inlined;
         inlined = relative_target(&inlined->caller)) {
        const FrameMethod *method = inlined->name.type ? relative_target(&((const KnownFrame *)inlined)->method) : NULL;
        if (method) add_frame(listing, (ListedFrame){.address = address, .method = *method}, &inlined->name, source);
        source = inlined->name.type ? NULL : (const SourceFrame *)inlined;
    }
    add_frame(listing, (ListedFrame){.address = address, .method = method_of_function(function)}, &function->name,
              source);
}

// The addresses are as for pencil_format_trace. Gives the number of frames, and stores those that there is room for.
// It needs no request.
size_t pencil_late_list_frames(const uintptr_t *addresses, size_t count, ListedFrame *frames, size_t capacity) {
    Listing listing = {frames, 0, capacity};
    for (size_t i = 0; i < count; i++) {
        if (addresses[i])
            list_frames_at(&listing, addresses[i] - 1);
        else if (listing.count && listing.count <= capacity)
            frames[listing.count - 1].was_thrown_again = true;
    }
    return listing.count;
}

typedef struct Question {
    FrameMethod method;
    Token *token;
} Question;

static uintptr_t find_owner(Late *late, const void *request) {
    const Question *question = request;
    FrameMethod method = question->method;
    const MethodDefinition *definition = method % 2 ? NULL : method_definition((const Method *)method);
    Assembly *assembly = definition ? definition->owner->assembly : carried_assembly(late->frontend, method >> 33);
    if (!assembly) return 0;
    Token token = *question->token = definition ? definition->token : (Token)(method >> 1);
    const Definition *owner = load_definition(assembly, metadata_owner(&assembly->metadata, token));
    return (uintptr_t)checked_descriptor(late, owner->type);
}

// As on .NET, a frame's method is the definition, without type arguments.
const TypeDescriptor *pencil_late_frame_owner(FrameMethod method, Token *token) {
    return (const TypeDescriptor *)late_request(find_owner, &(Question){method, token});
}
