# BENCH names some of the measures and flags that `bench/run --help` lists.
.PHONY: bench
bench: build/pencil
	@tools/setup bench
	@bench/run $(BENCH)
