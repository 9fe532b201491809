# Racing parexp against the libraries on this machine.

ifndef BENCH_OUT
BENCH_OUT := results/bench-$(shell date +%Y%m%d-%H%M%S)
endif

RELEASE_TREE := $(BUILD)/release

.PHONY: bench bench-tools bench-plans bench-steadiness
# PAREXP_PEERS names a folder of libraries that are built already.
bench-tools:
	@$(SETUP) bench
	@$(MAKE) $(PARALLEL) all
	@+[ -n "$$PAREXP_PEERS" ] || { $(call try_peers,$(PEERS)); }
	@+$(MAKE) $(PARALLEL) $(RELEASE_TREE)/built || echo "going on without version 0.1.0" >&2

# Some targets are ratios to version 0.1.0, which is built from the git history.
$(RELEASE_TREE)/built:
	@echo "  cc parexp 0.1.0"
	@mkdir -p $(@D) && git archive 9b5e9f3 Makefile src scripts pyproject.toml | tar -x -C $(@D)
	@$(MAKE) -s -C $(@D) all BUILD=build WERROR= >$(@D)/make.log && touch $@

bench: bench-tools ## race parexp against the fastest libraries, in about 15 minutes; BENCH_ARGS=--help tells more
	@set -f; $(IN_VENV)/python scripts/bench/headline.py --out $(call quote,$(BENCH_OUT)) $(BENCH_ARGS)

bench-plans: setup ## show `auto` beside the named schedules and the chain limit
	@$(IN_VENV)/parexp sweep plans --out $(call quote,$(BENCH_OUT)) >/dev/null
	@$(IN_VENV)/parexp summary $(call quote,$(BENCH_OUT))

bench-steadiness: setup ## show how `auto` does over many launches, and beside a slow rank
	@$(IN_VENV)/python scripts/bench/steadiness.py $(BENCH_ARGS)
