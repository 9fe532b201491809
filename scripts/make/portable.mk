.PHONY: test-portable
test-portable: ## run the engine's tests with clang, with MPICH and for aarch64 under qemu
	MAKEFLAGS= BUILD=$(BUILD) scripts/test-portable $(PORTABLE)
