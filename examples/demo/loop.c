#include "loop.h"

#include "common/kiln.h"

void loop_open(usage_loop *loop) {
    if (loop->from_log)
        MUST(kiln_bytes_read(loop->from_log, &loop->log, &error));
    if (loop->record) {
        loop->sink.write = kiln_usage_file_write;
        MUST(loop->sink.user = kiln_usage_file_open(loop->record, NULL, &error));
    }
    if (loop->manifest) {
        MUST(loop->builder = kiln_builder_create(&(kiln_builder_desc){0}, &error));
        const kiln_build_desc desc = {.manifest = loop->manifest};
        loop->supplier =
            (kiln_supplier){kiln_on_demand_supply, kiln_on_demand_create(loop->builder, &desc)};
    }
}

void loop_close(usage_loop *loop) {
    kiln_on_demand_destroy(loop->supplier.user);
    kiln_builder_destroy(loop->builder);
    kiln_bytes_free(&loop->log);
    MUST(kiln_usage_file_close(loop->sink.user, &error));
}
