#include "wavefront/wavefront.hpp"

#include "core/stopwatch.hpp"
#include "parallel/team.hpp"

namespace torusbench {
namespace {

int tag_of(const Face& face) {
    constexpr Index tags_of_any_mpi = 32768;
    return static_cast<int>(face.tag % tags_of_any_mpi);
}

void wait(MPI_Request& request, double& seconds) {
    if (request != MPI_REQUEST_NULL) seconds += seconds_of([&] { wait_all({&request, 1}); });
}

} // namespace

void Wavefront::run(const Waves& waves, const std::function<void(Index)>& body) {
    for (const Wave& wave : waves) {
        await(wave.entering);
        if (asynchronous_)
            for (const Face& face : wave.expected) expect(face);
        compute(wave, body);
        for (const Face& face : wave.leaving)
            if (face.to) send(face, *face.to);
        if (!asynchronous_) finish();
    }
}

void Wavefront::await(const std::vector<Face>& faces) {
    if (!share_) return;
    for (const Face& face : faces) {
        Transfers& own = transfers_[face.values.data()];
        wait(own.send, pipeline_.seconds.wait);
        if (face.from && own.receive == MPI_REQUEST_NULL) receive(face);
    }
    for (const Face& face : faces) wait(transfers_[face.values.data()].receive, pipeline_.seconds.late);
}

void Wavefront::expect(const Face& face) {
    int has_left = 0;
    check_mpi(MPI_Test(&transfers_[face.values.data()].send, &has_left, MPI_STATUS_IGNORE));
    if (has_left != 0) receive(face);
}

void Wavefront::compute(const Wave& wave, const std::function<void(Index)>& body) const {
    on_each_thread(job_.threads, [&](int thread) {
        for (const Index block : wave.blocks[thread]) body(block);
    });
}

void Wavefront::receive(const Face& face) {
    pipeline_.seconds.wait += seconds_of([&] {
        check_mpi(MPI_Irecv(face.values.data(), mpi_count(face.values.size()), MPI_DOUBLE,
                            face.from.value_or(MPI_PROC_NULL), tag_of(face), job_.world.handle(),
                            &transfers_[face.values.data()].receive));
    });
}

void Wavefront::send(const Face& face, int to) {
    pipeline_.seconds.wait += seconds_of([&] {
        check_mpi(MPI_Isend(face.values.data(), mpi_count(face.values.size()), MPI_DOUBLE, to, tag_of(face),
                            job_.world.handle(), &transfers_[face.values.data()].send));
    });
    pipeline_.volume.add_message(static_cast<Bytes>(face.values.size_bytes()),
                                 job_.places[to].node != job_.place().node);
}

void Wavefront::finish() {
    for (auto& [memory, own] : transfers_) wait(own.send, pipeline_.seconds.wait);
}

bool Wavefront::finish_with_any(bool condition) {
    if (!share_) return condition;
    finish();
    int any = condition ? 1 : 0;
    // It waits as a solver would. The communicator's own reductions give up the core.
    pipeline_.seconds.late +=
        seconds_of([&] { check_mpi(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, job_.world.handle())); });
    return any != 0;
}

Phases Wavefront::phases_of(const std::string& name, const std::function<void()>& call) {
    pipeline_ = {"pipeline", true};
    const double seconds = seconds_of([&] {
        call();
        finish_with_any(false);
    });
    return {{name, false, {.compute = seconds - pipeline_.seconds.total()}}, pipeline_};
}

} // namespace torusbench
