// Runs IR at build time, over a model of memory. An address is a chunk and an offset, never a number, and each access
// is checked against its chunk. So the code that runs can neither touch nor learn anything outside the model.
// Whatever is not certain to give the same result at run time makes the sandbox give up.
#pragma once

#include "ir/function.h"

typedef enum ChunkKind {
    CHUNK_OBJECT,     // Made in the sandbox.
    CHUNK_FRAME,      // A slot or a stack allocation.
    CHUNK_OWN_STATIC, // A copy of `data`, which is a static of the type that is being initialised.
    CHUNK_DATA,       // Any other `data`. Only what never changes can be read.
    CHUNK_DESCRIPTOR, // Of `described`.
    CHUNK_CODE,       // Of `method`.
} ChunkKind;

typedef struct Chunk Chunk;
struct Chunk {
    ChunkKind kind;
    uint32_t size;
    uint8_t *bytes;
    Chunk **targets; // By word, or null. A word that has a target is an address, and its bytes are the offset.
    Type *type;      // Set if it is an object.
    Data *data;
    Type *described;
    Method *method;
    bool is_listed; // write_image has come across it.
};

// A number in the form of Location.integer or, if it has a target, an address.
typedef struct Word {
    int64_t bits;
    Chunk *target;
} Word;

typedef struct Sandbox Sandbox;
struct Sandbox {
    Arena arena;
    Program *program;
    Type *type;           // Whose static constructor runs.
    const Sandbox *outer; // The sandbox that is waiting for this type to be initialised.
    // Decides how another type is initialised.
    void (*decide)(Type *type, const Sandbox *outer);
    const char *obstacle; // Why the sandbox gave up, as a clause: "it throws". After that, all results are meaningless.
    int64_t steps_left, bytes_left;
    uint32_t depth;          // Of calls, those in outer sandboxes included.
    Map chunks;              // By the address of the Data, Type or Method.
    Map idle_frames;         // By method id.
    VECTOR(Chunk *) statics; // The type's own, in the order of their first use.
};

// sandbox-memory.c

// The first obstacle stays.
void give_up(Sandbox *sandbox, const char *format, ...) __attribute__((format(printf, 2, 3)));
void spend_steps(Sandbox *sandbox, uint64_t count);

Word pointer_to_data(Sandbox *sandbox, Data *data, int64_t offset);
Word address_of_descriptor(Sandbox *sandbox, Type *type);
Word address_of_code(Sandbox *sandbox, Method *method);
// These give zeroed memory, or null after giving up. `length` counts only for an array or a string.
Word allocate_frame_chunk(Sandbox *sandbox, uint64_t size_in_bytes);
Word allocate_object(Sandbox *sandbox, Type *type, int64_t length);
// The exact type of an object. Null after giving up.
Type *type_of_object(Sandbox *sandbox, Word object);

Word load_word(Sandbox *sandbox, Word address, Storage storage);
void store_word(Sandbox *sandbox, Word address, Storage storage, Word value);
// The blocks may overlap.
void copy_block(Sandbox *sandbox, Word to, Word from, uint64_t size_in_bytes);
void fill_block(Sandbox *sandbox, Word to, uint8_t value, uint64_t size_in_bytes);
// Bytes that hold no address. Null after giving up.
const uint8_t *read_block(Sandbox *sandbox, Word from, uint64_t size_in_bytes);

// sandbox-execute.c

// Runs a method that has neither parameters nor results.
void sandbox_run(Sandbox *sandbox, Method *method);

// sandbox-natives.c

// Does what a function of the runtime would.
Word call_native(Sandbox *sandbox, const Method *method, const Word *arguments, uint32_t count);

// sandbox-image.c

// Writes the type's statics, and the objects that they reach, into the program's data. If it gives up, it has
// changed nothing. At most `most_zeros` of the bytes may be in words that are zero.
void write_image(Sandbox *sandbox, uint64_t most_bytes, uint64_t most_zeros);
