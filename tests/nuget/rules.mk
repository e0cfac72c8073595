# The packages of tests/nuget/packages-test.py. The project is copied, so that the SDK writes only under build/.
build/nuget/lib/packages.dll: tests/nuget/packages.csproj | build/pencil
	@mkdir -p build/nuget
	@cp $< build/nuget
	$(call step,dotnet)
	cd build/nuget && DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet build --disable-build-servers -p:RunAnalyzers=false -o lib >log || { cat log; exit 1; }

# The program of tests/nuget/database-test.py. It has its own folder, so that the others do not carry its packages.
build/nuget-orders/out/orders.dll: $(wildcard tests/nuget/orders/*) | build/pencil
	@mkdir -p build/nuget-orders
	@cp $^ build/nuget-orders
	$(call step,dotnet)
	cd build/nuget-orders && DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet build -c Release --disable-build-servers -p:RunAnalyzers=false -o out >log || { cat log; exit 1; }
