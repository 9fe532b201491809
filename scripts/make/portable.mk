.PHONY: test-portable
test-portable: ## run the engine's tests with clang, with MPICH and for aarch64 under qemu
	MAKEFLAGS= BUILD=$(BUILD) scripts/checks/test-portable $(PORTABLE)

.PHONY: test-lowest
test-lowest: all ## run the Python tests with each dependency's lowest version (needs a package index)
	MAKEFLAGS= BUILD=$(BUILD) scripts/checks/test-lowest $(PYTEST_ARGS)
