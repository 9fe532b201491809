# The parts of the manual that come from the programs.

.PHONY: docs
docs: all ## rewrite the manual's list of flags and its picture of a plan; needs `make setup` once
	$(IN_VENV)/python scripts/docs/flag_reference.py docs/reference.md
	$(IN_VENV)/python scripts/docs/draw_chain.py docs/chain.svg
