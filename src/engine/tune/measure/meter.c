#include "tune/measure/meter.h"

enum { KEPT_DOMAINS = 128 };

typedef struct timing {
    struct timing *next;
    px_timing_key key;
    char coords[PX_NAME_SIZE];
    max_align_t value[];
} timing;

struct px_timed_domain {
    px_timed_domain *next;
    px_domain domain;
    timing *timings; /* a list, which it owns */
};

static void forget_from(px_timed_domain **link) {
    for (px_timed_domain *timed = NULL; (timed = *link) != NULL; px_free(timed)) {
        *link = timed->next;
        px_domain_clear(&timed->domain);
    }
}

void px_meter_clear(px_meter *meter) {
    forget_from(&meter->domains);
    px_free(meter->ranks.paces);
    px_free(meter->threads.paces);
    *meter = (px_meter){meter->world, meter->pool, .warm_up = meter->warm_up};
}

/* Moves the domain's record to the front. Without one, it makes room for that instead. */
static px_timed_domain *recall(px_meter *meter, const px_domain *domain) {
    px_timed_domain **link = &meter->domains;
    for (size_t place = 1; *link; link = &(*link)->next, place++) {
        px_timed_domain *timed = *link;
        if (domain->kind == PX_RESIDUES ? px_compare_sizes(domain, &timed->domain) == 0
                                        : px_compare_groups(domain, &timed->domain) == 0) {
            *link = timed->next;
            timed->next = meter->domains;
            return meter->domains = timed;
        }
        if (place == KEPT_DOMAINS) {
            break;
        }
    }
    forget_from(link);
    return NULL;
}

const void *px_timing_find(px_meter *meter, const px_domain *domain, px_timing_key key) {
    const px_timed_domain *timed = recall(meter, domain);
    for (const timing *t = timed ? timed->timings : NULL; t; t = t->next) {
        if (t->key.subject == key.subject && t->key.team == key.team && t->key.arity == key.arity &&
            t->key.generic == key.generic && strcmp(t->coords, key.coords) == 0) {
            return t->value;
        }
    }
    return NULL;
}

bool px_timing_keep(px_meter *meter, const px_domain *domain, px_timing_key key, const void *value,
                    size_t bytes, px_error *error) {
    px_timed_domain *timed = recall(meter, domain);
    if (!timed && (timed = px_alloc(1, sizeof *timed)) != NULL) {
        px_domain_init(&timed->domain);
        px_domain_set(&timed->domain, domain);
        timed->next = meter->domains;
        meter->domains = timed;
    }
    timing *kept = timed ? px_own(timed, px_alloc(1, sizeof *kept + bytes)) : NULL;
    if (!kept) {
        return px_no_memory(error);
    }
    kept->next = timed->timings;
    kept->key = key;
    px_name_copy(kept->coords, key.coords);
    memcpy(kept->value, value, bytes);
    timed->timings = kept;
    return true;
}
