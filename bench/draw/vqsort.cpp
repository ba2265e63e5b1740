#include "baseline.h"

#include <hwy/contrib/sort/vqsort.h>

void vqsort_pairs(uint64_t *pairs, size_t count) {
    static const hwy::Sorter sorter;
    sorter(reinterpret_cast<hwy::K64V64 *>(pairs), count, hwy::SortAscending());
}
