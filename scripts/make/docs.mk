# The parts of the manual that come from the programs.

.PHONY: docs
docs: all ## rewrite the manual's list of flags and its picture of a plan; needs `make setup` once
	$(IN_VENV)/python scripts/docs/flag_reference.py docs/reference.md
	$(IN_VENV)/python scripts/docs/draw_chain.py docs/chain.svg

.PHONY: notebook notebook-outputs
notebook: ## open analysis/ in JupyterLab, which is installed on first use
	@$(SETUP) lab
	$(IN_VENV)/jupyter lab --allow-root $(LAB_ARGS) --notebook-dir=. --FileContentsManager.preferred_dir=analysis

notebook-outputs: ## run the notebooks on results/reference, and save them with their outputs
	@$(SETUP) notebooks
	@$(IN_VENV)/python scripts/docs/run_notebooks.py analysis/*.ipynb
