/* Each shader's choices are structs of a type of their own, not integers, so that the compiler also
 * refuses another shader's feature, a bare number, and two choices joined by '|'. */
#include "build/tools/header.h"

#include "build/base/map.h"
#include "build/tools/generated.h"
#include "pack/variant.h"

#include <inttypes.h>

#define MARK "Written by shaderkiln build --header"

enum {
    MAX_EMBEDDED = 64 << 20, /* C compilers take a hundred times this much memory */
    BYTES_A_LINE = 24
};

typedef struct header {
    const char *path, *prefix, *capitals;
    kiln_buffer text;
    kiln_arena arena;
    kiln_map names;
    kiln_strings owners; /* of each name, as an error describes them */
    kiln_error error;
} header;

static bool is_letter(char letter) {
    return (letter | 32) >= 'a' && (letter | 32) <= 'z';
}

/* `start`, an underscore and `name`, made into an identifier that is not reserved in C or C++. */
static const char *extend(header *self, const char *start, const char *name) {
    kiln_buffer out = {0};
    kiln_put_text(&out, start);
    for (bool gap = true; *name; name++) {
        const bool plain = is_letter(*name) || (*name >= '0' && *name <= '9');
        if (!plain && (unsigned char)*name < 128) {
            gap = true;
            continue;
        }
        kiln_put_text(&out, gap && out.count ? "_" : "");
        kiln_print(&out, plain ? "%c" : "x%02x", (unsigned char)*name);
        gap = false;
    }
    const char *joined = kiln_arena_string(&self->arena, kiln_text(&out));
    free(out.items);
    return joined;
}

static const char *claim(header *self, const char *name, const char *owner) {
    const uint32_t at = kiln_map_add(&self->names, kiln_string_key(name), self->owners.count);
    if (at == self->owners.count)
        KILN_PUSH(self->owners, owner);
    else if (!self->error.code)
        kiln_error_set(&self->error, KILN_ERROR_ARGUMENT,
                       "%s: %s and %s would both be called %s; rename one of them", self->path,
                       self->owners.items[at], owner, name);
    return name;
}

static void choose_prefix(header *self) {
    const char *file = self->path + strlen(kiln_path_folder(&self->arena, self->path));
    const char *stem = extend(self, "", kiln_arena_copy(&self->arena, file, strcspn(file, ".")));
    const bool usable = is_letter(*stem) && strcmp(stem, "kiln") != 0;
    self->prefix = usable ? stem : extend(self, "shaders", stem);
    char *capitals = kiln_arena_copy(&self->arena, self->prefix, strlen(self->prefix));
    for (char *at = capitals; *at; at++)
        *at = (char)(is_letter(*at) ? *at & ~32 : *at);
    self->capitals = capitals;
    static const char *const own[] = {"pack_open", "pack_data", "pack_size"};
    static const char *const macros[] = {"PACK_H", "PACK_LAYOUT", "PACK_IMPLEMENTATION"};
    for (size_t i = 0; i < KILN_COUNT_OF(own); i++) {
        claim(self, extend(self, self->prefix, own[i]), "a part of the header");
        claim(self, extend(self, self->capitals, macros[i]), "a part of the header");
    }
}

static const char *choice_name(header *self, const char *stem, const kiln_feature *feature,
                               uint32_t index) {
    const char *name = extend(self, stem, feature->name);
    if (!feature->values)
        return index ? name : extend(self, name, "off");
    const char *value = feature->values[index];
    return extend(self, *value == '-' ? extend(self, name, "minus") : name, value);
}

static void put_choices(header *self, const kiln_shader *shader, const char *stem,
                        const kiln_feature *feature) {
    const uint32_t shift = feature->first_bit % 32;
    const uint32_t mask = ((1u << kiln_feature_width(feature)) - 1) << shift;
    for (uint32_t i = 0; i < feature->value_count; i++) {
        const char *owner = kiln_arena_print(&self->arena, "%s=%s of '%s'", feature->name,
                                             feature->values ? feature->values[i]
                                             : i             ? "1"
                                                             : "0",
                                             shader->name);
        kiln_print(&self->text, "static const %s_choice %s = {%u, 0x%xu, 0x%xu};\n", stem,
                   claim(self, choice_name(self, stem, feature, i), owner), feature->first_bit / 32,
                   mask, i << shift);
    }
}

static void put_shader(header *self, const kiln_shader *shader, uint32_t index) {
    const char *owner = kiln_arena_print(&self->arena, "the shader '%s'", shader->name);
    const char *stem = extend(self, self->prefix, shader->name);
    if (!strcmp(stem, self->prefix))
        stem = extend(self, stem, "shader");
    kiln_print(&self->text, "\nstatic const kiln_variant %s = {%u, {0}};\n",
               claim(self, stem, owner), index);
    if (!shader->feature_count)
        return;
    kiln_print(&self->text, "typedef struct { uint32_t word, mask, bits; } %s;\n",
               claim(self, extend(self, stem, "choice"), owner));
    for (uint32_t i = 0; i < shader->feature_count; i++)
        put_choices(self, shader, stem, &shader->features[i]);
    kiln_print(&self->text,
               "static inline void %s(kiln_variant *variant, %s_choice choice) {\n"
               "    variant->bits[choice.word] &= ~choice.mask;\n"
               "    variant->bits[choice.word] |= choice.bits;\n"
               "}\n",
               claim(self, extend(self, stem, "set"), owner), stem);
}

static void put_opening(header *self, const kiln_pack *pack) {
    kiln_print(&self->text,
               "/* " MARK ". Edits will be lost.\n"
               " *\n"
               " * A shader's constant is its default variant. Copy it, and give the copy to the\n"
               " * shader's _set function with each choice that should differ. */\n"
               "#ifndef %s_PACK_H\n#define %s_PACK_H\n\n#include <shaderkiln/pack.h>\n\n"
               "/* For kiln_pack_desc.layout. */\n"
               "#define %s_PACK_LAYOUT UINT64_C(0x%016" PRIx64 ")\n\n",
               self->capitals, self->capitals, self->capitals, kiln_pack_layout(pack));
    kiln_print(&self->text,
               "/* kiln_pack_open, which refuses a pack that these constants do not fit. */\n"
               "static inline kiln_pack *%s_pack_open(const void *data, size_t size, "
               "kiln_error *error) {\n"
               "    static kiln_pack_desc zeroed;\n"
               "    kiln_pack_desc desc = zeroed;\n"
               "    desc.data = data;\n"
               "    desc.size = size;\n"
               "    desc.layout = %s_PACK_LAYOUT;\n"
               "    return kiln_pack_open(&desc, error);\n"
               "}\n",
               self->prefix, self->capitals);
}

static void put_data(header *self, const kiln_buffer *pack) {
    kiln_buffer *out = &self->text;
    kiln_print(out,
               "\n/* The pack itself. Define %s_PACK_IMPLEMENTATION in one source file, before it\n"
               " * first includes this header. */\n"
               "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
               "extern const unsigned char %s_pack_data[];\nextern const size_t %s_pack_size;\n"
               "#ifdef %s_PACK_IMPLEMENTATION\n"
               "const size_t %s_pack_size = %zu;\nconst unsigned char %s_pack_data[] = {",
               self->capitals, self->prefix, self->prefix, self->capitals, self->prefix,
               pack->count, self->prefix);
    for (size_t i = 0; i < pack->count; i++) {
        const unsigned byte = (unsigned char)pack->items[i];
        const char digits[] = {(char)('0' + byte / 100), (char)('0' + byte / 10 % 10),
                               (char)('0' + byte % 10), ','};
        const size_t zeros = (size_t)(byte < 100) + (byte < 10);
        if (i % BYTES_A_LINE == 0)
            KILN_PUSH(*out, '\n');
        kiln_put(out, digits + zeros, sizeof digits - zeros);
    }
    kiln_put_text(out, "\n};\n#endif\n#ifdef __cplusplus\n}\n#endif\n");
}

static bool compose(header *self, const kiln_buffer *bytes, bool embed) {
    if (embed && bytes->count > MAX_EMBEDDED)
        return KILN_FAIL(&self->error, KILN_ERROR_LIMIT,
                         "%s: a header embeds at most %d MiB, and the pack has %zu bytes; load it "
                         "from its file instead",
                         self->path, MAX_EMBEDDED >> 20, bytes->count);
    kiln_pack *pack =
        kiln_pack_open(&(kiln_pack_desc){.data = bytes->items, .size = bytes->count}, &self->error);
    if (!pack)
        return false;
    choose_prefix(self);
    put_opening(self, pack);
    for (uint32_t i = 0; kiln_pack_shader(pack, i); i++)
        put_shader(self, kiln_pack_shader(pack, i), i);
    if (embed)
        put_data(self, bytes);
    kiln_put_text(&self->text, "\n#endif\n");
    kiln_pack_close(pack);
    return !self->error.code;
}

bool kiln_header_write(const char *path, bool embed, const kiln_span *parts, size_t count,
                       kiln_error *error) {
    header self = {.path = path};
    kiln_buffer pack = {0};
    for (size_t i = 0; i < count; i++)
        kiln_put(&pack, parts[i].data, parts[i].size);
    const bool good =
        compose(&self, &pack, embed) && kiln_generated_write(path, MARK, &self.text, &self.error);
    if (!good && error)
        *error = self.error;
    free(pack.items);
    free(self.text.items);
    free(self.owners.items);
    kiln_map_free(&self.names);
    kiln_arena_free(&self.arena);
    return good;
}
