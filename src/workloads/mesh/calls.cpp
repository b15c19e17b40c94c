#include "base/index.hpp"
#include "mesh/domain/tile.hpp"
#include "workloads/mesh/setup.hpp"

#include <cstring>

namespace torusbench::workloads::on_mesh {
namespace {

/// The arguments of one loop, with all fields in the index space's numbering.
Call::Bound bound_of(const Setup& setup, const Arrays& arrays, std::size_t nest, std::size_t loop,
                     const Placement& place) {
    const language::Nest& own = setup.nests()[nest];
    const Kernel& kernel = (*setup.kernels)[nest][loop];
    Call::Bound bound{{}, {}, nest};
    for (const Argument& argument : kernel.arguments)
        bound.arrays.push_back(place(arrays[setup.array_of(own.location, kernel, argument)]));
    kernel::Arguments& arguments = bound.arguments;
    arguments.levels = setup.levels();
    for (std::size_t n = 0; n < locations.size(); ++n)
        arguments.sizes[n] = setup.space.storage.layout(setup.sizes[locations[n]], 1).size();
    arguments.nproma = setup.space.storage.nproma;
    arguments.prefetch = setup.prefetch;
    // What is read again within a block must stay in the cache.
    arguments.streams =
        setup.streams && std::ranges::none_of(kernel.stores, [&](std::size_t stored) {
            return setup.is_in_ring(stored) || std::ranges::any_of(own.loops, [&](const language::Loop& any) {
                       return contains(any.loads, stored, &language::Read::variable);
                   });
        });
    return bound;
}

std::shared_ptr<const Call::Bound> shared(Call::Bound bound) {
    const auto own = std::make_shared<Call::Bound>(std::move(bound));
    own->arguments.arrays = own->arrays.data();
    return own;
}

Call call_on(kernel::Function* function, std::shared_ptr<const Call::Bound> bound,
             std::span<const mesh::StridedRun> runs) {
    const auto neighbours = std::make_shared<std::vector<Index>>();
    for (const mesh::StridedRun& run : runs)
        neighbours->insert(neighbours->end(), run.neighbours.begin(), run.neighbours.end());
    std::vector<kernel::Run> own;
    const Index* next = neighbours->data();
    for (const mesh::StridedRun& run : runs)
        own.push_back({run.points.begin, run.points.end, std::exchange(next, next + run.neighbours.size())});
    return {function, std::move(bound), std::move(own), neighbours};
}

/// Fortran takes a column of numbers from 1 for each run, or in ICON's layout for each block.
Call in_fortran(const Setup& setup, Call call) {
    const Index neighbours = std::ssize(*call.neighbours) / call.count;
    const Index nproma = setup.space.storage.nproma;
    const auto add = [&](Index number) { call.ranges.push_back(static_cast<std::int32_t>(number + 1)); };
    for (const auto& [begin, end, first] : call.runs) {
        if (!setup.choice.is_as_in_icon()) {
            std::ranges::for_each(std::array{begin, end - 1}, add);
            std::for_each_n(first, neighbours, add);
            continue;
        }
        for (Index start = begin / nproma * nproma; start < end; start += nproma)
            std::ranges::for_each(
                std::array{start / nproma, std::max(begin, start) - start, std::min(end - start, nproma) - 1}, add);
    }
    if (setup.choice.is_as_in_icon()) call.count = std::ssize(call.ranges) / 3;
    return call;
}

/// A block's runs have the neighbours of all that its nest gathers, and a kernel takes just its own.
std::vector<mesh::StridedRun> runs_for(const Kernel& kernel, const std::vector<const mesh::Connectivity*>& of_nest,
                                       std::vector<mesh::StridedRun> runs) {
    std::map<const mesh::Connectivity*, std::size_t> starts;
    std::size_t all = 0;
    for (const mesh::Connectivity* connectivity : of_nest)
        starts[connectivity] = std::exchange(all, all + connectivity->slots);
    for (mesh::StridedRun& run : runs) {
        const std::vector<Index> given = std::exchange(run.neighbours, {});
        for (std::size_t first = 0; first < given.size(); first += all)
            for (const codegen::Gather& gather : kernel.gathers)
                std::copy_n(&given[first + starts.at(gather.connectivity)], gather.connectivity->slots,
                            std::back_inserter(run.neighbours));
    }
    return runs;
}

/// Several loops take each piece in turn, as ICON takes each block, so that the later ones find it in the cache.
std::vector<mesh::CacheBlock> pieces_of(const Setup& setup, const mesh::CacheBlock& block) {
    if (setup.variant().arrangement == Arrangement::ifirst) return {block};
    const Index size = setup.variant().arrangement == Arrangement::nproma ? setup.space.storage.nproma : 16;
    std::vector<mesh::CacheBlock> pieces;
    for (const mesh::StridedRun& run : block.runs) pieces.push_back({{run}, {}});
    for (const Range rows : block.rows)
        for (Index first = rows.begin / size * size; first < rows.end; first += size)
            pieces.push_back({{}, {{std::max(first, rows.begin), std::min(first + size, rows.end)}}});
    return pieces;
}

/// Of all threads. Where two of them meet, they make one row again.
mesh::CacheBlock all_rows_of(const std::vector<std::vector<mesh::CacheBlock>>& blocks) {
    mesh::CacheBlock all;
    for (const auto& of_thread : blocks)
        for (const mesh::CacheBlock& block : of_thread)
            for (const Range row : block.rows)
                if (!all.rows.empty() && all.rows.back().end == row.begin)
                    all.rows.back().end = row.end;
                else
                    all.rows.push_back(row);
    return all;
}

/// On a tile, a GPU's block gets points of several rows, which share their neighbours. On lists it gets consecutive
/// ones.
Call gpu_call(const Setup& setup, const Arrays& arrays, std::size_t nest, const Kernel& kernel,
              kernel::Function* function, Call::Bound bound) {
    kernel::Arguments& arguments = bound.arguments;
    const Case& wanted = setup.wanted;
    std::ranges::copy(
        std::array{wanted.integer("block_edges"), wanted.integer("block_rows"), wanted.integer("block_levels")},
        arguments.block);
    if (wanted.parameters.contains("levels_per_thread"))
        arguments.levels_per_thread = wanted.integer("levels_per_thread");
    arguments.row_pitch = arguments.row_length = arguments.block[0];
    const std::size_t region = setup.extents.of_nest[nest];
    std::vector<mesh::StridedRun> runs;
    for (const Range points : arrays.space().ranges(region)) runs.push_back({points, {}});
    const mesh::Tile* tile = arrays.space().tile();
    if (tile == nullptr) return call_on(function, shared(std::move(bound)), runs);

    const mesh::Patch patch = tile->grown(tile->own(), region);
    const Numbering& target = tile->numbering(setup.nests()[nest].location);
    arguments.row_pitch =
        setup.space.storage.order == PointOrder::per_orientation ? target.kind_stride : target.i_stride;
    arguments.row_length = patch.j.size() * target.j_stride;
    for (std::size_t n = 0; n < locations.size(); ++n)
        arguments.row_strides[n] = tile->numbering(locations[n]).i_stride;
    std::vector<mesh::Gather> gathers;
    for (const codegen::Gather& gather : kernel.gathers)
        gathers.push_back({gather.connectivity, tile->numbering(gather.connectivity->to)});
    std::vector<mesh::StridedRun> first_rows;
    mesh::add_runs({{patch.i.begin, patch.i.begin + 1}, patch.j}, target, gathers, first_rows);
    mesh::StridedRun all{{runs.front().points.begin, runs.back().points.end}, {}};
    for (const mesh::StridedRun& row : first_rows)
        std::ranges::copy(row.neighbours, std::back_inserter(all.neighbours));
    return call_on(function, shared(std::move(bound)), {&all, 1});
}

/// A rectangle, since each edge of a share costs work that the neighbouring share does too.
mesh::Patch rectangle_of(mesh::Patch patch, int threads, int thread) {
    constexpr Index enough_rows = 8;
    Range& side = patch.i.size() >= std::min(enough_rows * threads, patch.j.size()) ? patch.i : patch.j;
    const Range share = even_share(side.size(), threads, thread);
    side = {side.begin + share.begin, side.begin + share.end};
    return patch;
}

/// A kernel that copies from its first array to its second. Its levels are the bytes of a column.
int copy_columns(const kernel::Arguments& arguments, const kernel::Run* run, Index /*count*/) {
    const Index first = run->begin * arguments.levels;
    std::memcpy(static_cast<std::byte*>(arguments.arrays[1]) + first,
                static_cast<std::byte*>(arguments.arrays[0]) + first, (run->end - run->begin) * arguments.levels);
    return 0;
}

/// One thread's calls of the ordinary kernels, on a row at a time.
class RowCalls {
public:
    RowCalls(const Setup& setup, const Arrays& arrays, const Functions& functions, int thread)
        : setup_(setup), arrays_(arrays), functions_(functions), tile_(*arrays.space().tile()), thread_(thread) {
        for (std::size_t nest = 0; nest < setup.nests().size(); ++nest) {
            auto& of_nest = bound_.emplace_back();
            for (std::size_t loop = 0; loop < (*setup.kernels)[nest].size(); ++loop)
                of_nest.push_back(bound_of(setup, arrays, nest, loop, &FieldView::data));
        }
        fetch_input_ahead();
    }

    void add(const mesh::Patch& block) {
        Index first_step = block.i.begin;
        for (std::size_t nest = 0; nest < bound_.size(); ++nest)
            first_step = std::min(first_step, patch_of(nest, block).i.begin - setup_.fusion.leads[nest]);
        for (Index step = first_step; step < block.i.end; ++step)
            for (std::size_t nest = 0; nest < bound_.size(); ++nest)
                if (const Index i = step + setup_.fusion.leads[nest]; patch_of(nest, block).i.contains(i))
                    for (std::size_t loop = 0; loop < bound_[nest].size(); ++loop) add_row(block, nest, loop, i);
    }

    std::vector<Call> calls;

private:
    [[nodiscard]] mesh::Patch patch_of(std::size_t nest, const mesh::Patch& block) const {
        return tile_.grown(block, setup_.extents.of_nest[nest]);
    }
    [[nodiscard]] Bytes column_of(std::size_t n) const {
        return setup_.levels_of(n) * bytes_of(setup_.variable(n).type(setup_.types()));
    }

    /// The first stage may compute too little to hide the wait for its input, so a later one fetches that for it.
    void fetch_input_ahead() {
        const auto& fields = setup_.kernels->front().front().arguments;
        const auto input = std::ranges::find_if(fields, [&](const Argument& any) {
            return any.is_gathered && column_of(any.variable) == setup_.levels() * bytes_of(setup_.types().wp);
        });
        if (input == fields.end() || setup_.prefetch_rows == 0) return;
        const Location location = setup_.variable(input->variable).shape.location.value();
        const auto later =
            std::ranges::find(setup_.nests().begin() + 1, setup_.nests().end(), location, &language::Nest::location);
        if (later == setup_.nests().end()) return;
        const auto nest = later - setup_.nests().begin();
        const Index rows = setup_.fusion.leads.front() - setup_.fusion.leads[nest] + setup_.prefetch_rows;
        bound_[nest].back().arguments.upcoming = arrays_.field(input->variable).as<std::byte>() +
                                                 rows * tile_.numbering(location).i_stride * column_of(input->variable);
    }

    [[nodiscard]] bool is_own_ring(const Argument& argument) const {
        return argument.kind == Argument::Kind::field && !argument.is_gathered && setup_.is_in_ring(argument.variable);
    }

    [[nodiscard]] Numbering ring_for(Location location, const mesh::Patch& block) const {
        Numbering ring = setup_.ring(location);
        ring.origin += thread_ * ring.size - block.j.begin * ring.j_stride;
        return ring;
    }

    void add_row(const mesh::Patch& block, std::size_t nest, std::size_t loop, Index i) {
        const Kernel& kernel = (*setup_.kernels)[nest][loop];
        const Location location = setup_.nests()[nest].location;
        const Numbering& target = tile_.numbering(location);
        // Kernels have one numbering for coefficients and fields, so a ring is moved to where its row would be.
        Call::Bound bound = bound_[nest][loop];
        for (std::size_t n = 0; n < kernel.arguments.size(); ++n)
            if (const std::size_t own = kernel.arguments[n].variable; is_own_ring(kernel.arguments[n]))
                bound.arrays[n] = static_cast<std::byte*>(bound.arrays[n]) +
                                  (ring_for(location, block).at({i, 0}) - target.at({i, 0})) * column_of(own);
        std::vector<mesh::Gather> gathers;
        for (const auto& [connectivity, is_in_ring] : kernel.gathers)
            gathers.push_back(
                {connectivity, is_in_ring ? ring_for(connectivity->to, block) : tile_.numbering(connectivity->to)});
        std::vector<mesh::StridedRun> runs;
        mesh::add_runs({{i, i + 1}, patch_of(nest, block).j}, target, gathers, runs);
        calls.push_back(call_on(functions_.of_loop[nest][loop][1], shared(bound), runs));

        for (std::size_t n = 0; n < kernel.arguments.size() && block.i.contains(i); ++n) {
            const std::size_t own = kernel.arguments[n].variable;
            if (!is_own_ring(kernel.arguments[n]) || setup_.variable(own).role != language::Role::output ||
                !contains(kernel.stores, own))
                continue;
            Call::Bound copy{{}, {bound.arrays[n], arrays_.field(own).data}, nest};
            copy.arguments.levels = column_of(own);
            calls.push_back(
                {copy_columns, shared(copy), {{target.at({i, block.j.begin}), target.at({i, block.j.end}), nullptr}}});
        }
    }

    const Setup& setup_;
    const Arrays& arrays_;
    const Functions& functions_;
    const mesh::Tile& tile_;
    int thread_;
    std::vector<std::vector<Call::Bound>> bound_;
};

} // namespace

Fusion fusion_of(const MeshProgram& program, const language::Extents& extents) {
    const auto& nests = program.schedule.nests;
    Fusion fusion{std::vector<Index>(nests.size()), {{1, 1, 1}}};
    for (std::size_t producer = nests.size(); producer-- > 0;) {
        // The rows that later nests read, counted from the last nest's.
        std::optional<Range> read;
        for (std::size_t reader = producer + 1; reader < nests.size(); ++reader)
            for (const language::Loop& loop : nests[reader].loops)
                for (const language::Read& load : loop.loads) {
                    if (std::ranges::none_of(nests[producer].loops,
                                             [&](const auto& any) { return contains(any.stores, load.variable); }))
                        continue;
                    const Range rows =
                        mesh::margins_of({{nests[reader].location}, {nests[producer].location, {{0, load.through}}}})
                            .back()
                            .i;
                    const Range own{fusion.leads[reader] + rows.begin, fusion.leads[reader] + rows.end};
                    read =
                        Range{std::min(read.value_or(own).begin, own.begin), std::max(read.value_or(own).end, own.end)};
                }
        if (!read) continue;
        fusion.leads[producer] = read->end - 1;
        fusion.rows[nests[producer].location] = std::max(fusion.rows[nests[producer].location], read->size());
    }
    const auto margins = mesh::margins_of(extents.regions);
    for (const std::size_t region : extents.of_nest)
        fusion.margin = std::max(fusion.margin, mesh::depth_of(margins[region]) + 1);
    return fusion;
}

Calls stage_calls(const Setup& setup, const Arrays& arrays, const Functions& functions, std::size_t stage,
                  const mesh::Portion& portion, const Placement& place) {
    Calls calls(setup.space.threads);
    for (std::size_t nest = 0; nest < setup.nests().size(); ++nest) {
        if (setup.nests()[nest].stage != stage) continue;
        const std::vector<Kernel>& kernels = (*setup.kernels)[nest];
        const auto& of_loop = functions.of_loop[nest];
        const auto connectivities = mesh::connectivities_from(setup.extents.regions, setup.extents.of_nest[nest]);
        const bool strided = setup.variant().has_strides() && !connectivities.empty();
        std::vector<std::shared_ptr<const Call::Bound>> bound;
        for (std::size_t loop = 0; loop < kernels.size(); ++loop)
            bound.push_back(shared(bound_of(setup, arrays, nest, loop, place)));
        if (setup.variant().is_on_gpu()) {
            for (std::size_t loop = 0; loop < kernels.size(); ++loop)
                calls.front().push_back(
                    gpu_call(setup, arrays, nest, kernels[loop], of_loop[loop][strided ? 1 : 0], *bound[loop]));
            continue;
        }

        const auto add = [&](const mesh::CacheBlock& block, std::vector<Call>& own) {
            std::vector<mesh::StridedRun> rows;
            for (const Range points : block.rows) rows.push_back({points, {}});
            for (std::size_t loop = 0; loop < kernels.size(); ++loop) {
                if (!block.runs.empty())
                    own.push_back(
                        call_on(of_loop[loop][1], bound[loop], runs_for(kernels[loop], connectivities, block.runs)));
                if (!rows.empty()) own.push_back(call_on(of_loop[loop][0], bound[loop], rows));
            }
        };
        auto blocks = arrays.space().blocks(setup.extents.of_nest[nest], portion, strided);
        if (setup.choice.is_as_in_icon()) blocks = {{all_rows_of(blocks)}};
        const bool has_pieces = setup.nests()[nest].loops.size() > 1 && !setup.choice.is_as_in_icon();
        for (std::size_t thread = 0; thread < blocks.size(); ++thread)
            for (const mesh::CacheBlock& block : blocks[thread])
                for (const mesh::CacheBlock& piece : has_pieces ? pieces_of(setup, block) : std::vector{block})
                    add(piece, calls[thread]);
    }
    if (setup.choice.file == codegen::Language::fortran)
        for (std::vector<Call>& own : calls)
            for (Call& call : own) call = in_fortran(setup, std::move(call));
    return calls;
}

Calls preparing_calls(const Setup& setup, const Arrays& arrays, const Functions& functions) {
    Calls calls(1);
    for (std::size_t nest = 0; nest < functions.preparations.size(); ++nest) {
        std::vector<mesh::StridedRun> rows;
        for (const Range points : arrays.space().ranges(setup.extents.of_nest[nest])) rows.push_back({points, {}});
        if (functions.preparations[nest] != nullptr)
            calls.front().push_back(call_on(functions.preparations[nest],
                                            shared(bound_of(setup, arrays, nest, 0, &FieldView::data)), rows));
    }
    return calls;
}

Calls fused_calls(const Setup& setup, const Arrays& arrays, const Functions& functions, const mesh::Portion& portion) {
    const mesh::Tile& tile = *arrays.space().tile();
    Calls calls;
    for (int thread = 0; thread < setup.space.threads; ++thread) {
        RowCalls rows(setup, arrays, functions, thread);
        for (const mesh::Patch& patch : tile.portion_of(tile.own(), portion))
            for (const mesh::Patch& block :
                 mesh::cut_into_blocks(rectangle_of(patch, setup.space.threads, thread), setup.space.block))
                rows.add(block);
        calls.push_back(std::move(rows.calls));
    }
    return calls;
}

} // namespace torusbench::workloads::on_mesh
