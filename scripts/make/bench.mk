# The tables of docs/performance.md.

ifndef BENCH_OUT
BENCH_OUT := results/bench-$(shell date +%Y%m%d-%H%M%S)
endif

.PHONY: bench
bench: setup ## compare the default path with the fastest library, in a few minutes
	@$(IN_VENV)/parexp sweep jobs/sweeps/headline.toml --out $(call quote,$(BENCH_OUT)) >/dev/null
	@$(IN_VENV)/python scripts/headline.py $(call quote,$(BENCH_OUT))
