"""The parts of bench/run: one module for each measure."""
