"""The parts that the speed benchmarks share."""
