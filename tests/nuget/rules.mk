# The packages of tests/nuget/packages-test.py. The project is copied, so that the SDK writes only under build/.
build/nuget/lib/packages.dll: tests/nuget/packages.csproj | build/pencil
	@mkdir -p build/nuget
	@cp $< build/nuget
	$(call step,dotnet)
	cd build/nuget && DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet build --disable-build-servers -o lib >log || { cat log; exit 1; }
