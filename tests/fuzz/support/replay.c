/* Stands in for libFuzzer: gives a target each file that is named, once. */
#include "fuzz.h"

#include "build/base/files.h"

int main(int count, char **arguments) {
    FUZZ_REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        kiln_buffer input = {0};
        FUZZ_REQUIRE(!kiln_file_read(arguments[i], SIZE_MAX / 2, &input));
        LLVMFuzzerTestOneInput((const uint8_t *)kiln_text(&input), input.count);
        free(input.items);
    }
    return 0;
}
