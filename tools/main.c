/* The hssbem command: from a scan's mesh to a simulated organ. See hssbem(1). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "console.h"
#include "input.h"

static const command *const commands[] = {
    &info_command, &prepare_command, &build_command, &solve_command, &modes_command, &view_command, NULL};

static void print_usage(FILE *stream)
{
    fputs("usage: hssbem COMMAND FILE [OPTION]...\nDeforms organs, from a scan's mesh to a picture.\n\n", stream);
    for (const command *const *known = commands; *known != NULL; known++) {
        fprintf(stream, "  %-9s%s\n", (*known)->name, (*known)->summary);
    }
    fputs("\nhssbem COMMAND --help lists its options, and hssbem --version tells the release.\n", stream);
}

int main(int count, char **words)
{
    if (count < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0 || strcmp(words[1], "help") == 0) {
        print_usage(stdout);
        finish();
    }
    if (strcmp(words[1], "--version") == 0) {
        puts("hssbem " PACKAGE_VERSION);
        finish();
    }
    for (const command *const *known = commands; *known != NULL; known++) {
        if (strcmp(words[1], (*known)->name) == 0) {
            const arguments given = parse_arguments(*known, count - 1, words + 1);
            assign_labels(&given, words);
            (*known)->run(&given);
            free(given.options);
            finish();
        }
    }
    fail(EXIT_USAGE, "%s is not a command; see hssbem --help", words[1]);
}
