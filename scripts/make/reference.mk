# The small run that the notebooks and the README show, and the analysis at full size.

.PHONY: reference
reference: setup ## measure results/reference and the README's figure again, on a quiet machine
	$(IN_VENV)/python scripts/reference.py results/reference docs/speedup.svg

.PHONY: reference-scaling
reference-scaling: setup ## measure only results/reference/scaling again
	$(IN_VENV)/python scripts/reference.py results/reference docs/speedup.svg --scaling

.PHONY: summary-scale
summary-scale: setup ## check that `parexp summary` reads a million samples in 15 s and 1 GB
	$(IN_VENV)/python scripts/summary_scale.py
