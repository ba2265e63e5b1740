/* A user's tool, in what C and C++ share. It builds a manifest into a pack. */
#include <shaderkiln/tools.h>

#include <stdio.h>

int main(int count, char **arguments) {
    static kiln_builder_desc settings;
    static kiln_build_desc desc;
    if (count != 3)
        return 2;
    desc.manifest = arguments[1];
    kiln_error error;
    kiln_builder *builder = kiln_builder_create(&settings, &error);
    const bool built = builder && kiln_build(builder, &desc, arguments[2], NULL, NULL, &error);
    if (!built)
        fprintf(stderr, "%s\n", error.message);
    kiln_builder_destroy(builder);
    return !built;
}
