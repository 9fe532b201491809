#include "io/format.h"

#include "io/text.h"

bool px_arg_format(px_format *format, const px_args *args, px_error *error) {
    static const char *const names[] = {"hex", "decimal", "fixed", "sec1"};
    const char *name = px_arg(args, "format");
    *format = px_arg(args, "decimal") ? PX_FORMAT_DECIMAL : PX_FORMAT_HEX;
    if (!name) {
        return true;
    }
    if (px_arg(args, "decimal")) {
        return px_bad_input(error, "--decimal and --format both choose the output; keep one");
    }
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        if (px_same_word(name, names[i])) {
            *format = (px_format)i;
            return true;
        }
    }
    return px_bad_input(error, "--format: '%s' is unknown; write hex, decimal, fixed or sec1",
                        px_excerpt(name).text);
}

static void print_number(FILE *out, const mpz_t number, const px_domain *domain, px_format format) {
    if (format == PX_FORMAT_FIXED || format == PX_FORMAT_SEC1) {
        gmp_fprintf(out, "%0*Zx", 2 * (int)px_ceil_div(px_domain_bits(domain), 8), number);
    } else {
        gmp_fprintf(out, format == PX_FORMAT_DECIMAL ? "%Zd" : "0x%Zx", number);
    }
}

void px_print_value(FILE *out, const px_value *value, const px_domain *domain, px_format format) {
    const bool octets = format == PX_FORMAT_SEC1;
    if (domain->kind == PX_RESIDUES) {
        print_number(out, value->x, domain, format);
    } else if (value->infinity) {
        fputs(octets ? "00" : "infinity", out);
    } else {
        fputs(octets ? "04" : "", out);
        print_number(out, value->x, domain, format);
        fputs(octets ? "" : ",", out);
        print_number(out, value->y, domain, format);
    }
    putc('\n', out);
}
