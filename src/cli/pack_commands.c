/* extract, inspect and verify. */
#include "cli.h"

typedef struct opened {
    call *call;
    kiln_bytes bytes;
    kiln_pack *pack;
    kiln_decoder *decoder;
} opened;

/* Runs `work` on the pack that the call names. */
static bool with_pack(call *self, bool (*work)(opened *)) {
    opened file = {.call = self};
    kiln_error *error = &self->error;
    const bool done =
        kiln_bytes_read(self->subject, &file.bytes, error) &&
        (file.pack = kiln_pack_open(
             &(kiln_pack_desc){.data = file.bytes.data, .size = file.bytes.size}, error)) &&
        (file.decoder = kiln_decoder_create(file.pack, error)) && work(&file);
    if (!done && (error->code == KILN_ERROR_DAMAGED || error->code == KILN_ERROR_UNSUPPORTED)) {
        const kiln_error cause = *error;
        snprintf(error->message, sizeof error->message, "%.500s: %.500s", self->subject,
                 cause.message);
    }
    kiln_decoder_destroy(file.decoder);
    kiln_pack_close(file.pack);
    kiln_bytes_free(&file.bytes);
    return done;
}

/* The stages of the variant that the call names; with --stage, only that one. */
static bool find_program(const opened *file, kiln_program *program) {
    call *self = file->call;
    kiln_variant variant;
    kiln_stage stage;
    kiln_target target;
    if (!kiln_variant_parse(file->pack, self->options[OPTION_SHADER], self->options[OPTION_DEFINE],
                            &variant, &self->error) ||
        !read_stage_and_target(self, kiln_pack_shader(file->pack, variant.shader), &stage,
                               &target) ||
        !kiln_pack_lookup(file->pack, &variant, target, program, &self->error))
        return false;
    for (uint32_t i = 0; self->options[OPTION_STAGE] && i < program->stage_count; i++)
        if (program->stages[i].stage == stage)
            *program = (kiln_program){1, {program->stages[i]}};
    return true;
}

static bool extract(opened *file) {
    kiln_program program;
    kiln_module code;
    return find_program(file, &program) &&
           kiln_decoder_code(file->decoder, program.stages[0].module, &code, &file->call->error) &&
           write_output(file->call, code.data, code.size);
}

static bool verify(opened *file) {
    if (!kiln_pack_verify(file->pack, &file->call->error))
        return false;
    printf("%s: ok, %u modules\n", file->call->subject,
           kiln_pack_describe(file->pack).module_count);
    return true;
}

static bool inspect(opened *file) {
    call *self = file->call;
    const bool json = self->options[OPTION_JSON];
    kiln_program program;
    if (self->options[OPTION_SHADER])
        return find_program(file, &program) &&
               print_program(file->decoder, &program, json, &self->error);
    if (self->options[OPTION_STAGE] || self->options[OPTION_TARGET] || self->options[OPTION_DEFINE])
        return wrong_call(self, "missing ", "--shader", "");
    return print_pack(file->pack, file->bytes.size, file->decoder, json, &self->error);
}

bool run_extract(call *self) {
    return with_pack(self, extract);
}

bool run_verify(call *self) {
    return with_pack(self, verify);
}

bool run_inspect(call *self) {
    return with_pack(self, inspect);
}
