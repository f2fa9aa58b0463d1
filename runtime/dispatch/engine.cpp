#include "dispatch/engine.hpp"

#include "dispatch/evaluator.hpp"

#include <utility>

namespace keel::graph {

Engine::Engine(std::unique_ptr<Executor> executor, FallbackPolicy fallback)
    : executor_(std::move(executor)),
      growth_(executor_->allocator()),
      launcher_(*executor_, std::move(fallback)),
      evaluator_(std::make_unique<Evaluator>(*executor_, launcher_)) {}

Engine::~Engine() = default;

}  // namespace keel::graph
