# The published figures, and the analysis at full size.

REFERENCE = PYTHONPATH=scripts/bench$${PYTHONPATH:+:$$PYTHONPATH} $(IN_VENV)/python scripts/results/reference.py

.PHONY: reference reference-tables reference-scaling reference-smoke reference-tools
reference-tools: bench-tools
	@$(MAKE) $(PARALLEL) simgrid

reference: reference-tools ## measure and write the published figures, in about an hour on a quiet machine; it resumes
	@$(REFERENCE) $(REFERENCE_ARGS)
	@$(MAKE) --no-print-directory notebook-outputs

reference-tables: ## write the published tables, figure and notebooks again from results/reference
	@$(REFERENCE) --tables
	@$(MAKE) --no-print-directory notebook-outputs

reference-scaling: reference-tools ## measure only results/reference/scaling again
	@$(REFERENCE) --only scaling
	@$(MAKE) --no-print-directory notebook-outputs

reference-smoke: reference-tools ## try every step of `make reference` on a few samples, under build/
	@$(REFERENCE) --smoke --root $(BUILD)/reference-smoke $(REFERENCE_ARGS)

.PHONY: summary-scale
summary-scale: setup ## check that `parexp summary` reads a million samples in 15 s and 1 GB
	$(IN_VENV)/python scripts/checks/analysis_scale.py summary

.PHONY: report-scale
report-scale: setup ## check that `parexp report` takes under two minutes for 300 cases on two cores
	$(IN_VENV)/python scripts/checks/analysis_scale.py report
