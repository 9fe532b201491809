# Tracking the variables of the lanes' unrolled loops for a debugger doubles their compile time.
$(BUILD)/obj/arith/lanes/vector/%.o: private ENGINE_CFLAGS += $(if $(filter -g,$(CFLAGS)),-g1)
$(BUILD)/obj/arith/field/fft/%.o: private ENGINE_CFLAGS += $(if $(filter -g,$(CFLAGS)),-g1)
# The transforms round by adding and subtracting a constant, which -ffast-math would cancel.
$(BUILD)/obj/arith/field/fft/%.o: private ENGINE_CFLAGS += -fno-fast-math
