/* Reading a pack: name a variant, look up its modules, decode them.
 *
 *     kiln_pack *pack = kiln_pack_open(&(kiln_pack_desc){.data = bytes, .size = size}, &error);
 *     kiln_variant_parse(pack, "lit", "USE_UV LIGHTS=4", &variant, &error);
 *     kiln_pack_lookup(pack, &variant, KILN_TARGET_VULKAN, &program, &error);
 *     kiln_decoder_code(decoder, program.stages[0].module, &code, &error);
 *
 * An open pack never changes, so any number of threads may use it at once. Strings and structs that
 * it returns live until it is closed. */
#ifndef SHADERKILN_PACK_H
#define SHADERKILN_PACK_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_target {
    KILN_TARGET_VULKAN, /* SPIR-V */
    KILN_TARGET_GLES,   /* GLSL ES text */
    KILN_TARGET_WEBGPU, /* WGSL text */
    KILN_TARGET_COUNT
} kiln_target;

/* In pipeline order. */
typedef enum kiln_stage {
    KILN_STAGE_VERTEX,
    KILN_STAGE_TESS_CONTROL,
    KILN_STAGE_TESS_EVALUATION,
    KILN_STAGE_GEOMETRY,
    KILN_STAGE_TASK,
    KILN_STAGE_MESH,
    KILN_STAGE_FRAGMENT,
    KILN_STAGE_COMPUTE,
    KILN_STAGE_RAY_GENERATION,
    KILN_STAGE_INTERSECTION,
    KILN_STAGE_ANY_HIT,
    KILN_STAGE_CLOSEST_HIT,
    KILN_STAGE_MISS,
    KILN_STAGE_CALLABLE,
    KILN_STAGE_COUNT
} kiln_stage;

/* Names as a manifest spells them; NULL for a value out of range. */
KILN_API const char *kiln_target_name(kiln_target target);
KILN_API const char *kiln_stage_name(kiln_stage stage);
/* The reverse. An unknown name is KILN_ERROR_NOT_FOUND, and the message suggests the near one. */
KILN_API bool kiln_target_parse(const char *name, kiln_target *target, kiln_error *error);
KILN_API bool kiln_stage_parse(const char *name, kiln_stage *stage, kiln_error *error);

/* ---- Packs ---- */

typedef struct kiln_pack kiln_pack;

typedef struct kiln_pack_desc {
    const void *data; /* any alignment; not copied, so it must outlive the pack */
    size_t size;
    kiln_allocator allocator;
    uint64_t layout; /* if not 0, a pack with another kiln_pack_layout is KILN_ERROR_STALE */
} kiln_pack_desc;

/* Checks the header and the index, and touches no module, so a mapped file stays on disk until it
 * is needed. Allocates in proportion to the number of shaders, features and values. */
KILN_API kiln_pack *kiln_pack_open(const kiln_pack_desc *desc, kiln_error *error);
KILN_API void kiln_pack_close(kiln_pack *pack); /* accepts NULL */

/* Checks every byte of the pack and decodes everything in it, up to the limit in docs/pack.md. */
KILN_API bool kiln_pack_verify(const kiln_pack *pack, kiln_error *error);

typedef struct kiln_pack_info {
    uint32_t format_version;
    uint32_t shader_count;
    uint32_t module_count;     /* module ids are below this */
    uint32_t reflection_count; /* reflection ids are below this */
    uint64_t module_bytes;     /* all modules, decoded */
    uint64_t hash;             /* of the whole pack */
} kiln_pack_info;

KILN_API kiln_pack_info kiln_pack_describe(const kiln_pack *pack);

typedef struct kiln_feature {
    const char *name;
    const char *const *values; /* NULL for a switch */
    uint32_t value_count;      /* 2 for a switch */
    uint32_t first_bit;        /* of its value's index in kiln_variant.bits */
} kiln_feature;

typedef struct kiln_shader {
    const char *name;
    const kiln_feature *features; /* in the manifest's order */
    const char *const *rules;     /* `requires` and `rules`, as errors quote them */
    const char *variant_count;    /* reachable variants, in decimal since it may pass 2^64 */
    uint32_t feature_count;
    uint32_t rule_count;
    uint32_t targets; /* bit 1 << kiln_target */
    uint32_t stages;  /* bit 1 << kiln_stage */
} kiln_shader;

/* Shaders are numbered from 0 in order of name. NULL if `index` is out of range. */
KILN_API const kiln_shader *kiln_pack_shader(const kiln_pack *pack, uint32_t index);

/* A hash of what gives a kiln_variant its meaning: the shaders' names, and their features' names,
 * values and bits. Shader code plays no part. Never 0. */
KILN_API uint64_t kiln_pack_layout(const kiln_pack *pack);

/* ---- Variants ---- */

#define KILN_VARIANT_BITS 512

/* A shader of one pack with a value for each feature. It is canonical and has no padding: two are
 * the same variant exactly if their bytes are equal, in whatever order the features were set. */
typedef struct kiln_variant {
    uint32_t shader;
    uint32_t bits[KILN_VARIANT_BITS / 32];
} kiln_variant;

/* `features` lists NAME or NAME=VALUE, parted by spaces or commas, and may be NULL. Switches that
 * it leaves out are off, and other features take their first value. Rules are checked at lookup. */
KILN_API bool kiln_variant_parse(const kiln_pack *pack, const char *shader, const char *features,
                                 kiln_variant *variant, kiln_error *error);

/* Changes one feature. For a switch, NULL and "1" turn it on and "0" turns it off. */
KILN_API bool kiln_variant_set(const kiln_pack *pack, kiln_variant *variant, const char *feature,
                               const char *value, kiln_error *error);

/* Writes the features as kiln_variant_parse reads them. Like snprintf, it returns the full length
 * and cuts the text to fit `capacity`. */
KILN_API size_t kiln_variant_format(const kiln_pack *pack, const kiln_variant *variant, char *text,
                                    size_t capacity);

/* Gives the variant of `to` that has the same names. A new feature takes its default, and one that
 * is gone must have had its default. */
KILN_API bool kiln_variant_carry(const kiln_pack *from, const kiln_variant *variant,
                                 const kiln_pack *to, kiln_variant *carried, kiln_error *error);

/* ---- Lookup ---- */

typedef struct kiln_program_stage {
    kiln_stage stage;
    uint32_t module;     /* equal code has one id in a pack */
    uint32_t reflection; /* and so has equal reflection, which includes the entry point */
} kiln_program_stage;

/* The stages of one variant, in pipeline order. */
typedef struct kiln_program {
    uint32_t stage_count;
    kiln_program_stage stages[KILN_STAGE_COUNT];
} kiln_program;

/* Never substitutes: KILN_ERROR_UNREACHABLE names the broken rule, KILN_ERROR_ABSENT the variant.
 * Allocates nothing; takes one step for each feature that a rule or a stage reads. */
KILN_API bool kiln_pack_lookup(const kiln_pack *pack, const kiln_variant *variant,
                               kiln_target target, kiln_program *program, kiln_error *error);

/* Sets used[id] for each reflection that some variant of a shader has in a stage, and leaves the
 * other flags as they are. `used` has kiln_pack_info.reflection_count of them. */
KILN_API bool kiln_pack_mark_reflections(const kiln_pack *pack, uint32_t shader, kiln_stage stage,
                                         bool *used, kiln_error *error);

/* A hash of a module's code, the same in every pack that holds it. 0 for an id out of range. */
KILN_API uint64_t kiln_pack_module_hash(const kiln_pack *pack, uint32_t module);

/* ---- Reflection ---- */

typedef enum kiln_variable_kind {
    KILN_VARIABLE_INPUT,
    KILN_VARIABLE_OUTPUT,
    KILN_VARIABLE_PUSH_CONSTANTS,
    KILN_VARIABLE_CONSTANT, /* a specialization constant, or a WGSL override */
    /* From here on: resources, which have a set and a binding. */
    KILN_VARIABLE_UNIFORM_BUFFER,
    KILN_VARIABLE_STORAGE_BUFFER,
    KILN_VARIABLE_SAMPLER,
    KILN_VARIABLE_TEXTURE,
    KILN_VARIABLE_COMBINED_SAMPLER,
    KILN_VARIABLE_STORAGE_TEXTURE,
    KILN_VARIABLE_UNIFORM_TEXEL_BUFFER,
    KILN_VARIABLE_STORAGE_TEXEL_BUFFER,
    KILN_VARIABLE_INPUT_ATTACHMENT,
    KILN_VARIABLE_ACCELERATION_STRUCTURE,
    KILN_VARIABLE_KIND_COUNT
} kiln_variable_kind;

/* "uniform_buffer" and so on; NULL for a value out of range. */
KILN_API const char *kiln_variable_kind_name(kiln_variable_kind kind);

/* A member of a block. A struct is followed by its own members, named "fog.color" or, in an array,
 * "lights[0].color". */
typedef struct kiln_member {
    const char *name;
    const char *type;       /* as the shader's language spells it, without the array */
    uint32_t offset;        /* from the start of the block */
    uint32_t size;          /* bytes; 0 for an array sized at run time */
    uint32_t count;         /* array length; 1 if no array, 0 if sized at run time */
    uint32_t array_stride;  /* 0 if no array */
    uint32_t matrix_stride; /* 0 if no matrix */
    bool row_major;
} kiln_member;

#define KILN_NO_SLOT UINT32_MAX

typedef struct kiln_variable {
    const char *name; /* of a GLSL block: the block's name, not the instance's */
    const char *type; /* as the shader's language spells it */
    kiln_variable_kind kind;
    uint32_t set;       /* resources: the set or group */
    uint32_t slot;      /* binding, location or constant id; KILN_NO_SLOT if it has none */
    uint32_t component; /* inputs and outputs: the first component */
    uint32_t count;     /* resources: descriptors, 0 if unsized; inputs and outputs: locations */
    uint32_t size;      /* blocks and constants: bytes, up to the end of the last member */
    bool read_only;     /* storage buffers and storage textures */
    uint32_t member_count;
    const kiln_member *members;
} kiln_variable;

/* What a module declares after optimisation, built-in variables aside. */
typedef struct kiln_reflection {
    const char *entry;
    uint32_t workgroup_size[3]; /* 0 where the stage has none */
    uint32_t variable_count;
    const kiln_variable *variables; /* by kind, but resources together; then by set and slot */
} kiln_reflection;

/* ---- Decoding ---- */

/* The working memory for decoding: about 100 KB and twice the largest module decoded so far, from
 * the pack's allocator. One thread at a time; make one for each thread. Destroy it before the pack
 * is closed. */
typedef struct kiln_decoder kiln_decoder;

KILN_API kiln_decoder *kiln_decoder_create(const kiln_pack *pack, kiln_error *error);
KILN_API void kiln_decoder_destroy(kiln_decoder *decoder); /* accepts NULL */

typedef struct kiln_module {
    const void *data; /* aligned for SPIR-V, and followed by a zero byte for text */
    size_t size;
} kiln_module;

/* Decodes a module and checks it against its hash. It is valid until the next kiln_decoder_code. */
KILN_API bool kiln_decoder_code(kiln_decoder *decoder, uint32_t module, kiln_module *code,
                                kiln_error *error);

/* The same for reflection. It is valid until the next kiln_decoder_reflection. */
KILN_API bool kiln_decoder_reflection(kiln_decoder *decoder, uint32_t id,
                                      kiln_reflection *reflection, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
