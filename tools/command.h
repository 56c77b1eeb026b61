/* The subcommands of hssbem, and their options. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

/* An entry with no name is a heading in the help. A list of entries ends with one that has no help. */
typedef struct option_entry {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
} option_entry;

typedef struct given_option {
    const option_entry *entry;
    const char *value;
} given_option;

typedef struct arguments {
    const char *input; /* the one file that every command takes */
    const option_entry *known;
    size_t count;
    given_option *options; /* in the order of the command line */
} arguments;

typedef struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *example;
    const option_entry *options;
    void (*run)(const arguments *given);
} command;

extern const command info_command, prepare_command, build_command, solve_command, modes_command, view_command;

/* Parses a command line, and answers --help itself. words[0] is the command's name. The caller frees the options. */
arguments parse_arguments(const command *chosen, int count, char **words);

bool is_named(const given_option *option, const char *name);
size_t count_options(const arguments *given, const char *name);

/* These look up an option that can be given only once. find_option returns NULL if it is missing. */
const given_option *find_option(const arguments *given, const char *name);
const given_option *require_option(const arguments *given, const char *name);

/* Returns the path that an option names, or NULL. It fails now if the path cannot be written or is that of another file
 * of the command, so that no long work and no input is lost. */
const char *output_path(const arguments *given, const char *name);
const char *output_path_of(const arguments *given, const given_option *option);
/* Checks the names of the option's frames and of their index in the same way. */
void check_series_paths(const arguments *given, const given_option *option, size_t frame_count);

#endif
