# From a fresh machine to a plot, or to passing tests.
#
# The Makefile looks for the peers when it is read, so what follows an installation runs in a new
# make. That one uses every core, unless -j was given.

PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 2))
SETUP = $(foreach name,MPICC CPPFLAGS LDFLAGS VENV,$(name)=$(call quote,$($(name)))) scripts/setup
# Python may run make itself, which must not look for this one's job server.
IN_VENV = MAKEFLAGS= PAREXP_BUILD=$(call quote,$(abspath $(BUILD))) $(VENV)/bin
RUN_SWEEP ?= jobs/sweeps/default.toml
ifndef RUN_OUT
RUN_OUT := results/run-$(shell date +%Y%m%d-%H%M%S)
endif

.PHONY: setup run test test-python
setup: ## install what is missing, build, and make .venv with the parexp command
	@$(SETUP)
	@$(MAKE) $(PARALLEL) all

run: setup ## measure this machine for a minute, and write tables and plots under results/
	@+$(call try_peers,ipp crypto_mb)
	@$(IN_VENV)/parexp sweep $(call quote,$(RUN_SWEEP)) --out $(call quote,$(RUN_OUT))
	@$(IN_VENV)/parexp report $(call quote,$(RUN_OUT))

# Sanitizers make compilers warn of what cannot happen, so their builds never take WERROR.
test: ## install what the tests need, and run them all
	@$(SETUP) test
	@$(MAKE) $(PARALLEL) --output-sync=target all test-c $$(command -v smpicc >/dev/null && echo simgrid)
	@$(MAKE) $(PARALLEL) --output-sync=target test-asan test-tsan WERROR=
	@+$(call try_peers,ipp crypto_mb)
	@$(MAKE) --no-print-directory test-python

test-python: all ## run the Python tests; PYTEST_ARGS chooses some
	$(IN_VENV)/python -m pytest -n 2 --dist loadfile $(PYTEST_ARGS)
