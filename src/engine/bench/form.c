#include "bench/form.h"

const px_form *px_form_of(const px_variant *variant) {
    if (variant->terms > 1) {
        return &px_sum_form;
    }
    return variant->fixed_base ? &px_fixed_base_form : NULL;
}
