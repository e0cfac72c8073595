// AssemblyLoadContext.Unloading is raised at exit. Adding a handler hooks it to ProcessExit, so a program that
// adds none carries no AssemblyLoadContext.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

namespace Pencil;

[Alias("System.AppDomain")]
sealed class ExitingDomain
{
    public EventHandler? ProcessExit;
}

[Alias("System.Runtime.Loader.AssemblyLoadContext")]
sealed class UnloadingContext
{
    extern void add__unloading(Action<AssemblyLoadContext>? handler);

    static extern void OnProcessExit();

    [Replace]
    public void add_Unloading(Action<AssemblyLoadContext>? handler)
    {
        add__unloading(handler);
        ref EventHandler? exiting = ref Unsafe.As<ExitingDomain>(AppDomain.CurrentDomain).ProcessExit;
        for (EventHandler? later = exiting; Interlocked.CompareExchange(ref exiting, Unload + later, later) != later;)
            later = exiting;

        static void Unload(object? sender, EventArgs arguments) => OnProcessExit();
    }
}
