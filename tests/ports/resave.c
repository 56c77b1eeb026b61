/* Loads a model and saves it again. The two paths come as lines of input, since Windows would recode arguments. */
#include <string.h>

#include "require.h"

enum { LINE_SIZE = 256 };

int main(void)
{
    char paths[2][LINE_SIZE];
    for (size_t i = 0; i < 2; i++) {
        REQUIRE(fgets(paths[i], LINE_SIZE, stdin) != NULL);
        paths[i][strcspn(paths[i], "\n")] = '\0';
    }
    hssbem_model *model = NULL;
    hssbem_status status = hssbem_model_load(paths[0], &model);
    if (status == HSSBEM_OK) {
        status = hssbem_model_save(model, paths[1]);
    }
    printf("status %d: %s\n", (int)status, hssbem_error_message());
    hssbem_model_destroy(model);
    return status != HSSBEM_OK;
}
