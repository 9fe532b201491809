# Tracking the variables of the lanes' unrolled loops for a debugger doubles their compile time.
$(BUILD)/obj/arith/lanes/vector/%.o: private ENGINE_CFLAGS += $(if $(filter -g,$(CFLAGS)),-g1)
