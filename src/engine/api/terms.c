/* What the entry points for sums and for tables share: checking a caller's terms. */
#include "api/api.h"

static bool serves(const parexp_table *table, const px_api_work *work, px_error *error) {
    static const char *const holds[2][2] = {{"powers", "a point"},
                                            {"prepared bases", "prepared points"}};
    const bool on_curve = table->workload->on_curves;
    return (table->workload == work->workload && table->of_terms == work->operation->combines) ||
           px_bad_input(error, "this table is for %s; call parexp_table_%s%s",
                        holds[table->of_terms][on_curve], table->of_terms ? "multi_" : "",
                        on_curve ? "scalar_mult" : "powmod");
}

static bool find_domain(px_api_terms *t, px_error *error) {
    if (t->curve) {
        t->domain = &t->curve->domain;
    } else if (t->modulus) {
        px_domain_view(&t->residues, t->modulus);
        t->domain = &t->residues;
    }
    return px_api_given(t->domain, t->work.workload->on_curves ? "curve" : "modulus", error);
}

/* So many terms, which start at `first`. Scalars need not be given unless they are `read`. */
static bool are_given(const px_api_terms *t, size_t first, size_t count, bool read,
                      px_error *error) {
    if (!px_api_given(count == 0 || ((t->scalars || !read) && (t->bases || t->points || t->table)),
                      "list of terms", error)) {
        return false;
    }
    for (size_t i = first; i < first + count; i++) {
        if (!px_api_given(!read || t->scalars[i], "exponent or scalar", error) ||
            !px_api_given(!t->bases || t->bases[i], "base", error) ||
            (t->points && !t->points[i] &&
             !px_api_view_point(&(px_value){0}, t->domain, NULL, error))) {
            return px_blame_member(error, t->count == 1 ? NULL : "term", i - first);
        }
    }
    return true;
}

bool px_api_check_bases(px_api_terms *t, px_error *error) {
    return find_domain(t, error) && are_given(t, 0, t->count, false, error);
}

bool px_api_check_terms(px_api_terms *t, px_error *error) {
    const px_api_work *work = &t->work;
    if (t->table ? !serves(t->table, work, error)
                 : !find_domain(t, error) || !px_api_given(t->counts, "list of counts", error)) {
        return false;
    }
    for (size_t i = 0, first = 0; i < work->count; i++) {
        const size_t count = t->counts ? t->counts[i] : t->count;
        const bool has_result = t->sums || (t->products && t->products[i]);
        if (!px_api_given(has_result || work->context->world->rank > 0, "result", error) ||
            !are_given(t, first, count, true, error)) {
            return work->count > 1 && px_blame_member(error, "request", i);
        }
        first += count;
    }
    return true;
}

static void deliver(const px_api_work *work, size_t index, px_value *result) {
    const px_api_terms *t = (const px_api_terms *)work;
    if (t->sums) {
        px_api_point_out(&t->sums[index], result);
    } else {
        mpz_swap(t->products[index], result->x);
    }
}

parexp_status px_api_solve_terms(px_api_terms *t, parexp_error *error) {
    if (t->table) {
        t->work.context = t->table->context;
        t->work.local = t->table->local;
    }
    t->work.deliver = deliver;
    return px_api_lead(t->work.context, px_api_solve, t->work.local, t, error);
}
