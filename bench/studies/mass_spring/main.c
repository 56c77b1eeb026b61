/* The mass-spring models of Yardi, Bishop and Kelliher, on the library's conjugate gradients. See docs/solvers.md. */
#include <string.h>

#include "commands.h"

enum { DEFAULT_POINTS = 16, MAX_POINTS = 200 }; /* a cube of that many takes 8 GB */

static const char usage[] = "usage: mass_spring cloth [POINTS]        a cloth that hangs from one edge\n"
                            "       mass_spring cube [POINTS]         a cube that falls on a floor\n"
                            "       mass_spring mesh [POINTS [FILE]]  the same grid, fitted to a closed mesh\n"
                            "       mass_spring costs [--quick]       memory and operations per spring\n"
                            "       mass_spring beam [--quick]        error and time, beside hssbem's\n";

static int read_count(const char *text)
{
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 2 || count > MAX_POINTS) {
        fail("POINTS, the count along the longest side, is a whole number from 2 to 200");
    }
    return (int)count;
}

int main(int argc, char **argv)
{
    const char *const command = argc > 1 ? argv[1] : "";
    const bool is_quick = argc == 3 && strcmp(argv[2], "--quick") == 0;
    if (strcmp(command, "costs") == 0 && (argc == 2 || is_quick)) {
        report_costs(is_quick);
    } else if (strcmp(command, "beam") == 0 && (argc == 2 || is_quick)) {
        compare_beams(is_quick);
    } else if (strcmp(command, "cloth") == 0 && argc <= 3) {
        show_cloth(argc > 2 ? read_count(argv[2]) : DEFAULT_POINTS);
    } else if (strcmp(command, "cube") == 0 && argc <= 3) {
        show_cube(argc > 2 ? read_count(argv[2]) : DEFAULT_POINTS);
    } else if (strcmp(command, "mesh") == 0 && argc <= 4) {
        show_mesh(argc > 3 ? argv[3] : NULL, argc > 2 ? read_count(argv[2]) : 2 * DEFAULT_POINTS);
    } else {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
