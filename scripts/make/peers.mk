# libsecp256k1 does not report its version at run time, so the build asks pkg-config.

ifeq ($(SECP256K1),yes)
SECP256K1_VERSION := $(or $(shell pkg-config --modversion libsecp256k1 2>/dev/null),unknown)
ENGINE_CPPFLAGS += -DPX_SECP256K1_VERSION=\"$(SECP256K1_VERSION)\"
endif
