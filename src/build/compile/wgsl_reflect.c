/* Reflection of WGSL, with sizes and offsets by the "Memory Layout" section of its specification.
 */
#include "build/compile/wgsl.h"

#include "build/compile/wgsl_syntax.h"
#include "build/expand/spacing.h"
#include "build/variants/expression.h"

enum {
    MAX_TYPE_DEPTH = 1024
};

typedef struct reflector {
    kiln_wgsl_module module;
    kiln_artifact *artifact;
    kiln_arena *arena;
    kiln_diagram constants; /* without levels, so its nodes are plain integers */
    KILN_LIST(kiln_member) members;
    uint32_t depth, type_depth;
} reflector;

typedef struct type {
    const char *name; /* without aliases and shorthand; of an array, its element's */
    const kiln_wgsl_item *structure;
    uint32_t size, align, count, array_stride, matrix_stride;
} type;

/* ---- Integer constants ---- */

static bool evaluate(reflector *self, kiln_range range, uint32_t *value);

static kiln_node read_call(reflector *self, kiln_expression *expression) {
    const kiln_symbol *function = expression->at->symbol;
    kiln_range arguments = {expression->at + 2, expression->end};
    uint32_t first, second;
    kiln_range last = kiln_wgsl_next_argument(&arguments);
    if (!evaluate(self, last, &first))
        return KILN_NONE;
    if (function->text[0] == 'm') {
        if (!evaluate(self, last = kiln_wgsl_next_argument(&arguments), &second))
            return KILN_NONE;
        first = ((int32_t)first < (int32_t)second) == kiln_is(function, "min") ? first : second;
    }
    expression->at = last.end;
    kiln_expression_accept(expression, ",");
    kiln_expression_accept(expression, ")");
    return kiln_node_constant(&self->constants, first);
}

static kiln_node read_constant(kiln_expression *expression, kiln_node active) {
    (void)active;
    reflector *self = expression->user;
    const kiln_symbol *word = expression->at->symbol;
    const kiln_wgsl_item *item = kiln_wgsl_find(&self->module, word);
    uint32_t value;
    if (!item && kiln_is_among(word, " u32 i32 min max ") && expression->end - expression->at > 3)
        return read_call(self, expression);
    if (!item || kiln_is(item->keyword, "fn") || !evaluate(self, item->value, &value))
        return KILN_NONE;
    expression->at++;
    return kiln_node_constant(&self->constants, value);
}

static bool evaluate(reflector *self, kiln_range range, uint32_t *value) {
    if (kiln_range_empty(range) || self->depth > 64 || self->constants.budget-- < 0)
        return false;
    kiln_expression expression = {.diagram = &self->constants,
                                  .at = range.first,
                                  .end = range.end,
                                  .operand = read_constant,
                                  .user = self};
    self->depth++;
    *value = kiln_node_value(&self->constants, kiln_expression_evaluate(&expression, KILN_ALWAYS));
    self->depth--;
    return !expression.error.code;
}

static uint32_t needed_integer(reflector *self, kiln_range list) {
    const kiln_range range = kiln_wgsl_next_argument(&list);
    uint32_t value = 1;
    if (!evaluate(self, range, &value) && !self->artifact->failed &&
        !kiln_diagram_spent(&self->constants))
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR,
                          kiln_range_empty(range) ? 0 : range.first->line,
                          "this value is needed for reflection but cannot be worked out; use "
                          "integers, constants, operators, min and max");
    return self->artifact->failed ? 1 : value;
}

static uint32_t attribute_value(reflector *self, kiln_range attributes, const char *name,
                                uint32_t otherwise) {
    kiln_range arguments;
    return kiln_wgsl_attribute(attributes, name, &arguments) ? needed_integer(self, arguments)
                                                             : otherwise;
}

/* ---- Types ---- */

static uint32_t round_up(uint32_t size, uint32_t align) {
    return align ? (size + align - 1) / align * align : size;
}

static const char *spell(reflector *self, kiln_range range) {
    kiln_buffer text = {0};
    kiln_spacing state = {0};
    for (; range.first < range.end; range.first++)
        kiln_write_symbol(&text, &state, range.first->symbol, true);
    const char *result = kiln_arena_string(self->arena, kiln_text(&text));
    free(text.items);
    return result;
}

static type read_type(reflector *self, kiln_range range);

/* With a prefix, also lists the members, at `base`. */
static type lay_out(reflector *self, const kiln_wgsl_item *structure, const char *prefix,
                    uint32_t base) {
    type whole = {
        .name = structure->name->symbol->text, .structure = structure, .align = 1, .count = 1};
    kiln_range fields = structure->fields;
    for (kiln_wgsl_item field; kiln_wgsl_next_field(&fields, &field) &&
                               self->members.count < KILN_MAX_MEMBERS &&
                               self->constants.budget-- > 0;) {
        const type own = read_type(self, field.type);
        const uint32_t align = attribute_value(self, field.attributes, "align", own.align);
        const uint32_t offset = round_up(whole.size, align);
        whole.size = offset + attribute_value(self, field.attributes, "size", own.size);
        whole.align = align > whole.align ? align : whole.align;
        if (!prefix)
            continue;
        const char *name = kiln_arena_print(self->arena, "%s%s", prefix, field.name->symbol->text);
        KILN_PUSH(self->members, (kiln_member){name, own.name, base + offset, own.size, own.count,
                                               own.array_stride, own.matrix_stride, false});
        if (own.structure)
            lay_out(self, own.structure,
                    kiln_arena_print(self->arena, "%s%s.", name, own.array_stride ? "[0]" : ""),
                    base + offset);
    }
    whole.size = round_up(whole.size, whole.align);
    return whole;
}

/* "vec3", "mat4x3" and so on, with the scalar as a suffix or in `arguments`. */
static type read_numeric(reflector *self, const char *word, kiln_range arguments) {
    const bool matrix = word[0] == 'm';
    const int length = matrix ? 6 : 4;
    const char suffix = word[length];
    const char *scalar = !suffix         ? read_type(self, kiln_wgsl_next_argument(&arguments)).name
                         : suffix == 'h' ? "f16"
                                         : kiln_arena_print(self->arena, "%c32", suffix);
    const uint32_t width = strcmp(scalar, "f16") ? 4 : 2, rows = (uint32_t)(word[length - 1] - '0');
    const uint32_t align = width * (rows == 2 ? 2 : 4);
    return (type){.name = kiln_arena_print(self->arena, "%.*s<%s>", length, word, scalar),
                  .size = matrix ? align * (uint32_t)(word[3] - '0') : width * rows,
                  .align = align,
                  .count = 1,
                  .matrix_stride = matrix ? align : 0};
}

static type resolve_type(reflector *self, kiln_range range) {
    const char *word = range.first->symbol->text;
    const kiln_wgsl_item *item = kiln_wgsl_find(&self->module, range.first->symbol);
    const bool templated = range.end - range.first > 3;
    kiln_range arguments = {templated ? range.first + 2 : range.end, range.end - templated};
    if (item)
        return kiln_is(item->keyword, "struct") ? lay_out(self, item, NULL, 0)
                                                : read_type(self, item->value);
    if ((!strncmp(word, "vec", 3) && strlen(word) >= 4) ||
        (!strncmp(word, "mat", 3) && strlen(word) >= 6))
        return read_numeric(self, word, arguments);
    if (strcmp(word, "array") != 0) {
        const uint32_t size = strcmp(word, "f16") ? 4 : 2;
        return (type){.name = spell(self, range), .size = size, .align = size, .count = 1};
    }
    type element = read_type(self, kiln_wgsl_next_argument(&arguments));
    if (!element.array_stride)
        element.array_stride = round_up(element.size, element.align);
    element.count *= kiln_range_empty(arguments) ? 0 : needed_integer(self, arguments);
    element.size = element.count * element.array_stride;
    return element;
}

static type read_type(reflector *self, kiln_range range) {
    if (self->type_depth == MAX_TYPE_DEPTH)
        self->constants.budget = -1;
    if (kiln_range_empty(range) || self->constants.budget-- < 0)
        return (type){.name = "", .count = 1};
    self->type_depth++;
    const type result = resolve_type(self, range);
    self->type_depth--;
    return result;
}

/* ---- Variables ---- */

static void add_variable(reflector *self, kiln_variable variable, const char *signature) {
    variable.name = kiln_arena_string(self->arena, variable.name);
    variable.type = kiln_arena_string(self->arena, variable.type);
    KILN_PUSH(self->artifact->variables, (kiln_declared){.variable = variable,
                                                         .signature = signature,
                                                         .flags = KILN_PRESENT | KILN_USED});
}

/* WebGPU wants the same interpolation on both sides, so it is part of the signature. */
static const char *signature_of(reflector *self, const char *name, kiln_range attributes) {
    kiln_range arguments = {0};
    kiln_wgsl_attribute(attributes, "interpolate", &arguments);
    const char *how = spell(self, kiln_wgsl_next_argument(&arguments));
    const char *where = spell(self, kiln_wgsl_next_argument(&arguments));
    if (!strcmp(where, "center") || !strcmp(where, "first"))
        where = "";
    if (!*where && (!*how || !strcmp(how, "perspective")))
        return kiln_arena_print(self->arena, "%s;", name);
    return kiln_arena_print(self->arena, "@interpolate(%s%s%s) %s;", how, *where ? ", " : "", where,
                            name);
}

static void add_varying(reflector *self, kiln_variable_kind kind, const char *name,
                        kiln_range attributes, kiln_range type_range) {
    const type own = read_type(self, type_range);
    kiln_range fields = own.structure ? own.structure->fields : (kiln_range){0};
    for (kiln_wgsl_item field; kiln_wgsl_next_field(&fields, &field);)
        add_varying(self, kind, field.name->symbol->text, field.attributes, field.type);
    const uint32_t location = attribute_value(self, attributes, "location", KILN_NO_SLOT);
    if (location != KILN_NO_SLOT)
        add_variable(
            self,
            (kiln_variable){
                .name = name, .type = own.name, .kind = kind, .slot = location, .count = 1},
            signature_of(self, own.name, attributes));
}

static void describe_buffer(reflector *self, const kiln_wgsl_item *item, const type *own,
                            kiln_variable *variable) {
    const bool storage = kiln_is(item->space.first->symbol, "storage");
    variable->kind = storage ? KILN_VARIABLE_STORAGE_BUFFER : KILN_VARIABLE_UNIFORM_BUFFER;
    variable->read_only = storage && !strstr(spell(self, item->space), "read_write");
    variable->size = own->size;
    self->members.count = 0;
    if (!own->structure || own->array_stride)
        KILN_PUSH(self->members, (kiln_member){variable->name, own->name, 0, own->size, own->count,
                                               own->array_stride, own->matrix_stride, false});
    if (own->structure)
        lay_out(self, own->structure,
                own->array_stride ? kiln_arena_print(self->arena, "%s[0].", variable->name) : "",
                0);
    for (size_t i = 0; i < self->members.count; i++) {
        self->members.items[i].name = kiln_arena_string(self->arena, self->members.items[i].name);
        self->members.items[i].type = kiln_arena_string(self->arena, self->members.items[i].type);
    }
    kiln_artifact_set_members(self->artifact, variable, self->members.items, self->members.count);
    self->members.count = 0;
}

static void add_global(reflector *self, const kiln_wgsl_item *item) {
    const bool override = kiln_is(item->keyword, "override");
    if (!override && !kiln_wgsl_attribute(item->attributes, "binding", NULL))
        return;
    const type own = read_type(self, item->type);
    kiln_variable variable = {
        .name = item->name->symbol->text,
        .type = own.name,
        .set = attribute_value(self, item->attributes, "group", 0),
        .slot = attribute_value(self, item->attributes, override ? "id" : "binding", KILN_NO_SLOT),
        .count = 1};
    if (override) {
        variable.kind = KILN_VARIABLE_CONSTANT;
        variable.size = own.size;
    } else if (!kiln_range_empty(item->space)) {
        describe_buffer(self, item, &own, &variable);
    } else if (!strncmp(own.name, "texture_storage", 15)) {
        variable.kind = KILN_VARIABLE_STORAGE_TEXTURE;
        variable.read_only = !strstr(own.name, "write");
    } else {
        variable.kind =
            strncmp(own.name, "sampler", 7) ? KILN_VARIABLE_TEXTURE : KILN_VARIABLE_SAMPLER;
    }
    add_variable(self, variable, NULL);
}

/* By name alone: a local that hides a global makes that global count as reached. */
static void reach(reflector *self, kiln_wgsl_item *entry) {
    KILN_LIST(kiln_wgsl_item *) waiting = {0};
    KILN_PUSH(waiting, entry);
    while (waiting.count) {
        kiln_wgsl_item *item = waiting.items[--waiting.count];
        if (!item || item->reached || kiln_is(item->keyword, "struct"))
            continue;
        item->reached = true;
        const kiln_range ranges[] = {item->attributes, item->type, item->value};
        for (size_t i = 0; i < KILN_COUNT_OF(ranges); i++)
            for (const kiln_token *token = ranges[i].first; token != ranges[i].end; token++)
                if (token->symbol->kind == KILN_WORD &&
                    (token == ranges[i].first || !strchr(".@", token[-1].symbol->text[0])))
                    KILN_PUSH(waiting, kiln_wgsl_find(&self->module, token->symbol));
    }
    free(waiting.items);
}

/* Unless it is named, the entry point is the stage's only one, or else the one called main. */
static kiln_wgsl_item *find_entry(reflector *self, const kiln_task *task) {
    const char *stage = kiln_stage_name(task->stage);
    kiln_wgsl_item *named = NULL, *any = NULL;
    size_t count = 0;
    for (size_t i = 0; i < self->module.items.count; i++) {
        kiln_wgsl_item *item = &self->module.items.items[i];
        if (!kiln_wgsl_attribute(item->attributes, stage, NULL))
            continue;
        any = item;
        count++;
        named = kiln_is(item->name->symbol, *task->entry ? task->entry : "main") ? item : named;
    }
    if (named || (count == 1 && !*task->entry))
        return named ? named : any;
    if (count && !*task->entry)
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR, any->name->line,
                          "there are %zu @%s functions; choose one with 'entry'", count, stage);
    else
        kiln_artifact_say(self->artifact, KILN_SEVERITY_ERROR, 0, "there is no @%s function%s%s",
                          stage, *task->entry ? " called " : "", task->entry);
    return NULL;
}

static void reflect_entry(reflector *self, kiln_wgsl_item *entry) {
    kiln_artifact *artifact = self->artifact;
    artifact->entry = kiln_arena_string(self->arena, entry->name->symbol->text);
    kiln_range list = entry->fields;
    for (kiln_wgsl_item field; kiln_wgsl_next_field(&list, &field);)
        add_varying(self, KILN_VARIABLE_INPUT, field.name->symbol->text, field.attributes,
                    field.type);
    add_varying(self, KILN_VARIABLE_OUTPUT, "", entry->result_attributes, entry->type);
    reach(self, entry);
    for (size_t i = 0; i < self->module.items.count; i++)
        if (self->module.items.items[i].reached)
            add_global(self, &self->module.items.items[i]);
    /* A size that waits for an override without a default reads as 0. */
    for (int i = 0; i < 3 && (i || kiln_wgsl_attribute(entry->attributes, "workgroup_size", &list));
         i++) {
        const kiln_range size = kiln_wgsl_next_argument(&list);
        if (!evaluate(self, size, &artifact->workgroup_size[i]))
            artifact->workgroup_size[i] = kiln_range_empty(size);
    }
}

void kiln_wgsl_reflect(const kiln_task *task, kiln_artifact *artifact) {
    reflector self = {.artifact = artifact, .arena = &artifact->arena};
    kiln_wgsl_parse(&self.module, task->text, task->size);
    kiln_diagram_init(&self.constants, NULL, 0);
    self.constants.budget = 2000000;
    kiln_wgsl_item *entry = find_entry(&self, task);
    if (entry)
        reflect_entry(&self, entry);
    if (entry && kiln_diagram_spent(&self.constants))
        kiln_artifact_say(artifact, KILN_SEVERITY_ERROR, entry->name->line,
                          "the types nest too deeply to reflect");
    kiln_diagram_free(&self.constants);
    kiln_wgsl_free(&self.module);
    free(self.members.items);
}
