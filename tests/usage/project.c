#include "usage/project.h"

#include <stdio.h>
#include <stdlib.h>

#define START "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {\n"

project *project_open(const char *name) {
    project *p = test_calloc(1, sizeof *p);
    snprintf(p->folder, sizeof p->folder, SCRATCH "/%s", name);
    snprintf(p->manifest, sizeof p->manifest, "%s/shaders.yaml", p->folder);
    p->desc.manifest = p->manifest;
    p->builder =
        kiln_builder_create(&(kiln_builder_desc){.cache = SCRATCH "/cache", .threads = 1}, NULL);
    assert_non_null(p->builder);
    project_write(p, "cover.vert",
                  "#version 450\nvoid main() {\n"
                  "vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);\n"
                  "gl_Position = vec4(corner * 4.0 - 1.0, 0.5, 1.0);\n}\n");
    project_write(p, "plain.frag", START "color = vec4(1.0);\n}\n");
    project_green(p, "1.0");
    project_manifest(p, FEATURES, "");
    return p;
}

void project_close(project *p) {
    for (uint32_t i = 0; i < p->pack_count; i++) {
        kiln_pack_close(p->packs[i]);
        kiln_bytes_free(&p->bytes[i]);
    }
    kiln_builder_destroy(p->builder);
    test_free(p);
}

const char *project_path(project *p, const char *file) {
    char path[sizeof p->scratch_path];
    snprintf(path, sizeof path, "%s/%s", p->folder, file);
    return memcpy(p->scratch_path, path, sizeof path);
}

void project_write(project *p, const char *file, const char *text) {
    assert_true(kiln_bytes_write(project_path(p, file), text, strlen(text), NULL));
}

void project_manifest(project *p, const char *features, const char *more) {
    char text[1024];
    snprintf(text, sizeof text,
             "shaders:\n  plain: {stages: {vertex: cover.vert, fragment: plain.frag}}\n"
             "  paint:\n    stages: {vertex: cover.vert, fragment: paint.frag}\n"
             "    features: {%s}\n%s",
             features, more);
    project_write(p, "shaders.yaml", text);
}

void project_green(project *p, const char *value) {
    char text[1024];
    snprintf(text, sizeof text,
             START "color = vec4(0.0, 0.0, 0.0, 1.0);\n#ifdef ALPHA\ncolor.a = ALPHA;\n#endif\n"
                   "#ifdef RED\ncolor.r = 1.0;\n#endif\n#ifdef GREEN\ncolor.g = %s;\n#endif\n"
                   "#ifdef BLUE\ncolor.b = 1.0;\n#endif\n}\n",
             value);
    project_write(p, "paint.frag", text);
}

const kiln_pack *project_build(project *p, const char *log) {
    char used[sizeof p->scratch_path];
    kiln_build_desc desc = p->desc;
    if (log) {
        project_write(p, "used.log", log);
        memcpy(used, project_path(p, "used.log"), sizeof used);
    }
    desc.used = &(const char *){used};
    desc.used_count = log != NULL;
    assert_true(p->pack_count < MOST_PACKS);
    kiln_bytes *bytes = &p->bytes[p->pack_count];
    kiln_error error;
    const char *path = project_path(p, "out.pack");
    if (!kiln_build(p->builder, &desc, path, NULL, NULL, &error) ||
        !kiln_bytes_read(path, bytes, &error))
        fail_msg("%s", error.message);
    kiln_pack *pack =
        kiln_pack_open(&(kiln_pack_desc){.data = bytes->data, .size = bytes->size}, NULL);
    assert_non_null(pack);
    return p->packs[p->pack_count++] = pack;
}

static bool write_log(void *user, const char *text, size_t size, kiln_error *error) {
    project *p = user;
    p->writes++;
    if (p->full) {
        *error = (kiln_error){KILN_ERROR_IO, "the disk is full"};
        return false;
    }
    assert_true(text[size - 1] == '\n' && strlen(p->log) + size < sizeof p->log);
    strncat(p->log, text, size);
    return true;
}

kiln_usage_sink project_sink(project *p) {
    return (kiln_usage_sink){write_log, p};
}

rig *project_rig(project *p) {
    return rig_create(
        (kiln_warmup_desc){.mode = KILN_WARMUP_DETERMINISTIC, .record = project_sink(p)});
}

kiln_item item_of(const kiln_pack *pack, const char *features, uint32_t state) {
    kiln_item item = {.state = state, .cost = 1};
    assert_true(
        kiln_variant_parse(pack, features ? "paint" : "plain", features, &item.variant, NULL));
    return item;
}

kiln_ticket begin_named(kiln_catalog *catalog, const char *name, const kiln_pack *pack,
                        const kiln_item *items, uint32_t count) {
    const kiln_catalog_desc desc = {
        .pack = pack, .items = items, .item_count = count, .name = name};
    kiln_ticket ticket = {0};
    kiln_error error;
    if (!kiln_catalog_begin(catalog, &desc, &ticket, &error))
        fail_msg("%s", error.message);
    return ticket;
}

uint32_t find_item(const kiln_catalog *catalog, const char *features, uint32_t state) {
    const kiln_item item = item_of(kiln_catalog_pack(catalog), features, state);
    return kiln_catalog_find(catalog, &item.variant, state);
}
