/* Keeps track of the touched nodes, and sums their columns. */
#include "rivals/green/slots.h"

#include "base/sizes.h"
#include "rivals/green/native.h"

/* Twelve streams keep the prefetchers busy, and their factors fit in registers. */
enum { NODES_AT_ONCE = 4, GROUP_ROWS = 3 * PLACE_GROUP };

static void reset(solver *base)
{
    ((green_solver *)base)->started = false;
}

static vec3 read_answer(solver *base, const frame *now, double *displacements)
{
    (void)now;
    const green_solver *const self = (green_solver *)base;
    const reference *const exact = base->scene->exact;
    for (size_t row = 0; row < 3 * exact->free_count; row++) {
        displacements[3 * exact->free_nodes[row / 3] + row % 3] = (double)self->displacements[row];
    }
    double total[3] = {0};
    for (size_t row = 0; row < 3 * self->count; row++) {
        total[row % 3] += (double)self->forces[row];
    }
    return vec3_load(total);
}

green_solver *green_solver_create(const green_table *table, const script *scene, size_t size)
{
    arena memory = {0};
    green_solver *const self = must_allocate(&memory, 1, size);
    const size_t count = scene->touch.node_count;
    const size_t place_count = table->exact->free_count;
    const size_t padded_rows = size_round_up(3 * count, FLOAT_LANES);
    *self = (green_solver){.base = {.scene = scene, .reset = reset, .read_answer = read_answer},
                           .table = table,
                           .count = count,
                           .padded_rows = padded_rows,
                           .slot_places = ALLOCATE(&memory, count, uint32_t),
                           .place_slots = ALLOCATE(&memory, place_count, uint32_t),
                           .table_rows = ALLOCATE(&memory, padded_rows, uint32_t),
                           .group_touches = ALLOCATE(&memory, table->stride / GROUP_ROWS, uint8_t),
                           .place_stamps = ALLOCATE(&memory, place_count, uint32_t),
                           .leaving_slots = ALLOCATE(&memory, count + 1, uint32_t),
                           .arriving_places = ALLOCATE(&memory, count + 1, uint32_t),
                           .targets = ALLOCATE(&memory, padded_rows + 1, float),
                           .forces = ALLOCATE(&memory, padded_rows + 1, float),
                           .touched_displacements = ALLOCATE(&memory, padded_rows + 1, float),
                           .displacements = ALLOCATE(&memory, table->stride, float)};
    memset(self->place_slots, 0xff, place_count * sizeof *self->place_slots);
    self->base.output = self->displacements;
    self->base.output_bytes = table->stride * sizeof *self->displacements;
    self->base.memory = memory;
    return self;
}

static void vacate(green_solver *self, uint32_t slot)
{
    const uint32_t place = self->slot_places[slot];
    if (self->place_slots[place] == slot) {
        self->place_slots[place] = HSB_NONE;
        self->group_touches[place / PLACE_GROUP]--;
    }
}

static void occupy(green_solver *self, uint32_t slot, uint32_t place)
{
    self->slot_places[slot] = place;
    self->place_slots[place] = slot;
    self->group_touches[place / PLACE_GROUP]++;
    for (uint32_t axis = 0; axis < 3; axis++) {
        self->table_rows[3 * slot + axis] = 3 * place + axis;
    }
}

static void assign_all_slots(green_solver *self, const frame *now)
{
    for (uint32_t slot = 0; slot < self->count; slot++) {
        vacate(self, slot);
    }
    const reference *const exact = self->table->exact;
    /* For a few nodes the order is not worth a search of all places. */
    if (self->count <= PLACE_GROUP) {
        for (uint32_t slot = 0; slot < self->count; slot++) {
            occupy(self, slot, exact->places[now->nodes[slot]]);
        }
        return;
    }
    for (uint32_t place = 0, slot = 0; slot < self->count; place++) {
        if (self->place_stamps[place] == self->stamp) {
            occupy(self, slot++, place);
        }
    }
}

bool green_find_changes(green_solver *self, const frame *now, double most_share)
{
    self->base.bytes_read = 0;
    self->stamp++;
    size_t arrivals = 0;
    for (size_t i = 0; i < self->count; i++) {
        const uint32_t place = self->table->exact->places[now->nodes[i]];
        self->place_stamps[place] = self->stamp;
        self->arriving_places[arrivals] = place;
        arrivals += self->place_slots[place] == HSB_NONE;
    }
    if (!self->started || (double)arrivals > most_share * (double)self->count) {
        self->started = true;
        assign_all_slots(self, now);
        return false;
    }
    self->change_count = 0;
    for (uint32_t slot = 0; self->change_count < arrivals; slot++) {
        self->leaving_slots[self->change_count] = slot;
        self->change_count += self->place_stamps[self->slot_places[slot]] != self->stamp;
    }
    return true;
}

void green_make_change(green_solver *self, size_t change)
{
    vacate(self, self->leaving_slots[change]);
    occupy(self, self->leaving_slots[change], self->arriving_places[change]);
}

void green_read_targets(green_solver *self, const frame *now)
{
    for (size_t i = 0; i < self->count; i++) {
        const size_t slot = self->place_slots[self->table->exact->places[now->nodes[i]]];
        for (size_t axis = 0; axis < 3; axis++) {
            self->targets[3 * slot + axis] = (float)now->targets[3 * i + axis];
        }
    }
}

/* Adds the columns of a few slots, except on groups whose displacements are all known. */
VECTOR_INLINE void add_columns(green_solver *self, size_t first_slot, size_t slot_count)
{
    const size_t stride = self->table->stride;
    const float *columns[3 * NODES_AT_ONCE];
    float factors[3 * NODES_AT_ONCE];
    for (size_t j = 0; j < 3 * slot_count; j++) {
        columns[j] = self->table->entries + self->table_rows[3 * first_slot + j] * stride;
        factors[j] = self->forces[3 * first_slot + j];
    }
    const uint8_t *const touches = self->group_touches;
    float *const displacements = self->displacements;
    size_t rows_read = 0;
    for (size_t group = 0; group < stride / GROUP_ROWS; group++) {
        if (touches[group] == PLACE_GROUP) {
            continue;
        }
        for (size_t lane = 0; lane < GROUP_ROWS; lane += FLOAT_LANES) {
            const size_t row = group * GROUP_ROWS + lane;
            vfloat sums[2] = {first_slot == 0 ? (vfloat){0} : vfloat_load(displacements + row), {0}};
#pragma GCC unroll 12
            for (size_t j = 0; j < 3 * slot_count; j++) {
                sums[j % 2] += factors[j] * vfloat_load(columns[j] + row);
            }
            vfloat_store(sums[0] + sums[1], displacements + row);
        }
        rows_read += GROUP_ROWS;
    }
    self->base.bytes_read += 3 * slot_count * rows_read * sizeof(float);
}

void green_spread(green_solver *self)
{
    size_t slot = 0;
    for (; slot + NODES_AT_ONCE <= self->count; slot += NODES_AT_ONCE) {
        add_columns(self, slot, NODES_AT_ONCE);
    }
    for (; slot < self->count; slot++) {
        add_columns(self, slot, 1);
    }
    for (slot = 0; slot < self->count; slot++) {
        memcpy(&self->displacements[3 * self->slot_places[slot]], &self->touched_displacements[3 * slot],
               3 * sizeof(float));
    }
}
