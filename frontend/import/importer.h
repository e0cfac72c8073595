// The importer builds one method's IR at a time, whenever it is asked to. This is what it keeps between methods, and
// what it needs from the parts after it. import.h is the way in for a body of CIL.
#pragma once

#include "frontend/import/builder.h"
#include "frontend/load/signatures.h"

// The importer's only calls upward. frontend/bodies.c fills them in.
typedef struct ImportHooks {
    // As Loader.load_body, for a callee that the importer wants to look into.
    Function *(*load_body)(void *frontend, Method *method);
    // Expands a call in place, if the compiler supplies the method. Otherwise it returns false.
    bool (*expand_intrinsic)(Builder *builder, Method *method);
    // calli through an unmanaged function pointer.
    void (*import_native_call)(Builder *builder, const Signature *signature, Location *code);
    // What ldftn gives: the method, or a callback for native code to call.
    Method *(*native_entry)(Frontend *frontend, Method *method);
} ImportHooks;

// A method or a field whose handle the program takes.
typedef struct NamedMember {
    Type *owner;
    MethodDefinition *method;
    TypeList arguments;
    Token field;
    Method *code; // What a delegate to it points to, if that is how it is named.
} NamedMember;

typedef struct ImporterState {
    const ImportHooks *hooks;
    bool names_variables;           // From metadata and PDBs, for people to read.
    uint32_t depth;                 // Importing one method can import another, to see whether it returns a constant.
    VECTOR(Arena *) scratch_arenas; // One for each depth.

    // What the bodies so far have mentioned or assumed.
    VECTOR(NamedMember) named_members; // A handle is an index into these.
    BytesMap native_signatures;        // Of calls through unmanaged pointers.
    BytesMap interned;                 // See intern_at_run_time.
    Map problems;                      // By the id of the string that an `unsupported` instruction throws.
    MethodList one_thread_bodies;      // Built on the assumption that the program has one thread.
} ImporterState;

void open_importer(Frontend *frontend, const ImportHooks *hooks);
void close_importer(Frontend *frontend);

// A builder for the method, which has no function yet.
Builder start_body(Frontend *frontend, Method *method);
// Simplifies the builder's function and makes it the method's body, unless there has been an error. Gives that body.
Function *finish_body(Builder *builder);
// In place of that, keeps the function in the method's source as it is.
void leave_unsimplified(Builder *builder);

// What a static method of the library without parameters returns, if that is always one constant. Otherwise null.
// Feature switches, hardware tests and messages fold this way.
const Location *constant_result(Frontend *frontend, Method *method);
