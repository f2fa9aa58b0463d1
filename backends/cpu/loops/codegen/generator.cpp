#include "backends/cpu/loops/codegen.hpp"
#include "backends/cpu/loops/codegen/assembler.hpp"
#include "backends/cpu/loops/codegen/registers.hpp"
#include "backends/cpu/loops/codegen/translation.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace keel::cpu {
namespace {

/// Code in pages of its own, which are never writable and executable at once.
class MappedLoop final : public MachineLoop {
public:
    MappedLoop(std::span<const std::uint8_t> text, int terms) noexcept
        : bytes_(margin + text.size()),
          pages_(
              mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        terms_per_sum_ = terms;
        if (pages_ == MAP_FAILED) return;
        void* const start = static_cast<std::byte*>(pages_) + margin;
        std::memcpy(start, text.data(), text.size());
        if (mprotect(pages_, bytes_, PROT_READ | PROT_EXEC) == 0)
            entry_ = reinterpret_cast<Entry>(start);
    }
    MappedLoop(const MappedLoop&) = delete;
    MappedLoop& operator=(const MappedLoop&) = delete;
    ~MappedLoop() override {
        if (pages_ != MAP_FAILED) munmap(pages_, bytes_);
    }

    bool can_run() const noexcept { return entry_ != nullptr; }

private:
    // Clang's -fsanitize=function reads the bytes before a function that is called by pointer.
    static constexpr std::size_t margin = 64;

    std::size_t bytes_;
    void* pages_;
};

// With one vector at a time, each step waits for the last, which costs more than a cut does.
bool fits(const Passage& passage) {
    const auto computes = [](const kernels::Instruction& instruction) {
        return instruction.opcode != kernels::Opcode::Load &&
               instruction.opcode != kernels::Opcode::Scalar;
    };
    const auto registers =
        assign_registers(codegen::translate(passage), codegen::available_registers);
    return registers &&
           (registers->unroll > 1 || std::ranges::count_if(passage.code, computes) == 1);
}

std::unique_ptr<MachineLoop> generate(const Passage& passage) {
    const codegen::VectorCode code = codegen::translate(passage);
    const auto registers = assign_registers(code, codegen::available_registers);
    if (!registers) return nullptr;
    auto loop = std::make_unique<MappedLoop>(assemble(passage, code, *registers),
                                             terms_per_sum(passage, *registers));
    return loop->can_run() ? std::move(loop) : nullptr;
}

}  // namespace

constinit const Generator own_generator{codegen::covers, fits, generate};

}  // namespace keel::cpu
