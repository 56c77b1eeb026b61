/* Any text is safe as a process's list of control groups, as its list of mounts and as a group's files. */
#include <sys/stat.h>

#include "base/system/container.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"mock/proc/self/cgroup", "mock/proc/self/mountinfo", "mock/cpu.max",
                                        "mock/memory.stat"};
    mkdir("mock", S_IRWXU);
    mkdir("mock/proc", S_IRWXU);
    mkdir("mock/proc/self", S_IRWXU);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        FILE *const file = fopen(files[i], "wb");
        EXPECT(file != NULL);
        for (size_t k = 0; k < size; k++) { /* Without dots, plain or in octal, no path leads out of the mock. */
            fputc(data[k] == '.' || data[k] == '6' ? '_' : data[k], file);
        }
        EXPECT(fclose(file) == 0);
    }
    EXPECT(hsb_container_memory("mock") >= 0 && hsb_container_cores("mock") >= 0);
    return 0;
}
