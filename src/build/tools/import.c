/* From the rows of a ShaderMake config to shaders. Rows that ShaderMake would put in one blob
 * become one shader, with a rule where they leave out some combinations of their macros. */
#include "build/tools/shadermake.h"

enum {
    MAX_CELLS = 1 << 22 /* of one shader's table: its rows by its macros' values */
};

/* A macro across the rows of a group. */
typedef struct column {
    const char *name;
    kiln_strings values;
    size_t row_count, first_cell;
    bool odd; /* some value is not plain */
} column;

typedef struct group {
    KILN_LIST(const kiln_config_row *) rows;
    KILN_LIST(column) columns;
    kiln_map column_index, value_index;
} group;

typedef struct grouping {
    KILN_LIST(group) list;
    kiln_map index;
} grouping;

static kiln_digest value_key(const char *name, const char *value) {
    const kiln_digest parts[] = {kiln_string_key(name), kiln_string_key(value)};
    return kiln_hash128(parts, sizeof parts);
}

static column *column_of(const group *own, const char *name) {
    return &own->columns.items[kiln_map_get(&own->column_index, kiln_string_key(name))];
}

static void add_row(grouping *groups, kiln_digest key, const kiln_config_row *row) {
    const uint32_t at = kiln_map_add(&groups->index, key, groups->list.count);
    if (at == groups->list.count)
        KILN_PUSH(groups->list, (group){0});
    group *own = &groups->list.items[at];
    KILN_PUSH(own->rows, row);
    for (const kiln_config_macro *macro = row->macros; macro < row->macros + row->macro_count;
         macro++) {
        const size_t fresh = own->columns.count;
        if (kiln_map_add(&own->column_index, kiln_string_key(macro->name), fresh) == fresh)
            KILN_PUSH(own->columns, (column){.name = macro->name});
        column *known = column_of(own, macro->name);
        known->row_count++;
        known->odd |= !macro->plain;
        for (uint32_t i = 0; i < macro->value_count; i++)
            if (kiln_map_add(&own->value_index, value_key(macro->name, macro->values[i]),
                             known->values.count) == known->values.count)
                KILN_PUSH(known->values, macro->values[i]);
    }
}

static void free_groups(grouping *groups) {
    for (size_t i = 0; i < groups->list.count; i++) {
        group *own = &groups->list.items[i];
        for (size_t c = 0; c < own->columns.count; c++)
            free(own->columns.items[c].values.items);
        free(own->columns.items);
        free(own->rows.items);
        kiln_map_free(&own->column_index);
        kiln_map_free(&own->value_index);
    }
    free(groups->list.items);
    kiln_map_free(&groups->index);
}

static bool is_optional(const group *own, const column *macro) {
    return macro->row_count < own->rows.count;
}

static bool is_constant(const group *own, const column *macro) {
    return !is_optional(own, macro) && macro->values.count == 1;
}

/* A feature is a switch or is always defined. Any other macro divides the rows among shaders. */
static bool divides(const group *own, const column *macro) {
    const bool only_one = macro->values.count == 1 && !strcmp(macro->values.items[0], "1");
    return !is_constant(own, macro) && (macro->odd || (is_optional(own, macro) && !only_one));
}

/* ---- The rule ---- */

/* A flag for each value of each macro, for each row. A switch has off and then on. */
typedef struct table_row {
    char *cells;
    kiln_digest sum; /* over the macros, of cells_key */
} table_row;

typedef struct table {
    table_row *rows;
    size_t width, height;
} table;

static size_t cell_count(const group *own, const column *macro) {
    return macro->values.count + is_optional(own, macro);
}

static void fill_row(const group *own, const kiln_config_row *row, char *cells) {
    for (size_t c = 0; c < own->columns.count; c++)
        cells[own->columns.items[c].first_cell] = (char)is_optional(own, &own->columns.items[c]);
    for (const kiln_config_macro *macro = row->macros; macro < row->macros + row->macro_count;
         macro++) {
        const column *known = column_of(own, macro->name);
        cells[known->first_cell] = 0;
        for (uint32_t i = 0; i < macro->value_count; i++)
            cells[known->first_cell + is_optional(own, known) +
                  kiln_map_get(&own->value_index, value_key(macro->name, macro->values[i]))] = 1;
    }
}

static kiln_digest cells_key(const group *own, const column *macro, const char *cells) {
    const kiln_digest parts[] = {kiln_hash128(cells + macro->first_cell, cell_count(own, macro)),
                                 {macro->first_cell, 0}};
    return kiln_hash128(parts, sizeof parts);
}

/* Joins the rows that differ only in one macro. */
static void merge_rows(table *all, const group *own, const column *macro) {
    kiln_map seen = {0};
    size_t kept = 0;
    for (size_t r = 0; r < all->height; r++) {
        table_row row = all->rows[r];
        const kiln_digest key = cells_key(own, macro, row.cells);
        const kiln_digest rest = {row.sum.low - key.low, row.sum.high - key.high};
        const size_t at = kiln_map_add(&seen, rest, kept);
        if (at == kept) {
            all->rows[kept++] = row;
            continue;
        }
        char *into = all->rows[at].cells;
        for (size_t i = macro->first_cell; i < macro->first_cell + cell_count(own, macro); i++)
            into[i] = (char)(into[i] | row.cells[i]);
        all->rows[at].sum = kiln_digest_sum(rest, cells_key(own, macro, into));
    }
    all->height = kept;
    kiln_map_free(&seen);
}

/* Appends what a row asks of one macro, if anything. */
static void put_condition(kiln_buffer *term, const group *own, const column *macro,
                          const char *cells) {
    const size_t count = cell_count(own, macro);
    size_t allowed = 0;
    for (size_t i = 0; i < count; i++)
        allowed += cells[i] != 0;
    if (allowed == count)
        return;
    kiln_put_text(term, term->count ? " && " : "");
    if (is_optional(own, macro)) {
        kiln_print(term, "%s%s", cells[0] ? "!" : "", macro->name);
        return;
    }
    const char *joint = allowed > 1 ? "(" : "";
    for (size_t i = 0; i < count; i++)
        if (cells[i]) {
            kiln_print(term, "%s%s == %s", joint, macro->name, macro->values.items[i]);
            joint = " || ";
        }
    kiln_put_text(term, allowed > 1 ? ")" : "");
}

static void put_terms(kiln_buffer *out, const group *own, const table *all) {
    kiln_buffer term = {0};
    const size_t start = out->count;
    kiln_put_text(out, "    rules:\n      - >-");
    for (size_t r = 0; r < all->height; r++) {
        term.count = 0;
        for (size_t c = 0; c < own->columns.count; c++)
            put_condition(&term, own, &own->columns.items[c],
                          all->rows[r].cells + own->columns.items[c].first_cell);
        kiln_print(out, "\n        %s%s", r ? "|| " : "", kiln_text(&term));
        if (!term.count)
            break;
    }
    kiln_put_text(out, "\n");
    if (!term.count) /* one row allows everything */
        out->count = start;
    free(term.items);
}

static void put_rule(kiln_draft *draft, const char *config, group *own) {
    table all = {.height = own->rows.count};
    for (size_t c = 0; c < own->columns.count; c++) {
        own->columns.items[c].first_cell = all.width;
        all.width += cell_count(own, &own->columns.items[c]);
    }
    if (all.width * all.height > MAX_CELLS) {
        kiln_draft_say(draft, KILN_SEVERITY_ERROR, config, own->rows.items[0]->line,
                       "this shader has %zu lines and %zu values, and their product may be %d",
                       all.height, all.width, MAX_CELLS);
        return;
    }
    char *cells = kiln_new(all.height * all.width + 1, 1);
    all.rows = kiln_new(all.height, sizeof *all.rows);
    for (size_t r = 0; r < all.height; r++) {
        table_row *row = &all.rows[r];
        fill_row(own, own->rows.items[r], row->cells = cells + r * all.width);
        for (size_t c = 0; c < own->columns.count; c++)
            row->sum =
                kiln_digest_sum(row->sum, cells_key(own, &own->columns.items[c], row->cells));
    }
    for (size_t before = 0; all.height != before;) {
        before = all.height;
        for (size_t c = own->columns.count; c--;)
            merge_rows(&all, own, &own->columns.items[c]);
    }
    put_terms(&draft->text, own, &all);
    free(all.rows);
    free(cells);
}

/* ---- The shaders ---- */

/* With what ShaderMake adds unless it is told otherwise, since bindings and types depend on it. */
static void put_compiler(kiln_draft *draft, const kiln_config_row *row, const char *indent) {
    static const char *const levels[2][4] = {{"-Od", "-O1", "-O2", "-O3"},
                                             {"-O0", "-O1", "-O2", "-O3"}};
    const char *shifts = "-fvk-s-shift 100 all -fvk-t-shift 200 all -fvk-b-shift 300 all "
                         "-fvk-u-shift 400 all";
    const bool short_types = !row->slang && strcmp(row->model, "6_2") >= 0;
    const char *at = kiln_arena_print(&draft->arena, "%s %s %s %s", levels[row->slang][row->level],
                                      row->shifted ? shifts : "",
                                      short_types ? "-enable-16bit-types" : "", row->arguments);
    kiln_strings words = {0};
    for (size_t length; *(at += strspn(at, " ")); at += length)
        KILN_PUSH(words, kiln_arena_copy(&draft->arena, at, length = strcspn(at, " ")));
    kiln_print(&draft->text,
               "%scompiler:\n%s  preset: %s\n%s  shader_model: \"%s\"\n%s  arguments: ", indent,
               indent, row->slang ? "slang" : "dxc", indent, row->model, indent);
    kiln_draft_list(draft, words.items, words.count);
    kiln_put_text(&draft->text, "\n");
    free(words.items);
}

static void put_macros(kiln_draft *draft, const group *own, bool constants) {
    const char *heading = constants ? "    defines:\n" : "    features:\n";
    for (size_t c = 0; c < own->columns.count; c++) {
        const column *macro = &own->columns.items[c];
        if (is_constant(own, macro) != constants)
            continue;
        kiln_print(&draft->text, "%s      %s:", heading, kiln_draft_scalar(draft, macro->name));
        heading = "";
        if (constants) {
            kiln_print(&draft->text, " %s", kiln_draft_scalar(draft, macro->values.items[0]));
        } else if (!is_optional(own, macro)) {
            kiln_put_text(&draft->text, " {values: ");
            kiln_draft_list(draft, macro->values.items, macro->values.count);
            kiln_put_text(&draft->text, "}");
        }
        kiln_put_text(&draft->text, "\n");
    }
}

static void put_shader(kiln_draft *draft, const char *config, group *own, const char *name) {
    const kiln_config_row *row = own->rows.items[0];
    kiln_draft_source(draft, config, row->line);
    kiln_print(&draft->text, "  %s:  # line %u\n", kiln_draft_scalar(draft, name), row->line);
    if (row->slang || !row->shifted || row->level != 3 || *row->arguments ||
        strcmp(row->model, KILN_SHADERMAKE_MODEL) != 0)
        put_compiler(draft, row, "    ");
    kiln_put_text(&draft->text, "    stages:\n");
    kiln_draft_stage(draft, row->stage, row->source, row->entry);
    put_macros(draft, own, true);
    put_macros(draft, own, false);
    put_rule(draft, config, own);
}

/* A sum, so that the order of the macros does not matter. */
static kiln_digest part_key(const group *family, const kiln_config_row *row) {
    kiln_digest sum = {0};
    for (const kiln_config_macro *macro = row->macros; macro < row->macros + row->macro_count;
         macro++) {
        if (!divides(family, column_of(family, macro->name)))
            continue;
        const kiln_digest own =
            macro->plain ? kiln_string_key(macro->name) : value_key(macro->name, macro->values[0]);
        sum = kiln_digest_sum(sum, own);
    }
    return sum;
}

static const char *name_part(kiln_draft *draft, const char *config, const group *family,
                             const group *part) {
    const kiln_config_row *row = part->rows.items[0];
    const char *cause = NULL;
    kiln_buffer spelt = {0};
    kiln_put_text(&spelt, row->name);
    for (size_t c = 0; c < part->columns.count; c++)
        if (divides(family, column_of(family, part->columns.items[c].name))) {
            cause = part->columns.items[c].name;
            kiln_print(&spelt, "_%s", cause);
        }
    const char *name = kiln_arena_string(&draft->arena, kiln_text(&spelt));
    free(spelt.items);
    if (!cause && kiln_draft_claim(draft, name))
        return name;
    name = kiln_draft_unique(
        draft, cause ? name : kiln_arena_print(&draft->arena, "%s_%s", name, row->profile));
    if (cause)
        kiln_draft_say(draft, KILN_SEVERITY_WARNING, config, row->line,
                       "these variants become the shader '%s', since %s is neither a switch nor "
                       "always one name or number",
                       name, cause);
    else
        kiln_draft_say(draft, KILN_SEVERITY_WARNING, config, row->line,
                       "these variants become the shader '%s', since '%s' has another file, "
                       "profile or option",
                       name, row->name);
    return name;
}

static void put_family(kiln_draft *draft, const char *config, const group *family) {
    grouping parts = {0};
    for (size_t r = 0; r < family->rows.count; r++)
        add_row(&parts, part_key(family, family->rows.items[r]), family->rows.items[r]);
    for (size_t i = 0; i < parts.list.count && kiln_draft_goes_on(draft); i++)
        put_shader(draft, config, &parts.list.items[i],
                   name_part(draft, config, family, &parts.list.items[i]));
    free_groups(&parts);
}

static kiln_digest family_key(const kiln_config_row *row) {
    const kiln_digest parts[] = {value_key(row->name, row->source),
                                 value_key(row->entry, row->model),
                                 kiln_string_key(row->arguments),
                                 {row->stage, row->level},
                                 {row->slang, row->shifted}};
    return kiln_hash128(parts, sizeof parts);
}

bool kiln_draft_from_shadermake(const kiln_draft_desc *desc, const char *config, kiln_bytes *text,
                                kiln_error *error) {
    kiln_draft draft;
    kiln_config_rows rows = {0};
    grouping families = {0};
    if (kiln_draft_begin(&draft, desc))
        kiln_config_read(&draft, config, &rows);
    for (size_t i = 0; i < rows.count && !draft.error.code; i++)
        add_row(&families, family_key(&rows.items[i]), &rows.items[i]);
    kiln_put_text(&draft.text,
                  "# Imported from ShaderMake. The first settings are its defaults: change them "
                  "where your\n# command line for it did.\nvulkan_version: \"1.3\"\n");
    put_compiler(&draft,
                 &(kiln_config_row){
                     .model = KILN_SHADERMAKE_MODEL, .arguments = "", .level = 3, .shifted = true},
                 "");
    kiln_draft_settings(&draft);
    for (size_t i = 0; i < families.list.count && kiln_draft_goes_on(&draft); i++)
        put_family(&draft, config, &families.list.items[i]);
    free_groups(&families);
    free(rows.items);
    return kiln_draft_end(&draft, text, error);
}
