#include <hssbem.h>
