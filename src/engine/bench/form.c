#include "bench/form.h"

const px_form *px_form_of(const px_variant *variant) {
    (void)variant;
    return NULL;
}
