using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Pencil;

/// <summary>Runs each static constructor once, and remembers if it failed.</summary>
[StackTraceHidden]
static unsafe class StaticConstructors
{
    enum Progress : ulong
    {
        Done,
        NotStarted,
        Running,
        Failed,
    }

    /// <summary>The mirror of ClassInitializer in abi/type.h.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct Initializer
    {
        public Progress Progress;
        public delegate*<void> Constructor;
        public TypeDescriptor* Type;
        public nint Failure;
    }

    // In a cycle of constructors, the type is used as far as it has got (ECMA-335 II.10.5.3.3).
    [Export("pencil_run_initializer")]
    static void Run(Initializer* initializer)
    {
        if (initializer->Progress == Progress.NotStarted)
        {
            initializer->Progress = Progress.Running;
            try
            {
                initializer->Constructor();
                initializer->Progress = Progress.Done;
            }
            catch (Exception cause)
            {
                // The cause itself is the failure if there is no memory to wrap it.
                initializer->Progress = Progress.Failed;
                initializer->Failure = Objects.AddressOf(cause);
                initializer->Failure = Objects.AddressOf(new TypeInitializationException(Failures.DefinitionName(initializer->Type), cause));
            }
        }
        if (initializer->Progress == Progress.Failed)
            throw Unsafe.As<Exception>(Objects.At(initializer->Failure));
    }
}
