#include "base/index.hpp"
#include "mesh/domain/tile.hpp"
#include "workloads/mesh/setup.hpp"

namespace torusbench::workloads::on_mesh {
namespace {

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

/// One launch for all runs of a listed part, since one for each would time the launches. Gives the run of all
/// stretches.
std::vector<mesh::StridedRun> bind_stretches(const std::vector<mesh::StridedRun>& runs, Location location,
                                             const Placement& place, Call::Bound& bound) {
    if (runs.empty()) return {};
    const Index width = bound.arguments.row_length;
    std::vector<std::int32_t>& table = bound.tables.emplace_back();
    const auto add = [&](Index entry) { table.push_back(static_cast<std::int32_t>(entry)); };
    Index stretches = 0;
    for (const auto& [points, neighbours] : runs)
        for (Index start = points.begin / width * width; start < points.end; start += width, ++stretches) {
            add(std::max(start, points.begin));
            add(std::min(start + width, points.end));
            for (const Index neighbour : neighbours) add(neighbour - points.begin);
        }
    bound.arguments.stretches =
        static_cast<const int*>(place({{ValueType::int32, kfirst_layout(1, std::ssize(table))}, table.data()}));
    return {{{0, stretches * width}, std::vector<Index>(kinds_of(location) * runs.front().neighbours.size())}};
}

/// On a tile, a GPU's block gets points of several rows, which share their neighbours. On lists it gets consecutive
/// ones.
Call gpu_call(const Setup& setup, const Arrays& arrays, std::size_t nest, const Kernel& kernel,
              kernel::Function* function, bool strided, const Placement& place, Call::Bound bound) {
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
    if (tile == nullptr && strided) {
        runs.clear();
        const auto blocks = arrays.space().blocks(region, {}, true);
        for (const mesh::CacheBlock& block : blocks.front())
            std::ranges::copy(runs_for(kernel, mesh::connectivities_from(setup.extents.regions, region), block.runs),
                              std::back_inserter(runs));
        runs = bind_stretches(runs, setup.nests()[nest].location, place, bound);
    }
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

} // namespace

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
                calls.front().push_back(gpu_call(setup, arrays, nest, kernels[loop], of_loop[loop][strided ? 1 : 0],
                                                 strided, place, *bound[loop]));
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

} // namespace torusbench::workloads::on_mesh
