/* Checks a round's results against independent answers, and reports a wrong one. */
#include "bench/contest.h"
#include "io/console.h"

static void print_value(const char *name, const px_value *value, bool is_point) {
    if (value->infinity) {
        fprintf(stderr, "  %-9s infinity\n", name);
    } else {
        gmp_fprintf(stderr, is_point ? "  %-9s %#Zx,%#Zx\n" : "  %-9s %#Zx\n", name, value->x,
                    value->y);
    }
}

/* `found` is NULL if the entry reported an error instead. */
static void print_wrong(const px_sample *sample, size_t repeat, const px_request *request,
                        const px_value *expected, const px_value *found) {
    const px_operand *operands = sample->workload->operands;
    const bool on_curve = sample->workload->on_curves;
    px_say(sample->terms > 1 ? "a result for %zu terms is wrong; the first term is:"
                             : "a result for this input is wrong:",
           sample->terms);
    print_value(operands[on_curve ? 2 : 0].name, &request->base, on_curve);
    gmp_fprintf(stderr, "  %-9s %#Zx\n", operands[1].name, request->k);
    if (on_curve) {
        fprintf(stderr, "  %-9s %s\n", "curve", request->domain->name);
    } else {
        gmp_fprintf(stderr, "  %-9s %#Zx\n", "modulus", request->domain->modulus);
    }
    if (repeat > 1) {
        fprintf(stderr, "  %-9s %zu times, each result being the next base\n", "repeated", repeat);
    }
    print_value("expected", expected, on_curve);
    if (found) {
        print_value("found", found, on_curve);
    } else {
        fprintf(stderr, "  %-9s no result: it reported an error\n", "found");
    }
}

static bool fail_on(const px_label *label, size_t round, px_error *error) {
    const px_method *m = &label->method;
    const px_library *author = px_library_find(label->implementation);
    const bool users = author && author->origin == PX_CONTENDER;
    char method[3 * PX_NAME_SIZE + 8] = "";
    if (!author || m->split) {
        snprintf(method, sizeof method, "%s, %s, %s, ", m->schedule, m->recoding, m->kernel);
    }
    return px_fail(error, PX_WRONG,
                   "wrong result: %s (%s%d ranks x %d threads) disagrees with the independent "
                   "answer on %s. Replay it with --seed %llu --first-round %zu --rounds 1%s",
                   label->implementation, method, m->ranks, m->threads, label->of->name,
                   (unsigned long long)label->of->grid->seed, round,
                   users ? "" : "; if it does not recur, test the cores with `parexp-mpi nodes`");
}

bool px_check_result(const px_label *label, size_t round, const px_request *request,
                     const mp_limb_t *flat, px_error *error) {
    const px_sample *sample = &label->of->sample;
    PX_VALUE(expected);
    PX_VALUE(found);
    PX_AT_EXIT(px_instance_close) px_instance oracle;
    px_oracle_open(&oracle, sample->workload, request->domain, 1);
    px_oracle_answer(&expected, &oracle, sample->workload, request, 1);
    px_unflatten(&found, request->domain, flat);
    const bool right = px_value_equal(&found, &expected);
    if (!right) {
        print_wrong(sample, 1, request, &expected, &found);
    }
    return right || fail_on(label, round, error);
}

/* What a bare chain computes from a request's base: the power or multiple by 2^length. */
static void chain_request(px_request *power, const px_contest *contest, size_t index,
                          size_t length) {
    px_value_set(&power->base, &contest->requests[index].base);
    mpz_set_ui(power->k, 0);
    mpz_setbit(power->k, length);
    contest->of->grid->workload->reduce(power, power);
}

static bool is_right(px_contest *contest, px_entry *entry) {
    const px_workload *workload = contest->of->grid->workload;
    const size_t length = entry->chain_length;
    const size_t failed = px_entry_fetch(entry);
    const bool x_only = entry->routine.x_only && workload->on_curves;
    PX_REQUEST(power, &contest->of->sample.domain);
    bool right = true;
    for (size_t i = 0; right && i < contest->batch; i++) {
        px_value *expected = &contest->expected[length ? contest->batch + i : i];
        const px_value *found = i == failed ? NULL : &entry->problem.results[i];
        if (length) {
            chain_request(&power, contest, i, length);
        }
        if (length && length != contest->chain_length) {
            px_oracle_answer(expected, &contest->oracle, workload, &power, contest->repeat);
        }
        right = found &&
                (x_only ? mpz_cmp(found->x, expected->x) == 0 : px_value_equal(found, expected));
        if (!right) {
            print_wrong(&contest->of->sample, contest->repeat,
                        length ? &power : px_contest_request(contest, i), expected, found);
        }
    }
    contest->chain_length = length ? length : contest->chain_length;
    return right;
}

bool px_contest_check(px_contest *contest, size_t round, px_error *error) {
    const px_case *c = contest->of;
    for (size_t i = 0; i < contest->batch; i++) {
        const px_request *request = px_contest_request(contest, i);
        if (c->variant.operation->sample_answer) {
            c->variant.operation->sample_answer(&c->sample, &contest->expected[i], request,
                                                px_case_bases(c, i));
        } else {
            px_oracle_answer(&contest->expected[i], &contest->oracle, c->grid->workload, request,
                             contest->repeat);
        }
    }
    contest->chain_length = 0;
    for (size_t i = 0; i < contest->count; i++) {
        if (!is_right(contest, &contest->entries[i])) {
            return fail_on(&contest->entries[i].label, round, error);
        }
    }
    return true;
}
