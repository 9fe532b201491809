# Tracking the variables of unrolled kernels for a debugger takes up to three times their compile time.
UNROLLED := lanes/vector field/fft field/fixed field/x86_64 group/binary/x86_64 group/prime/fixed group/prime/ifma
$(UNROLLED:%=$(BUILD)/obj/arith/%/%.o) $(BUILD)/twin/%.o: private ENGINE_CFLAGS += $(if $(filter -g,$(CFLAGS)),-g1)
# The transforms round by adding and subtracting a constant, which -ffast-math would cancel.
$(BUILD)/obj/arith/field/fft/%.o: private ENGINE_CFLAGS += -fno-fast-math
