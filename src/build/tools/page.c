/* A survey as one HTML page. The charts are plain elements, so there is no script, and every list
 * is cut at a fixed length, so the page stays small however large the build. */
#include "build/tools/html.h"
#include "build/tools/survey.h"

#include <inttypes.h>

enum {
    OPEN_ROWS = 12, /* of a table; the others are folded away */
    MAX_ROWS = 200, /* and past these, left out */
    MAX_WORDS = 24, /* features named in one cell */
    BAR_COUNT = 32
};

typedef struct page {
    const kiln_survey *survey;
    kiln_buffer *out;
    kiln_arena arena;
    kiln_cost most; /* the largest figures of the table in hand, which fill their bars */
} page;

/* A line of a table. Lines are sorted by packed bytes, then time, then their order in the survey.
 */
typedef struct row {
    const kiln_cost *cost;
    const kiln_shader_survey *shader;
    const kiln_feature *feature;
} row;

typedef KILN_LIST(row) row_list;
typedef void row_writer(page *self, const row *line);
typedef const char *formatter(kiln_arena *arena, uint64_t amount);

static double fraction(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* The same for counts in decimal, which may be beyond a double. `part` is not the larger. */
static double count_fraction(const char *part, const char *whole) {
    const size_t length = strlen(whole), missing = length - strlen(part);
    uint64_t top = 0, bottom = 0;
    for (size_t i = 0; i < length && i < 15; i++) {
        top = top * 10 + (i < missing ? 0 : (uint64_t)(part[i - missing] - '0'));
        bottom = bottom * 10 + (uint64_t)(whole[i] - '0');
    }
    return fraction(top ? top : *part != '0', bottom);
}

static const char *name(page *self, const char *text) {
    return kiln_arena_print(&self->arena, "<bdi>%s</bdi>", kiln_html_text(&self->arena, text));
}

static const char *counted(page *self, uint64_t count, const char *noun) {
    return kiln_arena_print(&self->arena, "%s %s%s", kiln_html_number(&self->arena, count), noun,
                            count == 1 ? "" : "s");
}

static const char *share(page *self, uint64_t part, uint64_t whole) {
    return kiln_html_share(&self->arena, fraction(part, whole));
}

/* An amount to read, with its exact value for programs. */
static const char *amount(page *self, formatter *format, uint64_t value) {
    return kiln_arena_print(&self->arena, "<data value=\"%" PRIu64 "\">%s</data>", value,
                            format(&self->arena, value));
}

static const char *count(page *self, const char *digits) {
    return kiln_arena_print(&self->arena, "<data value=\"%s\">%s</data>", digits,
                            kiln_html_count(&self->arena, digits));
}

static void put_bar(page *self, const char *hue, double filled) {
    kiln_print(self->out, "<span class=\"bar %s\"><i style=\"width:%s\"></i></span>", hue,
               kiln_html_length(&self->arena, filled));
}

static void put_meter(page *self, const char *hue, formatter *format, uint64_t value, uint64_t most,
                      const char *aside) {
    kiln_print(self->out, "<td><span class=meter>%s<small>%s</small></span>",
               amount(self, format, value), aside);
    put_bar(self, hue, fraction(value, most));
}

/* Cells for time and packed bytes, each with its share of `whole`. */
static void put_cost(page *self, const kiln_cost *cost, const kiln_cost *whole) {
    put_meter(self, "time", kiln_html_time, cost->microseconds, self->most.microseconds,
              share(self, cost->microseconds, whole->microseconds));
    put_meter(self, "size", kiln_html_size, cost->packed_bytes, self->most.packed_bytes,
              share(self, cost->packed_bytes, whole->packed_bytes));
}

static void put_words(page *self, const char *const *words, size_t total) {
    for (size_t i = 0; i < total && i < MAX_WORDS; i++)
        kiln_print(self->out, "<code>%s</code> ", kiln_html_text(&self->arena, words[i]));
    if (total > MAX_WORDS)
        kiln_print(self->out, "<small>and %zu more</small>", total - MAX_WORDS);
}

static void open_section(page *self, const char *id, const char *title, const char *note) {
    kiln_print(self->out, "<section id=%s><h2>%s</h2><p class=note>%s</p>\n", id, title, note);
}

/* ---- Tables ---- */

static int compare_rows(const void *a, const void *b) {
    const kiln_cost *x = ((const row *)a)->cost, *y = ((const row *)b)->cost;
    return x->packed_bytes != y->packed_bytes   ? KILN_ORDER(y->packed_bytes, x->packed_bytes)
           : x->microseconds != y->microseconds ? KILN_ORDER(y->microseconds, x->microseconds)
                                                : KILN_ORDER(x, y);
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Sorts, writes and releases the rows. */
static void put_table(page *self, row_list *rows, const char *noun, const char *head,
                      row_writer *put_row) {
    KILN_SORT(*rows, compare_rows);
    const size_t shown = rows->count < MAX_ROWS ? rows->count : MAX_ROWS;
    self->most = (kiln_cost){0};
    for (size_t i = 0; i < shown; i++) {
        const kiln_cost *cost = rows->items[i].cost;
        self->most.modules = larger(self->most.modules, cost->modules);
        self->most.microseconds = larger(self->most.microseconds, cost->microseconds);
        self->most.packed_bytes = larger(self->most.packed_bytes, cost->packed_bytes);
    }
    for (size_t i = 0; i < shown; i++) {
        if (i == OPEN_ROWS)
            kiln_print(self->out, "</table><details><summary>Show %s</summary>",
                       counted(self, shown - i, kiln_arena_print(&self->arena, "more %s", noun)));
        if (i == 0 || i == OPEN_ROWS)
            kiln_print(self->out, "<table><thead><tr>%s<tbody>\n", head);
        kiln_put_text(self->out, "<tr>");
        put_row(self, &rows->items[i]);
        kiln_put_text(self->out, "\n");
    }
    kiln_put_text(self->out, shown ? "</table>" : "");
    if (rows->count > shown)
        kiln_print(self->out, "<p class=note>Not listed: %s, of at most %s each.</p>",
                   counted(self, rows->count - shown, noun),
                   kiln_html_size(&self->arena, rows->items[shown].cost->packed_bytes));
    kiln_put_text(self->out, shown > OPEN_ROWS ? "</details>\n" : "\n");
    free(rows->items);
}

static void put_shader_row(page *self, const row *line) {
    static const char *const steps[] = {"naive", "reachable", "distinct", "used"};
    const kiln_shader_survey *shader = line->shader;
    const char *distinct = kiln_arena_print(&self->arena, "%" PRIu64, shader->distinct);
    const char *const counts[] = {shader->naive, shader->reachable, distinct, shader->used};
    kiln_print(self->out, "<th>%s<small>%s, %s</small><td><div class=funnel>",
               name(self, shader->name), counted(self, shader->cost.texts, "text"),
               counted(self, shader->cost.modules, "module"));
    for (size_t i = 0; i < (self->survey->log_count ? 4u : 3u); i++) {
        kiln_print(self->out, "<small>%s</small>", steps[i]);
        put_bar(self, steps[i], count_fraction(counts[i], shader->naive));
        kiln_put_text(self->out, count(self, counts[i]));
    }
    kiln_put_text(self->out, "</div>");
    put_cost(self, &shader->cost, &self->survey->total.cost);
}

static void put_shaders(page *self) {
    const kiln_survey *survey = self->survey;
    open_section(
        self, "shaders", "Shaders",
        "<b>Naive</b> counts every combination of features, <b>reachable</b> those that "
        "the rules allow, <b>distinct</b> the different texts that they give in the shader's "
        "most varied stage, and <b>used</b> the variants in a usage log.");
    row_list rows = {0};
    for (size_t i = 0; i < survey->shader_count; i++)
        KILN_PUSH(rows, (row){&survey->shaders[i].cost, &survey->shaders[i], NULL});
    put_table(self, &rows, "shader",
              "<th style=width:25%>Shader<th style=width:39%>Variants<th>Compile time"
              "<th>Bytes in the pack",
              put_shader_row);
    kiln_put_text(self->out, "</section>\n");
}

static void put_feature_row(page *self, const row *line) {
    const kiln_cost *whole = &self->survey->total.cost;
    kiln_print(self->out, "<th>%s<small>%s, %s</small>", name(self, line->feature->name),
               name(self, line->shader->name),
               line->feature->values ? counted(self, line->feature->value_count, "value")
                                     : "switch");
    put_meter(self, "reachable", kiln_html_number, line->cost->modules, self->most.modules,
              share(self, line->cost->modules, whole->modules));
    put_cost(self, line->cost, whole);
}

static void put_features(page *self) {
    const kiln_survey *survey = self->survey;
    open_section(self, "features", "What each feature costs",
                 survey->features.count
                     ? "What its shader would shed if the feature stayed off, or at its first "
                       "value. Percentages are of the whole build. Features multiply, so their "
                       "costs overlap and do not add up."
                     : "No shader has a feature.");
    row_list rows = {0};
    for (size_t i = 0; i < survey->features.count; i++) {
        const kiln_feature_survey *own = &survey->features.items[i];
        KILN_PUSH(rows, (row){&own->cost, own->shader, own->feature});
    }
    put_table(self, &rows, "feature",
              "<th style=width:30%>Feature<th>Modules<th>Compile time<th>Bytes in the pack",
              put_feature_row);
    kiln_put_text(self->out, "</section>\n");
}

/* ---- Modules ---- */

static uint64_t measure(const kiln_module_survey *module, bool timed) {
    return timed ? module->microseconds : module->bytes;
}

static void put_histogram(page *self, bool timed, uint64_t most) {
    formatter *format = timed ? kiln_html_time : kiln_html_size;
    uint64_t bins[BAR_COUNT] = {0}, tallest = 0;
    for (uint64_t i = 0; i < self->survey->total.cost.modules; i++) {
        const uint64_t value = measure(&self->survey->modules[i], timed);
        tallest = larger(tallest, ++bins[value * BAR_COUNT / (most + 1)]);
    }
    kiln_print(self->out, "<h3>Modules by %s</h3><div class=\"columns %s\">",
               timed ? "compile time" : "decoded size", timed ? "time" : "size");
    for (uint64_t i = 0; i < BAR_COUNT; i++)
        kiln_print(self->out, "<i style=\"height:%s\" title=\"%s from %s to %s\"></i>",
                   kiln_html_length(&self->arena, fraction(bins[i], tallest)),
                   counted(self, bins[i], "module"), format(&self->arena, most * i / BAR_COUNT),
                   format(&self->arena, most * (i + 1) / BAR_COUNT));
    kiln_print(self->out,
               "</div><div class=axis><span>0</span><span>%s</span><span>%s</span></div>",
               format(&self->arena, most / 2), format(&self->arena, most));
}

static void put_ranking(page *self, const char *title, const kiln_ranking *ranking, bool timed,
                        const char *hue) {
    kiln_print(self->out, "<h3>%s</h3><table><col><col style=width:150px><tbody>\n", title);
    for (const kiln_ranked *item = ranking->items; item < ranking->items + ranking->count; item++) {
        kiln_strings words = {0};
        size_t length;
        for (const char *at = item->features; *at; at += length + (at[length] != 0))
            KILN_PUSH(words, kiln_arena_copy(&self->arena, at, length = strcspn(at, " ")));
        kiln_print(self->out, "<tr><td><b>%s</b> <small>%s, %s</small><div>",
                   name(self, item->shader), kiln_stage_name(item->stage),
                   kiln_target_name(item->target));
        put_words(self, words.items, words.count);
        kiln_put_text(self->out, "</div>");
        put_meter(self, hue, timed ? kiln_html_time : kiln_html_size, measure(item->module, timed),
                  measure(ranking->items[0].module, timed), "");
        kiln_put_text(self->out, "\n");
        free(words.items);
    }
    kiln_put_text(self->out, "</table>\n");
}

static void put_modules(page *self) {
    const kiln_survey *survey = self->survey;
    if (!survey->total.cost.modules)
        return;
    open_section(self, "modules", "Slowest and largest modules",
                 "Each is named by one variant that has it. Times are from when the text was "
                 "compiled: now, or as it entered the cache.");
    kiln_put_text(self->out, "<div class=pair>");
    for (int timed = 1; timed >= 0; timed--) {
        const kiln_ranking *ranking = timed ? &survey->slowest : &survey->largest;
        kiln_print(self->out, "<div id=%s>", timed ? "slowest" : "largest");
        put_histogram(self, timed, measure(ranking->items[0].module, timed));
        put_ranking(self, timed ? "Slowest" : "Largest", ranking, timed, timed ? "time" : "size");
        kiln_put_text(self->out, "</div>");
    }
    kiln_put_text(self->out, "</div></section>\n");
}

/* ---- Wholes and their parts ---- */

typedef struct part {
    const char *label, *hue;
    uint64_t bytes;
} part;

static void put_stack(page *self, const part *parts, size_t part_count) {
    uint64_t whole = 0;
    for (size_t i = 0; i < part_count; i++)
        whole += parts[i].bytes;
    kiln_put_text(self->out, "<div class=stack>");
    for (const part *own = parts; own < parts + part_count; own++)
        if (own->bytes)
            kiln_print(self->out, "<i class=%s style=\"width:%s\"></i>", own->hue,
                       kiln_html_length(&self->arena, fraction(own->bytes, whole)));
    kiln_put_text(self->out, "</div><div class=legend>");
    for (const part *own = parts; own < parts + part_count; own++)
        kiln_print(self->out, "<span class=%s>%s <b>%s</b> <small>%s</small></span>", own->hue,
                   own->label, amount(self, kiln_html_size, own->bytes),
                   share(self, own->bytes, whole));
    kiln_put_text(self->out, "</div>\n");
}

static void put_pack(page *self) {
    const kiln_survey *survey = self->survey;
    const uint64_t modules = survey->total.cost.packed_bytes;
    const uint64_t body = modules + survey->reflection_bytes + survey->dictionary_bytes;
    const part parts[] = {{"Modules", "size", modules},
                          {"Dictionaries", "reachable", survey->dictionary_bytes},
                          {"Reflection", "time", survey->reflection_bytes},
                          {"Index", "naive", survey->pack_bytes - body}};
    open_section(self, "pack", "The pack",
                 "The modules of a stage are compressed against one shared dictionary. Elsewhere "
                 "on this page, bytes in the pack are those of the modules alone.");
    put_stack(self, parts, KILN_COUNT_OF(parts));
    kiln_put_text(self->out, "</section>\n");
}

static void put_unused_row(page *self, const row *line) {
    const kiln_shader_survey *shader = line->shader;
    kiln_print(self->out, "<th>%s<small>%s of %s variants used</small><td>",
               name(self, shader->name), kiln_html_count(&self->arena, shader->used),
               kiln_html_count(&self->arena, shader->built));
    put_words(self, shader->idle.items, shader->idle.count);
    if (!shader->idle.count)
        kiln_print(self->out, "<small>%s</small>",
                   shader->logged ? "only some combinations" : "the whole shader");
    put_meter(self, "waste", kiln_html_number, line->cost->modules, self->most.modules,
              kiln_arena_print(&self->arena, "of %s",
                               kiln_html_number(&self->arena, shader->cost.modules)));
    put_cost(self, line->cost, &self->survey->total.cost);
}

static void put_unused(page *self) {
    const kiln_survey *survey = self->survey;
    const kiln_cost *all = &survey->total.cost, *unused = &survey->total.unused;
    const char *note =
        !survey->log_count
            ? "Record a usage log, and name it with <code>--used LOG</code> to see this."
        : !unused->modules ? "The logs use every module that was built."
        : survey->stripped ? "Modules that no logged variant needs, but that the manifest keeps."
                           : "Modules that no logged variant needs. <code>shaderkiln build --used "
                             "LOG</code>leaves them out, unless the manifest keeps them.";
    open_section(self, "unused", "Built but never used", note);
    if (survey->log_count && unused->modules) {
        const part parts[] = {{"Used", "used", all->packed_bytes - unused->packed_bytes},
                              {"Never used", "waste", unused->packed_bytes}};
        put_stack(self, parts, KILN_COUNT_OF(parts));
        kiln_put_text(self->out, "<h3>By shader</h3>");
        row_list rows = {0};
        for (size_t i = 0; i < survey->shader_count; i++)
            if (survey->shaders[i].unused.modules)
                KILN_PUSH(rows, (row){&survey->shaders[i].unused, &survey->shaders[i], NULL});
        put_table(self, &rows, "shader",
                  "<th style=width:22%>Shader<th style=width:30%>In no logged variant"
                  "<th>Unused modules<th>Compile time<th>Bytes in the pack",
                  put_unused_row);
        kiln_put_text(self->out, "<div id=wasted>");
        put_ranking(self, "Largest unused modules, decoded", &survey->largest_unused, false,
                    "waste");
        kiln_put_text(self->out, "</div>");
    }
    kiln_put_text(self->out, "</section>\n");
}

static void put_tile(page *self, const char *label, const char *figure, const char *detail) {
    const bool is_long =
        strlen(strchr(figure, '>')) > strlen(">999,999,999</data>") && !strstr(figure, "<sup>");
    kiln_print(self->out, "<div><span class=label>%s</span><b%s>%s</b><small>%s</small></div>\n",
               label, is_long ? " class=long" : "", figure, detail);
}

static void put_tiles(page *self) {
    const kiln_survey *survey = self->survey;
    const kiln_shader_survey *total = &survey->total;
    kiln_arena *arena = &self->arena;
    kiln_put_text(self->out, "<div class=tiles>\n");
    put_tile(self, "Reachable variants", count(self, total->reachable),
             kiln_arena_print(arena, "of %s, in %s", kiln_html_count(arena, total->naive),
                              counted(self, survey->shader_count, "shader")));
    put_tile(self, "Distinct texts", amount(self, kiln_html_number, total->cost.texts),
             kiln_arena_print(arena, "giving %s", counted(self, total->cost.modules, "module")));
    put_tile(self, "Compile time", amount(self, kiln_html_time, total->cost.microseconds),
             "summed over all texts");
    put_tile(self, "Pack", amount(self, kiln_html_size, survey->pack_bytes),
             kiln_arena_print(arena, "%s decoded", kiln_html_size(arena, total->cost.bytes)));
    if (survey->log_count)
        put_tile(self, "Used variants", count(self, total->used),
                 kiln_arena_print(arena, "%s of modules never used",
                                  share(self, total->unused.modules, total->cost.modules)));
    kiln_put_text(self->out, "</div>\n");
}

void kiln_page_write(const kiln_survey *survey, kiln_buffer *out) {
    page self = {.survey = survey, .out = out};
    kiln_print(out,
               "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n" KILN_PAGE_MARK
               " " KILN_VERSION "\">\n"
               "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
               "style-src 'unsafe-inline'\">\n"
               "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
               "<title>Shader report: %s</title>\n",
               kiln_html_text(&self.arena, survey->manifest));
    kiln_html_put_style(out);
    kiln_print(out,
               "<header><p>Shader report</p><h1>%s</h1></header>\n<nav><a href=#shaders>Shaders</a>"
               "<a href=#features>Features</a>%s<a href=#unused>Never used</a></nav>\n<main>\n",
               name(&self, survey->manifest),
               survey->total.cost.modules ? "<a href=#modules>Modules</a>" : "");
    if (survey->stripped)
        kiln_print(out,
                   "<p class=note id=stripped>There are too many texts to build them all, so times "
                   "and sizes are those of the %s variants that are logged or kept.</p>\n",
                   kiln_html_count(&self.arena, survey->total.built));
    put_tiles(&self);
    put_pack(&self);
    put_shaders(&self);
    put_features(&self);
    put_modules(&self);
    put_unused(&self);
    kiln_put_text(out, "</main>\n<footer>shaderkiln " KILN_VERSION "</footer>\n</html>\n");
    kiln_arena_free(&self.arena);
}
