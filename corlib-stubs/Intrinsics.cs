// What the stubs ask of the compiler. The methods whose names start with May are markers: they do nothing at run time,
// and tell reachability what their caller needs.
using System;

namespace Pencil;

/// <summary>
/// What the compiler expands in place. An argument called constant must be a <c>typeof</c> or fold from one:
/// on such a type the importer folds <c>==</c>, <c>IsValueType</c>, <c>IsEnum</c>, <c>IsPrimitive</c>,
/// <c>IsAssignableFrom</c>, <c>GetEnumUnderlyingType</c> and <c>Nullable.GetUnderlyingType</c>, and it never reads
/// the branches that this makes dead. It also folds a call of a static method without parameters that returns a
/// constant.
/// </summary>
static unsafe class Intrinsics
{
    /// <summary>
    /// Runs the module initialisers, then Main. Returns what Main does or, if Main is void, the value that
    /// <paramref name="exitCode"/> has afterwards.
    /// </summary>
    public static extern int RunMain(string[] arguments, ref int exitCode);

    /// <summary>A constant: whether the output is a library, for which <see cref="RunMain"/> runs no Main.</summary>
    public static extern bool IsLibrary { get; }

    /// <summary>A constant: whether objects or archives are linked into the program.</summary>
    public static extern bool HasLinkedCode { get; }

    /// <summary>The simple name of the input's assembly.</summary>
    public static extern string InputName();

    /// <summary>The ThreadState of abi/thread.h.</summary>
    public static extern byte* ThreadState();

    /// <summary>A zeroed string.</summary>
    public static extern string NewString(nint length);

    /// <summary>
    /// Makes a constant generic definition with one constant argument, by its constructor without parameters.
    /// </summary>
    public static extern object New(Type definition, Type argument);

    /// <summary>
    /// <c>new T()</c>. It throws MissingMethodException for a class without such a public constructor.
    /// </summary>
    public static extern T New<T>();

    /// <summary>
    /// If T is an array of a struct with a constructor without parameters, that constructor's address. Otherwise zero.
    /// </summary>
    public static extern nint ElementConstructor<T>();

    /// <summary>Whether T has no references, floats, padding, overlaps or fields that override Equals.</summary>
    public static extern bool CanCompareBits<T>();

    public static extern bool IsInlineArray<T>();

    /// <summary>Whether <c>ValueTypes.FieldEquals&lt;F&gt;(ref F, ref F)</c> holds of each field in turn.</summary>
    public static extern bool FieldsEqual<T>(ref T a, ref T b);

    /// <summary>Folds <c>hash = ValueTypes.FieldHash&lt;F&gt;(hash, ref F)</c> over the fields.</summary>
    public static extern int HashFields<T>(int hash, ref T value);

    /// <summary>
    /// Whether T, or a base of it below <paramref name="declaring"/>, overrides a method of this constant name.
    /// </summary>
    public static extern bool Overrides<T>(Type declaring, string method);

    /// <summary>
    /// Code with the signature of delegate type T that invokes <c>Delegates.InvocationAt(target, i)</c> for each i from
    /// zero until that is null. A delegate runs as <c>_methodPtr(_target, arguments)</c>; a static one has no target.
    /// </summary>
    public static extern nint MulticastThunk<T>();

    /// <summary>Declares that the caller may box any enum whose type the program can get hold of.</summary>
    public static extern void MayBoxEnums();

    /// <summary>Declares that the caller may box the element of any array.</summary>
    public static extern void MayBoxElements();

    /// <summary>
    /// Declares that the caller may make an array of the type that it is given. This marker, the next two and
    /// <see cref="Catalog"/> open the program, unless each way to them leads through a call that can be proved.
    /// </summary>
    public static extern void MayMakeArrays();

    /// <summary>Declares that the caller may make an object of the type that it is given.</summary>
    public static extern void MayMakeObjects();

    /// <summary>Declares that the caller may marshal the type that it is given.</summary>
    public static extern void MayFindForms();

    /// <summary>
    /// This marker and those below it each declare one use of reflection, so that the catalog gets what that use needs.
    /// </summary>
    public static extern void MayListMembers();

    public static extern void MayUseMembers();

    public static extern void MayReadAttributes();

    public static extern void MayReadResources();

    public static extern void MayFindTypes();

    public static extern void MayBindDelegates();

    public static extern void MayInvokeDelegates();

    public static extern void MayNameDelegates();

    /// <summary>
    /// The addresses of the string literals in reached code outside the class library, and then zero.
    /// </summary>
    public static extern nint* Literals();

    /// <summary>The catalog of abi/catalog.h. A program has reflection if it reaches this.</summary>
    public static extern byte* Catalog();

    /// <summary>
    /// The address of <see cref="LoadedTypeQueries.Make"/> if the program has reflection, and else zero.
    /// </summary>
    public static extern nint ReflectionIfPresent();

    /// <summary>
    /// Runs the type's static constructor, if it has one and the user's code names the type in a <c>typeof</c>. If the
    /// user's code calls RunClassConstructor, this also covers each of the user's types that an object could lead to.
    /// </summary>
    public static extern void RunStaticConstructor(Type type);

    /// <summary>Warns at compile time with this constant message, and throws at run time.</summary>
    [System.Diagnostics.CodeAnalysis.DoesNotReturn]
    public static extern void Unsupported(string message);

    /// <summary>
    /// Opens the program, and does nothing in one that is open. Under <c>--closed</c> it warns, and throws at run time.
    /// The message is this constant and then "needs the late compiler". A closed program has no code after the call.
    /// </summary>
    public static extern void NeedsLateCompiler(string what);

    /// <summary>The processor's conversions, which give the least value for NaN and out of range.</summary>
    public static extern int TruncateToInt32(double value);

    /// <inheritdoc cref="TruncateToInt32"/>
    public static extern long TruncateToInt64(double value);
}
