// AssemblyBuilder and its kin: what they make runs, reflection sees it, and what breaks the rules does not load.
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

public interface IShape { int Area(); string Name { get; } }
public interface IMaker { static abstract int Make(); }
public abstract class Animal { public abstract string Sound(); public virtual T Echo<T>(T value) => value; }
public class Closed { public sealed override string ToString() => ""; public void Plain() { } }
public class Outer { public struct Inner { public int Value; } public static int Take(Inner inner, int[,] grid) =>
    inner.Value + grid[1, 1]; }
[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text) : Attribute
{
    public Type? Kind { get; set; }
    public override string ToString() => $"{text}/{Kind?.Name}";
}

static class Program
{
    const TypeAttributes Class = TypeAttributes.Public,
        Struct = Class | TypeAttributes.Sealed | TypeAttributes.SequentialLayout;
    const TypeAttributes Interface = Class | TypeAttributes.Interface | TypeAttributes.Abstract;
    const MethodAttributes Public = MethodAttributes.Public, Static = Public | MethodAttributes.Static;
    const MethodAttributes Virtual = Public | MethodAttributes.Virtual, Abstract = Virtual | MethodAttributes.Abstract;
    const FieldAttributes Field = FieldAttributes.Public, StaticField = Field | FieldAttributes.Static;
    const BindingFlags Declared = (BindingFlags)0x3e;

    static ModuleBuilder NewModule(string name = "Made", AssemblyBuilderAccess access = AssemblyBuilderAccess.Run) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), access).DefineDynamicModule(name);

    // Each opcode is followed by its operand, if it has one.
    static ILGenerator Code(this ILGenerator il, params object[] code)
    {
        for (int i = 0; i < code.Length; i++)
        {
            var op = (OpCode)code[i];
            switch (op.OperandType == OperandType.InlineNone ? null : code[++i])
            {
                case null: il.Emit(op); break;
                case int number: il.Emit(op, number); break;
                case string text: il.Emit(op, text); break;
                case Type type: il.Emit(op, type); break;
                case FieldInfo field: il.Emit(op, field); break;
                case MethodInfo method: il.Emit(op, method); break;
                case ConstructorInfo constructor: il.Emit(op, constructor); break;
                case LocalBuilder local: il.Emit(op, local); break;
            }
        }
        return il;
    }

    static MethodBuilder Method(this TypeBuilder type, string name, MethodAttributes flags, Type? result,
        Type[] parameters,
        params object[] code)
    {
        MethodBuilder method = type.DefineMethod(name, flags, result, parameters);
        if (code.Length > 0)
            method.GetILGenerator().Code(code);
        return method;
    }

    static object? Call(Type type, string name, params object?[] arguments) =>
        type.GetMethod(name)!.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    static CustomAttributeBuilder Note(string text, Type? kind = null) =>
        new(typeof(NoteAttribute).GetConstructors()[0], [text], [typeof(NoteAttribute).GetProperty("Kind")!], [kind]);

    static CustomAttributeBuilder Attribute<T>(object[] arguments, params (string Name, object Value)[] fields) =>
        new(typeof(T).GetConstructor(Type.GetTypeArray(arguments))!, arguments,
            [.. fields.Select(field => typeof(T).GetField(field.Name)!)], [.. fields.Select(field => field.Value)]);

    static string Join<T>(IEnumerable<T> items) => string.Join(", ", items);
    static string Notes(ICustomAttributeProvider owner) =>
        Join(owner.GetCustomAttributes(typeof(NoteAttribute), false));

    static void Show(string label, Func<object?> work, bool showsMessage = false)
    {
        try
        {
            Console.WriteLine($"{label}: {work()}");
        }
        catch (Exception e)
        {
            Console.WriteLine($"{label}: {e.GetType().Name}{(showsMessage ? " " + e.Message : "")}");
        }
    }

    static string Interleaved()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder[] types = [module.DefineType("N.A", Class, null, [typeof(IShape)]),
            module.DefineType("N.B", Class, typeof(Animal))];
        var fields = new List<FieldBuilder>();
        var methods = new List<MethodBuilder>();
        for (int i = 0; i < 6; i++)
        {
            TypeBuilder type = types[i % 2];
            fields.Add(type.DefineField("F" + i, i < 2 ? types[1 - i] : typeof(int), Field));
            methods.Add(type.Method("get_P" + i, Public, typeof(int), [], Ldc_I4, i, Ret));
            type.DefineProperty("P" + i, 0, typeof(int), null).SetGetMethod(methods[i]);
            EventBuilder raised = type.DefineEvent("E" + i, 0, typeof(Action));
            raised.SetAddOnMethod(type.Method("add_E" + i, Public, null, [typeof(Action)], Ret));
            fields[i].SetCustomAttribute(Note("f" + i));
        }
        types[0].DefineMethodOverride(types[0].Method("Hidden", MethodAttributes.Private | MethodAttributes.Virtual,
            typeof(int), [], Ldarg_0, OpCodes.Call, methods[4], Ret), typeof(IShape).GetMethod("Area")!);
        types[1].Method("Sound", Virtual, typeof(string), [], Ldstr, "moo\0\u00e9", Ret);
        types[0].Method("get_Name", Virtual, typeof(string), [], Ldstr, "", Ret);
        types[0].Method("Link", Static, types[1], [types[0]], Ldarg_0, Newobj,
            types[1].DefineDefaultConstructor(Public), Stfld, fields[0], Ldarg_0, Ldfld, fields[0], Ret);
        MethodBuilder echo = types[1].DefineMethod("Echo", Virtual);
        Type parameter = echo.DefineGenericParameters("U")[0];
        echo.SetSignature(parameter, null, null, [parameter], null, null);
        echo.GetILGenerator().Code(Ldtoken, parameter, OpCodes.Call, typeof(Type).GetMethod("GetTypeFromHandle")!,
            OpCodes.Call, typeof(Console).GetMethod("WriteLine", [typeof(object)])!, Ldarg_1, Ret);
        Type a = types[0].CreateType();
        var shape = (IShape)Activator.CreateInstance(a)!;
        Show("too early", () => Call(a, "Link", shape), true);
        Show("field too early", () => a.GetField("F0")!.FieldType, true);
        Type b = types[1].CreateType();
        var animal = (Animal)Call(a, "Link", shape)!;
        GC.Collect();
        foreach (Type type in new[] { a, b })
            Console.WriteLine(Join(type.GetMembers(Declared).Select(member =>
                $"{member} {member.MetadataToken:x} {Notes(member)}").Order(StringComparer.Ordinal)));
        return $"{shape.Area()} [{shape.Name}] {animal.Sound().Length} {animal.Echo(2.5)} " +
            $"{b.GetProperty("P5")!.GetValue(animal)} " +
            $"{a.GetField("F0")!.GetValue(shape) == animal} {module.ResolveMethod(methods[3].MetadataToken)} " +
            $"{module.ResolveField(fields[3].MetadataToken)!.DeclaringType} " +
            $"{a.GetInterfaceMap(typeof(IShape)).TargetMethods[0].Name} {Join(module.Assembly.GetTypes())} " +
            $"{module.Assembly.GetType("n.b", true, true) == b}";
    }

    static string Generics()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder user = module.DefineType("User", Class),
            box = module.DefineType("Box`1", Struct, typeof(ValueType));
        GenericTypeParameterBuilder t = box.DefineGenericParameters("T")[0];
        t.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(t));
        t.SetCustomAttribute(Note("t"));
        FieldBuilder value = box.DefineField("Value", t, Field),
            count = box.DefineField("Count", typeof(int), StaticField);
        FieldInfo ownCount = TypeBuilder.GetField(box.MakeGenericType(t), count);
        box.DefineTypeInitializer().GetILGenerator().Code(Sizeof, t, Stsfld, ownCount, Ret);
        MethodBuilder compare = box.Method("Compare", Public, typeof(int), [t], Ldarg_0, Ldflda, value, Ldarg_1,
            Constrained, t, Callvirt,
            TypeBuilder.GetMethod(typeof(IComparable<>).MakeGenericType(t),
                typeof(IComparable<>).GetMethod("CompareTo")!), Ldsfld, ownCount, Mul, Ret);
        Type ofLong = box.MakeGenericType(typeof(long)), list = typeof(List<>).MakeGenericType(ofLong);
        user.DefineField("Boxes", list, Field);
        user.DefineField("Array", ofLong.MakeArrayType(), Field);
        ILGenerator il = user.Method("Run", Static, typeof(int), [ofLong.MakeArrayType()]).GetILGenerator();
        il.Code(Ldarg_0, Ldc_I4_1, Ldelema, ofLong, Ldc_I4_5, Conv_I8, OpCodes.Call,
            TypeBuilder.GetMethod(ofLong, compare), Ret);
        Type madeUser = user.CreateType();
        Activator.CreateInstance(madeUser);
        Type made = box.CreateType();
        Show("constraint", () => made.MakeGenericType(typeof(object)));
        TypeBuilder source = module.DefineType("ISource`1", Interface);
        source.DefineGenericParameters("T")[0].SetGenericParameterAttributes(GenericParameterAttributes.Covariant);
        TypeBuilder node = module.DefineType("Node", Class);
        node.SetParent(typeof(List<>).MakeGenericType(node));
        node.AddInterfaceImplementation(source.CreateType().MakeGenericType(node));
        object instance = Activator.CreateInstance(node.CreateType())!;
        return $"{Call(madeUser, "Run", Array.CreateInstance(made.MakeGenericType(typeof(long)), 2))} " +
            $"{madeUser.GetField("Boxes")!.FieldType} " +
            $"{Activator.CreateInstance(madeUser.GetField("Boxes")!.FieldType) is System.Collections.IList} " +
            $"{Notes(made.GetGenericArguments()[0])} " +
            $"{made.GetGenericArguments()[0].GetGenericParameterConstraints()[0]} " +
            $"{made.MakeGenericType(typeof(short)).GetField("Count")!.GetValue(null)} " +
            $"{instance is IEnumerable<object>} " +
            $"{source.CreateType().MakeGenericType(typeof(object)).IsInstanceOfType(instance)}";
    }

    static string Nested()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder outer = module.DefineType("Odd+Name[]", Class);
        TypeBuilder inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic | TypeAttributes.Sealed,
            typeof(ValueType));
        inner.DefineField("Text", typeof(string), Field);
        inner.DefineField("Owner", outer, Field);
        outer.DefineField("Part", inner, Field);
        TypeBuilder later = outer.DefineNestedType("Later", TypeAttributes.NestedPublic);
        outer.Method("Make", Static, typeof(object), [], Newobj, later.DefineDefaultConstructor(Public), Ret);
        ResolveEventHandler handler = (_, e) =>
        {
            Console.WriteLine("resolve " + e.Name);
            return (e.Name.EndsWith("Inner") ? inner : later).CreateType().Assembly;
        };
        AppDomain.CurrentDomain.TypeResolve += handler;
        Type made = outer.CreateType();
        object? result = Call(made, "Make");
        AppDomain.CurrentDomain.TypeResolve -= handler;
        TypeBuilder other = NewModule().DefineType("Other", Class, later.CreateType());
        return $"{made.GetField("Part")!.FieldType.AssemblyQualifiedName} {result} {Join(made.GetNestedTypes())} " +
            $"{other.CreateType().BaseType == result!.GetType()}";
    }

    static string Values()
    {
        ModuleBuilder module = NewModule();
        EnumBuilder colour = module.DefineEnum("Colour", Class, typeof(byte));
        colour.DefineLiteral("Red", (byte)1);
        colour.DefineLiteral("Blue", (byte)4);
        colour.SetCustomAttribute(Attribute<FlagsAttribute>([]));
        TypeBuilder union = module.DefineType("Union", Class | TypeAttributes.Sealed, typeof(ValueType));
        union.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Explicit], ("Size", 12), ("Pack", 2),
            ("CharSet", CharSet.Unicode)));
        union.SetCustomAttribute(Attribute<SerializableAttribute>([]));
        union.DefineField("Whole", typeof(int), Field).SetOffset(0);
        union.DefineField("Second", colour, Field).SetCustomAttribute(Attribute<FieldOffsetAttribute>([1]));
        Type madeColour = colour.CreateType(), madeUnion = union.CreateType();
        object value = Activator.CreateInstance(madeUnion)!;
        madeUnion.GetField("Whole")!.SetValue(value, 0x500);
        TypeBuilder holder = module.DefineType("Holder", Class);
        object?[] constants = [true, 'c', -2L, 1.5f, "text", "", null];
        foreach ((int i, object? constant) in constants.Index())
            holder.DefineField("C" + i, constant?.GetType() ?? typeof(object),
                StaticField | FieldAttributes.Literal).SetConstant(constant);
        FieldBuilder data = holder.DefineInitializedData("Data", [1, 0, 0, 0, 2, 1, 0, 0], Field),
            spare = module.DefineUninitializedData("Spare", 8, Field);
        FieldBuilder perThread = holder.DefineField("PerThread", typeof(int), StaticField);
        perThread.SetCustomAttribute(Attribute<ThreadStaticAttribute>([]));
        holder.Method("Next", Static, typeof(int), [], Ldsfld, perThread, Ldc_I4_1, Add, Dup, Stsfld, perThread, Ret);
        MethodBuilder bump = module.DefineGlobalMethod("Bump", Static, typeof(int), []);
        bump.GetILGenerator().Code(Ldsflda, spare, Dup, Ldind_I4, Ldc_I4_7, Add, Stind_I4, Ldsflda, spare, Ldind_I4,
            Ret);
        holder.Method("Numbers", Static, typeof(int[]), [], Ldc_I4_2, Newarr, typeof(int), Dup, Ldtoken, data,
            OpCodes.Call, typeof(RuntimeHelpers).GetMethod("InitializeArray")!,
            Dup, Ldc_I4_0, OpCodes.Call, bump, Stelem_I4, Ret);
        MethodBuilder optional = holder.Method("Optional", Static, typeof(int), [typeof(int), typeof(string)], Ldarg_0,
            Ret);
        optional.DefineParameter(2, ParameterAttributes.Optional, "second").SetConstant("default");
        ParameterBuilder first = optional.DefineParameter(1, 0, "first");
        first.SetCustomAttribute(Attribute<InAttribute>([]));
        optional.DefineParameter(0, 0, null).SetCustomAttribute(Note("result"));
        optional.SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        module.CreateGlobalFunctions();
        Type made = holder.CreateType();
        MethodInfo method = made.GetMethod("Optional")!;
        Notes(method.GetParameters()[0]);
        first.SetCustomAttribute(Note("afterwards"));
        object? elsewhere = null;
        var thread = new Thread(() => elsewhere = Call(made, "Next"));
        Call(made, "Next");
        thread.Start();
        thread.Join();
        return $"{madeUnion.GetField("Second")!.GetValue(value)} {Join(Enum.GetNames(madeColour))} " +
            $"{RuntimeHelpers.SizeOf(madeUnion.TypeHandle)} {madeUnion.Attributes} " +
            $"{madeUnion.StructLayoutAttribute!.Pack}\n" +
            $"{Join(made.GetFields().Where(each => each.IsLiteral).Select(each => each.GetValue(null) ?? "null"))} " +
            $"{made.GetField("C0")!.Attributes} {made.GetField("Data")!.Attributes} " +
            $"{madeColour.GetField("value__")!.Attributes}\n" +
            $"{Join((int[])Call(made, "Numbers")!)} {module.GetMethod("Bump")!.Invoke(null, null)} " +
            $"{module.GetMethod("Bump")!.DeclaringType is null} {module.GetField("Spare")!.FieldType} " +
            $"{Call(made, "Next")} {elsewhere}\n" +
            $"{Join(method.GetParameters().Select(p => $"{p} {p.Attributes} {p.DefaultValue} {Notes(p)}"))} " +
            $"{Notes(method.ReturnParameter)} {method.MethodImplementationFlags} " +
            $"{made.GetConstructors()[0].Attributes}";
    }

    static string Calls()
    {
        ModuleBuilder module = NewModule();
        TypeBuilder callback = module.DefineType("Callback", Class | TypeAttributes.Sealed, typeof(MulticastDelegate));
        ConstructorBuilder constructor = callback.DefineConstructor(Public, CallingConventions.Standard,
            [typeof(object), typeof(nint)]);
        constructor.SetImplementationFlags(MethodImplAttributes.Runtime);
        MethodBuilder invoke = callback.Method("Invoke", Virtual, typeof(int), [typeof(string)]);
        invoke.SetImplementationFlags(MethodImplAttributes.Runtime);
        TypeBuilder type = module.DefineType("Calls", Class, null, [typeof(IMaker)]);
        MethodBuilder length = type.DefinePInvokeMethod("Length", "libc", "strlen", Static, CallingConventions.Standard,
            typeof(int), [typeof(string)], CallingConvention.Cdecl, CharSet.Ansi);
        length.SetImplementationFlags(MethodImplAttributes.PreserveSig);
        MethodBuilder parse = type.Method("atoi", Static, typeof(int), [typeof(string)]);
        parse.SetCustomAttribute(Attribute<DllImportAttribute>(["libc"], ("SetLastError", true),
            ("CharSet", CharSet.Unicode)));
        parse.DefineParameter(1, 0, "text")
            .SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPUTF8Str]));
        type.Method("Through", Static, typeof(int), [], Ldnull, Ldftn, length, Newobj, constructor, Ldstr, "four",
            Callvirt, invoke, Ret);
        type.DefineMethodOverride(type.Method("Make", Static, typeof(int), [], Ldc_I4, 77, Ret),
            typeof(IMaker).GetMethod("Make")!);
        ILGenerator il = type.Method("Grid", Static, typeof(int), [typeof(Outer.Inner)]).GetILGenerator();
        il.Code(Ldarg_0, Ldc_I4_2, Ldc_I4_2, Newobj, typeof(int[,]).GetConstructor([typeof(int), typeof(int)])!, Dup,
            Ldc_I4_1, Ldc_I4_1, Ldc_I4, 30,
            OpCodes.Call, typeof(int[,]).GetMethod("Set")!, Ldftn, typeof(Outer).GetMethod("Take")!);
        il.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(Outer.Inner), typeof(int[,])], null);
        il.Emit(Ret);
        il = type.Method("Guarded", Static, typeof(int), [typeof(int)]).GetILGenerator();
        il.DeclareLocal(typeof(int));
        il.BeginExceptionBlock();
        il.Code(Ldc_I4, 100, Ldarg_0, Div, Stloc_0).BeginExceptFilterBlock();
        il.Code(Pop, Ldc_I4_0).BeginCatchBlock(null);
        il.Code(Pop).BeginCatchBlock(typeof(ArithmeticException));
        il.Code(Pop, Ldc_I4, 40, Stloc_0).BeginFinallyBlock();
        il.Code(Ldloc_0, Ldc_I4_1, Add, Stloc_0).EndExceptionBlock();
        il.Code(Ldloc_0, Ret);
        type.Method("Throws", Static, null, [typeof(int)], Newobj, typeof(FormatException).GetConstructor([])!,
            Throw).SetImplementationFlags(MethodImplAttributes.NoInlining);
        type.Method("Underflows", Static, typeof(int), [], Add, Ret);
        type.Method("CallsInvalid", Static, typeof(int), [], OpCodes.Call,
            type.Method("RunsOff", Static, typeof(int), [], Ldc_I4_1), Ret);
        type.Method("BadToken", Static, null, [], OpCodes.Call, 0x06001234, Ret);
        Type madeCallback = callback.CreateType(), made = type.CreateType();
        Show("underflow", () => Call(made, "Underflows"));
        Show("again", () => Call(made, "Underflows"));
        Show("runs off", () => Call(made, "CallsInvalid"));
        Show("bad token", () => { try { return Call(made, "BadToken"); } catch (SystemException)
            { return "refused"; } });
        Show("trace", () => { try { return Call(made, "Throws", 1); } catch (FormatException e)
            { return $"{e.StackTrace!.Split('\n')[0]} {e.TargetSite} {e.Source}"; } });
        Delegate both = Delegate.Combine(made.GetMethod("Length")!.CreateDelegate(madeCallback),
            made.GetMethod("atoi")!.CreateDelegate(madeCallback));
        DllImportAttribute import = made.GetMethod("atoi")!.GetCustomAttribute<DllImportAttribute>()!;
        return $"{Call(made, "Through")} {both.DynamicInvoke("123")} {import.EntryPoint} {import.SetLastError} " +
            $"{import.CharSet} {Call(made, "Grid", new Outer.Inner { Value = 3 })} " +
            $"{Call(made, "Guarded", 0)} {Call(made, "Guarded", 5)} " +
            $"{Join(made.GetMethod("Guarded")!.GetMethodBody()!.ExceptionHandlingClauses.Select(c => c.Flags))} " +
            typeof(Program).GetMethod(nameof(MakeWith), Declared)!.MakeGenericMethod(made).Invoke(null, null);
    }

    static int MakeWith<T>() where T : IMaker => T.Make();

    static string Assemblies()
    {
        Type[] twins = [.. new[] { "Twin", "Twin", "System.Runtime" }.Select((name, i) =>
        {
            TypeBuilder type = NewModule(name).DefineType("Same", Class);
            type.Method("Get", Static, typeof(int), [type], Ldc_I4, i + 1, Ret);
            return type.CreateType();
        })];
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Full, Version=1.2.3.4, Culture=neutral"),
            AssemblyBuilderAccess.RunAndCollect, [Note("first")]);
        ModuleBuilder module = assembly.DefineDynamicModule("Ignored");
        TypeBuilder user = module.DefineType("User", Class),
            unfinished = NewModule("Later").DefineType("Unfinished", Class);
        user.Method("Sum", Static, typeof(int), [], Ldnull, OpCodes.Call, twins[0].GetMethod("Get")!, Ldnull,
            OpCodes.Call, twins[2].GetMethod("Get")!, Add,
            Ldnull, OpCodes.Call, unfinished.Method("Get", Static, typeof(int), [twins[0]], Ldc_I4, 10, Ret), Add, Ret);
        TypeBuilder second = NewModule().DefineType("Second", Class, twins[1]);
        Type made = user.CreateType();
        unfinished.CreateType();
        Notes(assembly);
        assembly.SetCustomAttribute(Note("second", typeof(Outer.Inner)));
        module.SetCustomAttribute(Note("module"));
        Show("collectible", () => NewModule().DefineType("X", Class, made));
        Show("no name", () => AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(), AssemblyBuilderAccess.Run));
        Show("access", () => NewModule("X", (AssemblyBuilderAccess)2), true);
        Show("load", () => Assembly.Load("Twin"));
        Show("resources", () => made.Assembly.GetManifestResourceNames());
        return $"{Call(made, "Sum")} {second.CreateType().BaseType == twins[1]} {twins[0] == twins[1]} " +
            $"{made.Assembly.FullName} {made.Assembly.IsDynamic} [{made.Assembly.Location}] " +
            $"{made.Assembly.IsCollectible} {made.IsCollectible} {twins[0].Assembly.IsCollectible} " +
            $"{made.Module.ScopeName} {made.Module.Name} " +
            $"{made.Module.ModuleVersionId != twins[0].Module.ModuleVersionId}\n" +
            $"{Notes(assembly)} {Notes(module)} " +
            $"{AppDomain.CurrentDomain.GetAssemblies().Count(loaded => loaded.GetName().Name == "Twin")} " +
            $"{made.Assembly.EntryPoint is null} " +
            $"{System.Runtime.Loader.AssemblyLoadContext.GetLoadContext(twins[0].Assembly)!.Name} " +
            $"{Join(made.Assembly.GetReferencedAssemblies().Select(name => name.Name).Order(StringComparer.Ordinal))}";
    }

    static void Corners()
    {
        static void Try(string label, Func<ModuleBuilder, object?> work) => Show(label, () => work(NewModule()));
        Try("nested first", module =>
        {
            TypeBuilder outer = module.DefineType("Outer`1", Class, typeof(Animal)),
                plain = module.DefineType("Plain", Class, typeof(Animal));
            outer.DefineGenericParameters("T");
            var made = new List<string>();
            foreach (TypeBuilder type in new[] { outer, plain })
            {
                Type inner = type.DefineNestedType("Inner", TypeAttributes.NestedPublic).CreateType();
                type.DefineField("F", typeof(string), Field);
                type.Method("Sound", Virtual, typeof(string), [], Ldstr, "baa", Ret);
                Type whole = type.CreateType();
                whole = whole.IsGenericType ? whole.MakeGenericType(inner) : whole;
                made.Add($"{inner.DeclaringType} " +
                    $"{((Animal)Activator.CreateInstance(whole)!).Sound()}");
            }
            return Join(made);
        });
        Try("a struct after all", module =>
        {
            TypeBuilder holder = module.DefineType("Holder", Class),
                late = module.DefineType("Late", Class | TypeAttributes.Sealed);
            holder.Method("Make", Static, typeof(object), [], Ldc_I4_2, Newarr, late, Ret);
            Type made = holder.CreateType();
            Show("not yet", () => Call(made, "Make"));
            late.SetParent(typeof(ValueType));
            late.DefineField("F", typeof(Guid), Field);
            late.CreateType();
            return ((Array)Call(made, "Make")!).GetValue(1);
        });
        Try("resolved for a signature", module =>
        {
            TypeBuilder user = module.DefineType("User", Class), used = module.DefineType("Used", Class);
            user.Method("M", Static, null, [used, typeof(int)], Ret);
            ResolveEventHandler handler = (_, _) => used.CreateType().Assembly;
            AppDomain.CurrentDomain.TypeResolve += handler;
            string? text = user.CreateType().GetMethod("M")!.ToString();
            AppDomain.CurrentDomain.TypeResolve -= handler;
            return text;
        });
        Try("after a failure", module =>
        {
            TypeBuilder broken = module.DefineType("Broken", Class, typeof(Animal)),
                user = module.DefineType("User", Class);
            user.Method("Make", Static, typeof(object), [], Newobj, broken.DefineDefaultConstructor(Public), Ret);
            user.Method("Bodiless", Static, null, []);
            Show("broken", broken.CreateType);
            Type made = user.CreateType();
            Show("bodiless", () => { try { return Call(made, "Bodiless"); } catch (SystemException)
                { return "refused"; } });
            return Call(made, "Make");
        });
        Try("listing too early", module =>
        {
            module.DefineType("Done").CreateType();
            module.DefineType("Unfinished");
            try { return Join(module.Assembly.GetTypes()); }
            catch (ReflectionTypeLoadException e) { return $"{Join(e.Types)} {e.LoaderExceptions.Length}"; }
        });
        Try("own attribute", module =>
        {
            EnumBuilder level = module.DefineEnum("Level", Class, typeof(short));
            level.DefineLiteral("High", (short)2);
            TypeBuilder mark = module.DefineType("Mark", Class, typeof(Attribute)),
                marked = module.DefineType("Marked", Class);
            ConstructorBuilder constructor = mark.DefineConstructor(Public, CallingConventions.Standard,
                [level, typeof(Type)]);
            constructor.GetILGenerator().Code(Ldarg_0, Ldarg_2, Stfld, mark.DefineField("Kind", typeof(Type), Field),
                Ret);
            Type madeLevel = level.CreateType(), madeMark = mark.CreateType();
            marked.SetCustomAttribute(new CustomAttributeBuilder(madeMark.GetConstructors()[0],
                [Enum.ToObject(madeLevel, 2), typeof(Outer.Inner)]));
            Type made = marked.CreateType();
            return $"{made.CustomAttributes.Single()} " +
                $"{madeMark.GetField("Kind")!.GetValue(made.GetCustomAttributes(false)[0])}";
        });
        Try("default and covariant", module =>
        {
            TypeBuilder face = module.DefineType("IFace", Interface, null, [typeof(IShape)]),
                parent = module.DefineType("Parent", Class, null, [face]);
            const MethodAttributes Explicit =
                MethodAttributes.Private | MethodAttributes.Virtual | MethodAttributes.Final;
            face.DefineMethodOverride(face.Method("A", Explicit, typeof(int), [], Ldc_I4_8, Ret),
                typeof(IShape).GetMethod("Area")!);
            face.DefineMethodOverride(face.Method("N", Explicit, typeof(string), [], Ldnull, Ret),
                typeof(IShape).GetMethod("get_Name")!);
            MethodBuilder get = parent.Method("Get", Virtual, typeof(object), [], Ldnull, Ret);
            face.CreateType();
            MethodInfo madeGet = parent.CreateType().GetMethod("Get")!;
            TypeBuilder child = module.DefineType("Child", Class, parent);
            child.DefineMethodOverride(child.Method("Get", Virtual | MethodAttributes.NewSlot, typeof(string), [],
                Ldstr, "child", Ret), get);
            var shape = (IShape)Activator.CreateInstance(child.CreateType())!;
            var caller = new DynamicMethod("Caller", typeof(object), [typeof(object)], module);
            caller.GetILGenerator().Code(Ldarg_0, Castclass, madeGet.DeclaringType!, Callvirt, madeGet, Ret);
            return $"{shape.Area()} {caller.CreateDelegate<Func<object, object>>()(shape)}";
        });
        Try("told apart by modifiers", module =>
        {
            TypeBuilder type = module.DefineType("Overloads", Class);
            foreach (int i in new[] { 0, 1 })
                type.DefineMethod("M", Static, CallingConventions.Standard, typeof(int), null,
                    i == 0 ? null : [typeof(IsConst)], [], null, null).GetILGenerator().Code(Ldc_I4, i, Ret);
            return Join(type.CreateType().GetMethods(Declared).Select(method =>
                $"{method.Invoke(null, null)} {Join(method.ReturnParameter.GetOptionalCustomModifiers())}"));
        });
        Try("initializer throws", module =>
        {
            TypeBuilder type = module.DefineType("Failing", Class);
            type.DefineTypeInitializer().GetILGenerator().Code(Ldnull, Throw);
            type.Method("M", Static, null, [], Ret);
            return Call(type.CreateType(), "M");
        });
    }

    static void BrokenRules()
    {
        static void Refuse(string label, TypeAttributes flags, Type? parent, Action<TypeBuilder> define,
            bool showsMessage = false) => Show(label, () =>
        {
            TypeBuilder type = NewModule().DefineType("N.Broken", flags, parent);
            define(type);
            return type.CreateType();
        }, showsMessage);
        static TypeBuilder Sibling(TypeBuilder type, TypeAttributes flags, Type? parent) =>
            ((ModuleBuilder)type.Module).DefineType("N.Sibling", flags, parent);
        static void Construct(TypeBuilder type) =>
            type.DefineConstructor(Public, CallingConventions.Standard, []).GetILGenerator().Emit(Ret);
        const TypeAttributes Sealed = Class | TypeAttributes.Sealed, Explicit = Sealed | TypeAttributes.ExplicitLayout;

        Refuse("abstract left", Class, typeof(Animal), _ => { }, true);
        Refuse("interface left", Class, null, type => type.AddInterfaceImplementation(typeof(IDisposable)), true);
        Refuse("static left", Class, null, type => type.AddInterfaceImplementation(typeof(IMaker)));
        Refuse("wrong result", Class, null, type => { type.AddInterfaceImplementation(typeof(IDisposable));
            type.Method("Dispose", Virtual, typeof(int), [], Ldc_I4_0, Ret); });
        Refuse("wrong argument", Class, null, type => { type.AddInterfaceImplementation(typeof(IEquatable<int>));
            type.Method("Equals", Virtual, typeof(bool), [typeof(long)], Ldc_I4_0, Ret); });
        Refuse("wrong override", Class, null, type => type.DefineMethodOverride(type.Method("M", Virtual, typeof(bool),
            [typeof(int)], Ldc_I4_0, Ret), typeof(object).GetMethod("Equals", [typeof(object)])!));
        Refuse("override of plain", Class, typeof(Closed), type =>
            type.DefineMethodOverride(type.Method("M", Virtual, null, [], Ret), typeof(Closed).GetMethod("Plain")!));
        Refuse("overridden twice", Class, null, type =>
            { for (int i = 0; i < 2; i++) type.DefineMethodOverride(type.Method("M" + i, Virtual, typeof(int), [],
            Ldc_I4_0, Ret), typeof(object).GetMethod("GetHashCode")!); });
        Refuse("final", Class, typeof(Closed), type =>
            type.Method("ToString", Virtual, typeof(string), [], Ldnull, Ret));
        Refuse("sealed base", Class, typeof(string), Construct, true);
        Refuse("struct base", Class, typeof(int), Construct);
        Refuse("array base", Class, typeof(int[]), Construct);
        Refuse("base Array", Class, typeof(Array), Construct);
        Refuse("base Delegate", Class, typeof(Delegate), Construct);
        Show("open base", () => { try { TypeBuilder type = NewModule().DefineType("T", Class, typeof(List<>));
            Construct(type); return type.CreateType(); } catch (SystemException) { return "refused"; } });
        Refuse("parameter base", Class, null, type =>
            { type.SetParent(type.DefineGenericParameters("T")[0]); Construct(type); });
        Refuse("own base", Interface, null, type => type.AddInterfaceImplementation(type));
        Refuse("class as interface", Class, null, type => type.AddInterfaceImplementation(typeof(Closed)));
        Refuse("unfinished base", Class, null, type =>
            { type.SetParent(Sibling(type, Class, null)); Construct(type); }, true);
        Refuse("unfinished field", Class, null, type =>
            type.DefineField("F", Sibling(type, Struct, typeof(ValueType)), Field), true);
        Refuse("holds itself", Struct, typeof(ValueType), type => type.DefineField("F", type, Field));
        Refuse("static of itself", Struct, typeof(ValueType), type => type.DefineField("F", type, StaticField));
        Refuse("no body", Class, null, type => type.Method("M", Public, null, []), true);
        Refuse("runtime body", Class, null, type =>
            type.Method("M", Public, null, []).SetImplementationFlags(MethodImplAttributes.Runtime));
        Refuse("internal call", Class, null, type =>
            type.Method("M", Public, null, []).SetImplementationFlags(MethodImplAttributes.InternalCall));
        Refuse("plain abstract", Class | TypeAttributes.Abstract, null, type =>
            type.Method("M", Public | MethodAttributes.Abstract, null, []));
        Refuse("static virtual", Class, null, type =>
            type.Method("M", Static | MethodAttributes.Virtual, null, [], Ret));
        Refuse("same twice", Class, null, type =>
            { type.Method("M", Public, null, [], Ret); type.Method("M", Public, null, [], Ret); });
        Refuse("odd initializer", Class, null, type =>
            type.Method(".cctor", Static | MethodAttributes.SpecialName, typeof(int), [], Ldc_I4_0, Ret));
        Refuse("field of interface", Interface, null, type => type.DefineField("F", typeof(int), Field));
        Refuse("interface with base", Interface, typeof(Closed), _ => { });
        Refuse("sealed interface", Interface | TypeAttributes.Sealed, null, _ => { });
        Refuse("empty enum", Sealed, typeof(Enum), _ => { });
        Refuse("enum of strings", Sealed, typeof(Enum), type => type.DefineField("value__", typeof(string), Field));
        Refuse("enum of two", Sealed, typeof(Enum), type =>
            { type.DefineField("value__", typeof(int), Field); type.DefineField("F", typeof(int), Field); });
        Refuse("enum with method", Sealed, typeof(Enum), type =>
            { type.DefineField("value__", typeof(int), Field); type.Method("M", Static, null, [], Ret); });
        Refuse("open struct", Class, typeof(ValueType), _ => { });
        Refuse("open delegate", Class, typeof(MulticastDelegate), Construct);
        Refuse("empty delegate", Sealed, typeof(MulticastDelegate), Construct);
        Refuse("ref field", Class, null, type => type.DefineField("F", typeof(int).MakeByRefType(), Field));
        Refuse("span field", Class, null, type => type.DefineField("F", typeof(Span<int>), Field));
        Refuse("no offset", Explicit, typeof(ValueType), type => type.DefineField("F", typeof(int), Field));
        Refuse("overlap", Explicit, typeof(ValueType), type => { type.DefineField("F", typeof(int), Field).SetOffset(0);
            type.DefineField("G", typeof(object), Field).SetOffset(0); });
        Refuse("negative offset", Explicit, typeof(ValueType), type =>
            type.DefineField("F", typeof(int), Field).SetOffset(-8));
        Refuse("variant class", Class, null, type =>
            type.DefineGenericParameters("T")[0].SetGenericParameterAttributes(GenericParameterAttributes.Covariant));
        Refuse("name twice", Class, null, type => ((ModuleBuilder)type.Module).DefineType("N.Broken"));
        Refuse("attribute's target", Class, null, type => type.SetCustomAttribute(Attribute<InAttribute>([])));
        Refuse("attribute's value", Class, null, type =>
            type.SetCustomAttribute(Attribute<StructLayoutAttribute>([(LayoutKind)9])));
    }

    static string ManyAtOnce()
    {
        ModuleBuilder module = NewModule();
        int sum = 0;
        Thread[] threads = [.. Enumerable.Range(0, 4).Select(n => new Thread(() =>
        {
            for (int i = 0; i < 25; i++)
            {
                TypeBuilder type = module.DefineType($"T{n}_{i}", Class, typeof(Animal));
                type.Method("Sound", Virtual, typeof(string), [], Ldstr, new string('x', n + i), Ret);
                type.CreateType();
                Interlocked.Add(ref sum,
                    ((Animal)Activator.CreateInstance(module.Assembly.GetType($"T{n}_{i}")!)!).Sound().Length);
            }
        }))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return $"{sum} {module.Assembly.GetTypes().Length}";
    }

    static void Main()
    {
        foreach (Func<string> part in new[] { Interleaved, Generics, Nested, Values, Calls, Assemblies, ManyAtOnce })
            Show(part.Method.Name, part, true);
        Corners();
        BrokenRules();
    }
}
