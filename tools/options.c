/* Reads a command line, and prints help, from a command's table of options. */
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "console.h"

enum { HELP_COLUMN = 36, FIRST_LONG_OPTION = 256, NOT_AN_OPTION = 1 };

static _Noreturn void print_help(const command *chosen)
{
    printf("usage: hssbem %s %s\n%s\n\n", chosen->name, chosen->synopsis, chosen->summary);
    for (const option_entry *entry = chosen->options; entry->help != NULL; entry++) {
        if (entry->name == NULL) {
            printf("%s%s\n", entry == chosen->options ? "" : "\n", entry->help);
            continue;
        }
        const int width = printf("  %s--%s %s", strcmp(entry->name, "output") == 0 ? "-o, " : "", entry->name,
                                 entry->argument != NULL ? entry->argument : "");
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 2, "", entry->help);
    }
    printf("%sExample:\n  hssbem %s %s\n", chosen->options->help != NULL ? "\n" : "", chosen->name, chosen->example);
    finish();
}

/* Returns the table for getopt_long, and finds the code of the option that -o stands for. */
static struct option *getopt_table(const option_entry *entries, int *output_code)
{
    int count = 0;
    while (entries[count].help != NULL) {
        count++;
    }
    struct option *const table = ALLOCATE((size_t)count + 2, struct option);
    struct option *next = table;
    for (int i = 0; i < count; i++) {
        if (entries[i].name != NULL) {
            *next++ = (struct option){entries[i].name, entries[i].argument != NULL, NULL, FIRST_LONG_OPTION + i};
            *output_code = strcmp(entries[i].name, "output") == 0 ? FIRST_LONG_OPTION + i : *output_code;
        }
    }
    *next = (struct option){"help", no_argument, NULL, 'h'};
    return table;
}

static void set_input(arguments *given, const char *path)
{
    if (given->input != NULL) {
        fail(EXIT_USAGE, "expected one file, but found both %s and %s", given->input, path);
    }
    given->input = path;
}

arguments parse_arguments(const command *chosen, int count, char **words)
{
    int output_code = '?';
    struct option *const table = getopt_table(chosen->options, &output_code);
    arguments given = {.known = chosen->options, .options = ALLOCATE((size_t)count, given_option)};
    for (int code = 0, at = 1; (code = getopt_long(count, words, "-:ho:", table, NULL)) != -1; at = optind) {
        code = code == 'o' ? output_code : code;
        if (code >= FIRST_LONG_OPTION) {
            given.options[given.count++] = (given_option){&chosen->options[code - FIRST_LONG_OPTION], optarg};
        } else if (code == NOT_AN_OPTION) {
            set_input(&given, optarg);
        } else if (code == 'h') {
            print_help(chosen);
        } else {
            fail(EXIT_USAGE, "%s %s; see hssbem %s --help", words[at],
                 code == ':' ? "needs a value" : "is not an option of this command", chosen->name);
        }
    }
    for (int i = optind; i < count; i++) {
        set_input(&given, words[i]);
    }
    if (given.input == NULL) {
        fail(EXIT_USAGE, "no file was named; usage: hssbem %s %s", chosen->name, chosen->synopsis);
    }
    free(table);
    return given;
}

bool is_named(const given_option *option, const char *name)
{
    return strcmp(option->entry->name, name) == 0;
}

size_t count_options(const arguments *given, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < given->count; i++) {
        count += is_named(&given->options[i], name);
    }
    return count;
}

const given_option *find_option(const arguments *given, const char *name)
{
    const given_option *found = NULL;
    for (size_t i = 0; i < given->count; i++) {
        if (is_named(&given->options[i], name)) {
            if (found != NULL) {
                fail(EXIT_USAGE, "--%s is given twice", name);
            }
            found = &given->options[i];
        }
    }
    return found;
}

const given_option *require_option(const arguments *given, const char *name)
{
    const given_option *const found = find_option(given, name);
    if (found != NULL) {
        return found;
    }
    const option_entry *entry = given->known;
    while (entry->name == NULL || strcmp(entry->name, name) != 0) {
        entry++;
    }
    fail(EXIT_USAGE, "--%s %s is needed: %s", name, entry->argument, entry->help);
}
