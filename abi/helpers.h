// The functions that the back end calls by name. Each is a C function of the runtime or an [Export] of the stubs.
#pragma once

// Columns: name, symbol. The comment gives the signature; `type` is a TypeDescriptor.
#define HELPERS(X)                                                                                              \
    X(NEW_OBJECT, "pencil_new_object")               /* object (type): any size, and registers a finalizer */   \
    X(NEW_VECTOR, "pencil_new_vector")               /* object (type, int64 length): T[] or string */           \
    X(IS_INSTANCE, "pencil_is_instance")             /* int32 (object or null, type) */                         \
    X(CHECK_CAST, "pencil_check_cast")               /* void (object or null, type) */                          \
    X(CHECK_UNBOX, "pencil_check_unbox")             /* void (object, type): enums match what underlies them */ \
    X(CHECK_STORE, "pencil_check_store")             /* void (array, object or null) */                         \
    X(RUN_INITIALIZER, "pencil_run_initializer")     /* void (ClassInitializer *) */                            \
    X(COPY_BYTES, "pencil_copy_bytes")               /* void (to, from, uint64 size): they may overlap */       \
    X(COPY_REFERENCES, "pencil_copy_references")     /* the same, by whole words, and marks cards */            \
    X(CLEAR_BYTES, "pencil_clear_bytes")             /* void (to, uint64 size) */                               \
    X(DISPATCH, "pencil_late_dispatch")              /* a virtual call that has no slot: see abi/late.h */      \
    X(FIND_METHOD, "pencil_late_find_method")        /* code (type, uint32 selector, uint32 slot) */            \
    X(THROW, "pencil_throw")                         /* (object or null); none from here on returns */          \
    X(RETHROW, "pencil_rethrow")                     /* (exception) */                                          \
    X(RESUME, "pencil_resume")                       /* (exception, token) */                                   \
    X(THROW_UNSUPPORTED, "pencil_throw_unsupported") /* (string) */                                             \
    X(THROW_NULL_REFERENCE, "pencil_throw_null_reference")                                                      \
    X(THROW_INDEX_OUT_OF_RANGE, "pencil_throw_index_out_of_range")                                              \
    X(THROW_OVERFLOW, "pencil_throw_overflow")                                                                  \
    X(THROW_DIVIDE_BY_ZERO, "pencil_throw_divide_by_zero")

#define AS_HELPER(name, symbol) HELPER_##name,
typedef enum Helper { HELPERS(AS_HELPER) HELPER_COUNT } Helper;
#undef AS_HELPER
