#include "build/compile/artifact.h"

#include "core/bytes.h"

static const kiln_allocator c_heap = {0};

void kiln_artifact_say(kiln_artifact *artifact, kiln_severity severity, uint32_t line,
                       const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = kiln_arena_vprint(&artifact->arena, format, arguments);
    va_end(arguments);
    KILN_PUSH(artifact->messages, (kiln_message){severity, line, text, NULL});
    artifact->failed |= severity == KILN_SEVERITY_ERROR;
}

void kiln_artifact_set_members(kiln_artifact *artifact, kiln_variable *variable,
                               const kiln_member *members, size_t count) {
    variable->member_count = (uint32_t)count;
    variable->members = kiln_arena_copy(&artifact->arena, members, count * sizeof *members);
    if (count >= KILN_MAX_MEMBERS)
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "'%s' has %d members or more",
                          variable->name, KILN_MAX_MEMBERS);
}

static void put_numbers(kiln_buffer *out, const uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        kiln_put_varint(out, numbers[i]);
}

static void write_variable(const kiln_variable *variable, kiln_buffer *out) {
    const uint32_t numbers[] = {variable->kind,      variable->set,         variable->slot,
                                variable->component, variable->count,       variable->size,
                                variable->read_only, variable->member_count};
    kiln_put_string(out, variable->name);
    kiln_put_string(out, variable->type);
    put_numbers(out, numbers, KILN_COUNT_OF(numbers));
    /* Offsets are stored as steps, which stay the same when an earlier member comes or goes. */
    for (uint32_t i = 0, offset = 0; i < variable->member_count; i++) {
        const kiln_member *member = &variable->members[i];
        const uint32_t layout[] = {member->offset - offset, member->size,
                                   member->count,           member->array_stride,
                                   member->matrix_stride,   member->row_major};
        kiln_put_string(out, member->name);
        kiln_put_string(out, member->type);
        put_numbers(out, layout, KILN_COUNT_OF(layout));
        offset = member->offset;
    }
}

void kiln_artifact_write_reflection(const kiln_artifact *artifact, uint32_t flags,
                                    kiln_buffer *out) {
    uint32_t counts[2] = {0};
    for (size_t i = 0; i < artifact->variables.count; i++)
        if ((artifact->variables.items[i].flags & flags) == flags) {
            counts[0]++;
            counts[1] += artifact->variables.items[i].variable.member_count;
        }
    kiln_put_string(out, artifact->entry ? artifact->entry : "");
    put_numbers(out, artifact->workgroup_size, 3);
    put_numbers(out, counts, 2);
    for (size_t i = 0; i < artifact->variables.count; i++)
        if ((artifact->variables.items[i].flags & flags) == flags)
            write_variable(&artifact->variables.items[i].variable, out);
}

static void put_sized(kiln_buffer *out, const kiln_buffer *bytes) {
    kiln_put_varint(out, bytes->count);
    kiln_put(out, bytes->items, bytes->count);
}

void kiln_artifact_write(const kiln_artifact *artifact, kiln_buffer *out) {
    kiln_put_varint(out, artifact->failed);
    kiln_put_varint(out, artifact->unsure);
    kiln_put_varint(out, artifact->gave_up);
    kiln_put_varint(out, artifact->messages.count);
    for (size_t i = 0; i < artifact->messages.count; i++) {
        const kiln_message *message = &artifact->messages.items[i];
        kiln_put_varint(out, message->severity);
        kiln_put_varint(out, message->line);
        kiln_put_string(out, message->text);
        kiln_put_string(out, message->file ? message->file : "");
    }
    kiln_put_varint(out, artifact->dependencies.count);
    for (size_t i = 0; i < artifact->dependencies.count; i++) {
        kiln_put_string(out, artifact->dependencies.items[i].path);
        kiln_put_digest(out, artifact->dependencies.items[i].content);
    }
    if (artifact->failed)
        return;
    kiln_buffer reflection = {0};
    kiln_artifact_write_reflection(artifact, 0, &reflection);
    put_sized(out, &reflection);
    free(reflection.items);
    for (size_t i = 0; i < artifact->variables.count; i++) {
        const kiln_declared *declared = &artifact->variables.items[i];
        kiln_put_string(out, declared->signature ? declared->signature : "");
        kiln_put_varint(out, declared->flags);
        kiln_put_varint(out, declared->slot_word);
    }
    put_sized(out, &artifact->code);
    put_sized(out, &artifact->roles);
    kiln_put_varint(out, artifact->microseconds);
}

static void read_sized(kiln_reader *in, kiln_buffer *bytes) {
    const uint32_t size = kiln_read_count(in);
    kiln_put(bytes, kiln_read_bytes(in, size), size);
}

void kiln_artifact_read(const kiln_buffer *stored, kiln_artifact *artifact) {
    kiln_reader in = kiln_reader_over(stored->items, stored->count);
    *artifact = (kiln_artifact){.failed = kiln_read_u32(&in)};
    artifact->unsure = kiln_read_u32(&in);
    artifact->gave_up = kiln_read_u32(&in);
    for (uint32_t left = kiln_read_count(&in); left; left--) {
        kiln_message message = {.severity = (kiln_severity)kiln_read_u32(&in)};
        message.line = kiln_read_u32(&in);
        message.text = kiln_read_string(&in);
        message.file = kiln_read_string(&in);
        message.file = *message.file ? message.file : NULL;
        KILN_PUSH(artifact->messages, message);
    }
    for (uint32_t left = kiln_read_count(&in); left; left--) {
        const char *path = kiln_read_string(&in);
        KILN_PUSH(artifact->dependencies, (kiln_input){path, kiln_read_digest(&in)});
    }
    if (artifact->failed)
        return;
    const uint32_t size = kiln_read_count(&in);
    kiln_reflection reflection;
    kiln_error error;
    if (!kiln_reflection_read(&c_heap, kiln_read_bytes(&in, size), size, &artifact->storage,
                              &reflection, &error)) {
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, 0, "%s", error.message);
        return;
    }
    artifact->entry = reflection.entry;
    memcpy(artifact->workgroup_size, reflection.workgroup_size, sizeof reflection.workgroup_size);
    for (uint32_t i = 0; i < reflection.variable_count; i++) {
        kiln_declared declared = {.variable = reflection.variables[i],
                                  .signature = kiln_read_string(&in)};
        declared.flags = kiln_read_u32(&in);
        declared.slot_word = kiln_read_u32(&in);
        KILN_PUSH(artifact->variables, declared);
    }
    read_sized(&in, &artifact->code);
    read_sized(&in, &artifact->roles);
    artifact->microseconds = kiln_read_varint(&in);
}

void kiln_artifact_free(kiln_artifact *artifact) {
    free(artifact->messages.items);
    free(artifact->dependencies.items);
    free(artifact->variables.items);
    free(artifact->code.items);
    free(artifact->roles.items);
    kiln_arena_free(&artifact->arena);
    kiln_reflection_release(&c_heap, &artifact->storage);
}
