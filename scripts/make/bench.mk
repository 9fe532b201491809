# The tables of docs/performance.md.

ifndef BENCH_OUT
BENCH_OUT := results/bench-$(shell date +%Y%m%d-%H%M%S)
endif

$(BUILD)/race: scripts/race.c scripts/race_rsa.c $(BUILD)/libengine.a
	@echo "  cc $<"
	@$(COMPILE) $(LDFLAGS) -o $@ $(filter %.c,$^) $(BUILD)/libengine.a $(PEER_LIBS) $(ENGINE_LIBS)

test-objects test-python: $(BUILD)/race

.PHONY: bench bench-plans bench-steadiness
bench: ## race the library against the fastest peers, in a few minutes; BENCH_ARGS=--help tells more
	@$(SETUP) bench
	@$(MAKE) $(PARALLEL) all $(BUILD)/race
	@+$(call try_peers,ipp crypto_mb aws-lc blst flint)
	@set -f; $(IN_VENV)/python scripts/headline.py --out $(call quote,$(BENCH_OUT)) $(BENCH_ARGS)

bench-plans: setup ## show how near `auto` comes to the best schedule and to the limit
	@$(IN_VENV)/parexp sweep jobs/sweeps/headline.toml --out $(call quote,$(BENCH_OUT)) >/dev/null
	@$(IN_VENV)/python scripts/planning.py $(call quote,$(BENCH_OUT))

bench-steadiness: setup ## show how `auto` does over many launches, and beside a slow rank
	@$(IN_VENV)/python scripts/steadiness.py
