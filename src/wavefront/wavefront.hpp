#pragma once

#include "core/phase.hpp"
#include "parallel/job.hpp"
#include "wavefront/flow.hpp"

#include <map>

namespace torusbench {

/// Runs a rank's waves on its threads, and passes their faces between the ranks.
class Wavefront {
public:
    /// With `asynchronous` faces, the next ones arrive and the last ones leave while a wave is computed. Unless the
    /// ranks `share` the work, each is on its own.
    Wavefront(const Job& job, bool share, bool asynchronous) : job_(job), share_(share), asynchronous_(asynchronous) {}

    /// Calls `body(block)`, which must not throw. Faces may still be leaving when it returns.
    void run(const Waves& waves, const std::function<void(Index)>& body);

    /// Waits until all faces have left.
    void finish();

    /// The same, and then whether the condition holds on any rank, which drains the pipeline.
    bool finish_with_any(bool condition);

    /// Runs a call to its end on all ranks, and splits its time into computing and the pipeline.
    Phases phases_of(const std::string& name, const std::function<void()>& call);

private:
    /// Of one piece of memory.
    struct Transfers {
        MPI_Request receive = MPI_REQUEST_NULL;
        MPI_Request send = MPI_REQUEST_NULL;
    };

    void await(const std::vector<Face>& faces);
    void expect(const Face& face);
    void compute(const Wave& wave, const std::function<void(Index)>& body) const;
    void receive(const Face& face);
    void send(const Face& face, int to);

    const Job& job_;
    bool share_;
    bool asynchronous_;
    std::map<const double*, Transfers> transfers_;
    Phase pipeline_;
};

} // namespace torusbench
