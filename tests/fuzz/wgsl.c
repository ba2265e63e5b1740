/* The reader of WGSL declarations, and reflection. A build gives them only text that is valid, but
 * they do not count on it. */
#include "support/text.h"

#include "build/compile/wgsl.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size && memchr(data, 0, size))
        return 0; /* the preprocessor refuses it */
    const kiln_task task = {.stage = fuzz_mentions(data, size, "@compute") ? KILN_STAGE_COMPUTE
                                                                           : KILN_STAGE_FRAGMENT,
                            .entry = "",
                            .text = size ? (const char *)data : "",
                            .size = size};
    kiln_artifact artifact = {0};
    kiln_wgsl_reflect(&task, &artifact);
    FUZZ_REQUIRE(artifact.failed ? artifact.messages.count > 0 : *artifact.entry != 0);
    kiln_artifact_free(&artifact);
    return 0;
}
