#include "pack/reflection.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/memory.h"
#include "pack/format.h"

static void read_members(kiln_reader *in, kiln_member *members, uint32_t count) {
    uint32_t offset = 0;
    for (kiln_member *member = members; member < members + count; member++) {
        member->name = kiln_read_string(in);
        member->type = kiln_read_string(in);
        member->offset = offset += kiln_read_u32(in);
        member->size = kiln_read_u32(in);
        member->count = kiln_read_u32(in);
        member->array_stride = kiln_read_u32(in);
        member->matrix_stride = kiln_read_u32(in);
        member->row_major = kiln_read_u32(in) != 0;
    }
}

static void read_variable(kiln_reader *in, kiln_variable *variable) {
    variable->name = kiln_read_string(in);
    variable->type = kiln_read_string(in);
    const uint32_t kind = kiln_read_u32(in);
    in->failed |= kind >= KILN_VARIABLE_KIND_COUNT;
    variable->kind = (kiln_variable_kind)kind;
    variable->set = kiln_read_u32(in);
    variable->slot = kiln_read_u32(in);
    variable->component = kiln_read_u32(in);
    variable->count = kiln_read_u32(in);
    variable->size = kiln_read_u32(in);
    variable->read_only = kiln_read_u32(in) != 0;
    variable->member_count = kiln_read_count(in);
    variable->members = NULL;
}

bool kiln_reflection_read(const kiln_allocator *allocator, const void *data, size_t size,
                          kiln_reflection_storage *storage, kiln_reflection *reflection,
                          kiln_error *error) {
    kiln_reader in = kiln_reader_over(data, size);
    reflection->entry = kiln_read_string(&in);
    for (int i = 0; i < 3; i++)
        reflection->workgroup_size[i] = kiln_read_u32(&in);
    reflection->variable_count = kiln_read_count(&in);
    const uint32_t member_total = kiln_read_count(&in);
    if ((uint64_t)reflection->variable_count + member_total > KILN_MAX_REFLECTED)
        return KILN_FAIL(error, KILN_ERROR_LIMIT,
                         "a reflection lists more than %d variables and members",
                         KILN_MAX_REFLECTED);
    if (!kiln_reserve(allocator, &storage->variables, &storage->variable_capacity,
                      reflection->variable_count, sizeof *storage->variables, error) ||
        !kiln_reserve(allocator, &storage->members, &storage->member_capacity, member_total,
                      sizeof *storage->members, error))
        return false;
    reflection->variables = storage->variables;

    for (uint32_t i = 0, used = 0; i < reflection->variable_count && !in.failed; i++) {
        kiln_variable *variable = &storage->variables[i];
        read_variable(&in, variable);
        in.failed |= variable->member_count > member_total - used;
        if (in.failed || !variable->member_count)
            continue;
        variable->members = storage->members + used;
        read_members(&in, storage->members + used, variable->member_count);
        used += variable->member_count;
    }
    return !in.failed || KILN_FAIL(error, KILN_ERROR_DAMAGED, "stored reflection is malformed");
}

void kiln_reflection_release(const kiln_allocator *allocator, kiln_reflection_storage *storage) {
    kiln_release(allocator, storage->variables, storage->variable_capacity,
                 sizeof *storage->variables);
    kiln_release(allocator, storage->members, storage->member_capacity, sizeof *storage->members);
}
