/* A user's program, in what C and C++ share. It decodes a variant of the pack that it is given,
 * and calls into each back end that it is linked with. */
#include <shaderkiln/draw.h>
#include <shaderkiln/gles_encoder.h>
#include <shaderkiln/usage.h>
#include <shaderkiln/vulkan.h>
#include <shaderkiln/vulkan_encoder.h>

#include <stdio.h>

static kiln_error error;

static bool print_module(const kiln_pack *pack) {
    kiln_variant variant;
    kiln_program program;
    kiln_module code;
    kiln_decoder *decoder = kiln_decoder_create(pack, &error);
    const bool found = decoder && kiln_variant_parse(pack, "lit", "FOG", &variant, &error) &&
                       kiln_pack_lookup(pack, &variant, KILN_TARGET_VULKAN, &program, &error) &&
                       kiln_decoder_code(decoder, program.stages[0].module, &code, &error);
    if (found)
        printf("%zu bytes from %#x\n", code.size, *(const uint32_t *)code.data);
    kiln_decoder_destroy(decoder);
    return found;
}

/* There is no device here, and each part says so. */
static bool refuse_empty_descriptions(void) {
    static kiln_warmup_desc warmup;
    static kiln_vulkan_desc vulkan;
    static kiln_gles_desc gles;
    return !kiln_warmup_create(&warmup, &error) && !kiln_vulkan_create(&vulkan, &error) &&
           !kiln_gles_create(&gles, &error) && error.code == KILN_ERROR_ARGUMENT;
}

int main(int count, char **arguments) {
    static char bytes[1 << 16];
    static kiln_pack_desc desc;
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file)
        return 2;
    desc.data = bytes;
    desc.size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    kiln_pack *pack = kiln_pack_open(&desc, &error);
    kiln_draw_list *list = kiln_draw_list_create(NULL, &error);
    const bool good = pack && list && kiln_draw_list_sort(list, &error) && print_module(pack) &&
                      refuse_empty_descriptions();
    if (!good)
        fprintf(stderr, "%s\n", error.message);
    kiln_draw_list_destroy(list);
    kiln_pack_close(pack);
    return !good;
}
