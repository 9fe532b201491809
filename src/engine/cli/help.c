#include <string.h>

#include "cli/command.h"

enum { HELP_COLUMN = 26, PAGE_WIDTH = 100 };

/* Prints the words from HELP_COLUMN on, where `column` characters are on the line already. */
static void print_wrapped(int column, const char *text) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > PAGE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", PX_MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_example(const char *lines) {
    puts("\nExample:");
    while (*lines) {
        const int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void px_print_overview(void) {
    puts("Usage: [mpirun -n N] parexp-mpi COMMAND [FLAGS]\n\n"
         "Modular exponentiation and elliptic-curve kP split across processors, and measured.\n"
         "The code is variable-time: do not use it on production secrets.\n\nCommands:");
    for (size_t i = 0; px_command_at(i); i++) {
        printf("  %-8s %s\n", px_command_at(i)->name, px_command_at(i)->summary);
    }
    puts("\nEvery command takes --help and --version. A number or list can come from a file: "
         "--factors @FILE.\n"
         "Exit status: 0 done, 1 failed, 2 bad usage or input, 3 wrong result, 4 slow node,\n"
         "5 stopped early.");
    print_example("mpirun -n 2 parexp-mpi modexp --base 4 --exponent 13 --modulus 497");
}

void px_print_help(const px_command *command) {
    printf("Usage: parexp-mpi %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->note) {
        puts(command->note);
    }
    puts("\nFlags:");
    for (const px_option *const *table = command->options; *table; table++) {
        for (const px_option *option = *table; option->name; option++) {
            print_wrapped(printf("  --%s %s", option->name, option->value ? option->value : ""),
                          option->help);
        }
    }
    print_wrapped(printf("  --help"), "show this page");
    print_wrapped(printf("  --version"), "show the version");
    print_example(command->example);
}
