#include "benchmarks/baselines/host_buffer.hpp"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace keel::bench {

std::shared_ptr<void> allocate_on_huge_pages(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t whole_pages = (bytes + huge_page - 1) / huge_page * huge_page;
    // Not from malloc, which may hand back memory that already lies on small pages.
    const std::size_t mapped = whole_pages + huge_page;
    void* mapping =
        mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    std::shared_ptr<void> owner(mapping, [mapped](void* start) { munmap(start, mapped); });

    void* memory = mapping;
    std::size_t space = mapped;
    std::align(huge_page, whole_pages, memory, space);
    madvise(memory, whole_pages, MADV_HUGEPAGE);
    std::memset(memory, 0, bytes);
    return {std::move(owner), memory};
}

}  // namespace keel::bench
