# The published figures.

REFERENCE = PYTHONPATH=scripts/bench$${PYTHONPATH:+:$$PYTHONPATH} $(IN_VENV)/python scripts/results/reference.py

.PHONY: reference reference-tables reference-smoke reference-tools
reference-tools: bench-tools
	@$(MAKE) $(PARALLEL) simgrid

reference: reference-tools ## measure and write the published figures, in about an hour on a quiet machine; it resumes
	@$(REFERENCE) $(REFERENCE_ARGS)
	@$(MAKE) --no-print-directory notebook-outputs

reference-tables: ## write the published tables, figure and notebooks again from results/reference
	@$(REFERENCE) --tables
	@$(MAKE) --no-print-directory notebook-outputs

reference-smoke: reference-tools ## try every step of `make reference` on a few samples, under build/
	@$(REFERENCE) --smoke --root $(BUILD)/reference-smoke $(REFERENCE_ARGS)
