#include "handover/theatre.h"
void add_tests(TCase *tests){(void)tests;}
