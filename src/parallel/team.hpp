#pragma once

#include <functional>

namespace torusbench {

/// Runs `work(thread)` on each of a rank's threads; a number always means the same thread.
/// `work` must not throw.
void on_each_thread(int threads, const std::function<void(int)>& work);

/// Repeats `work(thread)`, with a barrier after each call as between a model's stages.
void repeat_on_each_thread(int threads, int calls, const std::function<void(int)>& work);

/// Throws unless OpenMP really gives this many threads.
void check_team(int threads);

} // namespace torusbench
