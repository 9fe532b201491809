# The same source on SimGrid's simulated MPI. SMPI loads the program once per rank and looks up
# its main, so its symbols stay visible.

SMPICC ?= smpicc

.PHONY: simgrid
simgrid: ## build the engine for the simulator, as parexp-smpi
	@command -v $(SMPICC) >/dev/null || \
		{ echo "$(SMPICC) is missing: install SimGrid (Debian: libsimgrid-dev)" >&2; exit 2; }
	$(MAKE) $(BUILD)/simgrid/parexp-mpi BUILD=$(BUILD)/simgrid MPICC=$(SMPICC) VISIBILITY=default \
		CPPFLAGS='$(CPPFLAGS) -DPX_SIMULATED' LDFLAGS='$(LDFLAGS) -Wl,-Bsymbolic'
	@cmp -s $(BUILD)/simgrid/parexp-mpi $(BUILD)/parexp-smpi || \
		install $(BUILD)/simgrid/parexp-mpi $(BUILD)/parexp-smpi
