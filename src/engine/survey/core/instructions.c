/* The names of instruction sets, in surveys and baselines. */
#include "survey/core/core.h"

#include <string.h>

#include "base/cpu.h"
#include "base/limbs.h"

static const struct {
    const char *name;
    unsigned feature;
} sets[] = {{"none", 0},          {"adx", PX_CPU_ADX},         {"clmul", PX_CPU_CLMUL},
            {"avx2", PX_CPU_FMA}, {"vpclmul", PX_CPU_VPCLMUL}, {"ifma", PX_CPU_IFMA}};

px_instruction_names px_instructions_format(unsigned features) {
    px_instruction_names names = {"none"};
    size_t used = 0;
    for (size_t i = 0; i < PX_COUNT(sets); i++) {
        if (features & sets[i].feature) {
            used += (size_t)snprintf(names.text + used, sizeof names.text - used, "%s%s",
                                     used ? " " : "", sets[i].name);
        }
    }
    return names;
}

bool px_instructions_parse(unsigned *features, const char *text) {
    static const char separators[] = " \t,";
    *features = 0;
    do {
        const size_t length = strcspn(text, separators);
        size_t i = 0;
        while (i < PX_COUNT(sets) &&
               (strlen(sets[i].name) != length || strncasecmp(text, sets[i].name, length) != 0)) {
            i++;
        }
        if (i == PX_COUNT(sets)) {
            return false;
        }
        *features |= sets[i].feature;
        text += length + strspn(text + length, separators);
    } while (*text);
    return true;
}
