#include "base/arena.hpp"
#include "halo/exchange.hpp"
#include "halo/strategies.hpp"
#include "mesh/partition.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/mpi.hpp"

#include <thread>

namespace torusbench::testing {
namespace {

/// With `shared` also as if each two ranks were a node, and each one.
Strategies all_strategies() {
    Strategies all = halo_strategies();
    for (const int group : {1, 2})
        all.push_back({fmt::format("shared in groups of {}", group), "",
                       [group](Halo& halo) { return make_shared_in_groups(halo, group); }});
    return all;
}

/// A rank's fields in three layouts and two types, whose values say where and when they were written.
class Tile {
public:
    Tile(Extent torus, Location location, Index depth, Index levels, PointOrder order)
        : partition_(icon_torus(torus), world().size()), tile_(partition_.tile(world().rank())), location_(location),
          depth_(depth), numbering_(number_tile(tile_.extent(), location, depth, order)),
          arena_(std::vector<FieldShape>{{ValueType::float64, kfirst_layout(numbering_.size, levels)},
                                         {ValueType::float32, ifirst_layout(numbering_.size, levels, 4)},
                                         {ValueType::float64, blocked_layout(numbering_.size, levels, 5)}}) {}

    [[nodiscard]] std::unique_ptr<Exchange> exchange(const NamedStrategy& strategy, int threads = 1) const {
        return std::make_unique<Exchange>(world(), partition_.halo_pattern(world().rank(), depth_, numbering_),
                                          arena_.fields(), strategy, threads);
    }

    void write(Index step) const {
        for_each_row(0, step,
                     [](const FieldPoints& row, Index level, const auto& values) { row.write(level, values); });
    }

    /// Of the tile and its halo.
    [[nodiscard]] int wrong_rows(Index step) const {
        int wrong = 0;
        for_each_row(depth_, step, [&](const FieldPoints& row, Index level, const auto& values) {
            wrong += row.read(level) == values ? 0 : 1;
        });
        return wrong;
    }

private:
    using Visit = std::function<void(const FieldPoints&, Index, const std::vector<double>&)>;

    void for_each_row(Index reach, Index step, const Visit& visit) const {
        const Patch patch = whole(tile_.extent()).grown(reach, reach);
        std::vector<Index> points;
        std::vector<double> values;
        for (const Site& site : sites_in({&patch, 1}, location_)) {
            points.push_back(numbering_.at(site));
            const Index id = partition_.lattice().id(location_, Site{tile_.i.begin, tile_.j.begin}.moved(site));
            values.push_back(static_cast<double>(20 * (id + 10'000 * step)));
        }
        for (const FieldView& field : arena_.fields())
            for (Index level = 0; level < field.layout.levels; ++level) {
                for (double& value : values) ++value;
                visit(FieldPoints(field, points), level, values);
            }
    }

    Partition partition_;
    Patch tile_;
    Location location_;
    Index depth_;
    Numbering numbering_;
    Arena arena_;
};

} // namespace

TEST_CASE("every strategy fills halos of any depth, location, layout and type, also of tiles thinner than that") {
    Dice dice(8);
    for (int trial = 0; trial < 15; ++trial) {
        const Extent torus = trial == 0 ? Extent{3, 3} : Extent{dice.roll(3, 9), dice.roll(3, 9)};
        const Index depth = dice.roll(1, 4);
        const Tile tile(torus, static_cast<Location>(trial % 3), depth, dice.roll(1, 5),
                        static_cast<PointOrder>(dice.roll(0, 1)));
        Index step = 0;
        for (const NamedStrategy& strategy : all_strategies()) {
            CAPTURE(strategy.name, torus.nx, torus.ny, depth);
            const auto exchange = tile.exchange(strategy);
            for (int round = 0; round < 2; ++round) {
                tile.write(++step);
                exchange->run();
                CHECK(tile.wrong_rows(step) == 0);
            }
        }
    }
}

TEST_CASE("every strategy stays right over many exchanges of changing data, with ranks out of step") {
    for (const Extent torus :
         {Extent{6, 5}, Extent{40, 30}}) { // small messages go at once, and large ones wait for their receiver
        const Tile tile(torus, Location::edge, 2, 5, PointOrder::per_vertex);
        for (const NamedStrategy& strategy : all_strategies()) {
            CAPTURE(strategy.name, torus.nx);
            Dice dice(world().rank());
            const auto dawdle = [&] {
                if (dice.roll(0, 2) == 0) std::this_thread::sleep_for(std::chrono::microseconds(dice.roll(0, 2000)));
            };
            const auto exchange = tile.exchange(strategy);
            int wrong = 0;
            for (Index step = 0; step < 20; ++step) {
                tile.write(step);
                dawdle();
                exchange->start();
                dawdle();
                exchange->wait();
                wrong += tile.wrong_rows(step);
            }
            CHECK(wrong == 0);
        }
    }
}

TEST_CASE("every strategy packs with any number of threads") {
    const Tile tile({41, 30}, Location::edge, 2, 7, PointOrder::per_orientation);
    Index step = 0;
    for (const NamedStrategy& strategy : all_strategies()) {
        CAPTURE(strategy.name);
        const auto exchange = tile.exchange(strategy, 2 + static_cast<int>(step % 2));
        tile.write(++step);
        exchange->rewrite_sent_values();
        exchange->run();
        CHECK(tile.wrong_rows(step) == 0);
    }
}

TEST_CASE("ICON's messages have levels fastest, then fields and points, with doubles and floats apart") {
    if (world().size() != 2) return;
    const Arena arena(std::vector<FieldShape>{{ValueType::float64, blocked_layout(6, 2, 4)},
                                              {ValueType::float32, blocked_layout(6, 1, 4)},
                                              {ValueType::float64, blocked_layout(6, 1, 4)}});
    const std::vector<Index> points{5, 1};
    FieldPoints(arena.fields()[0], points).write(0, std::vector{1.0, 4.0});
    FieldPoints(arena.fields()[0], points).write(1, std::vector{2.0, 5.0});
    FieldPoints(arena.fields()[2], points).write(0, std::vector{3.0, 6.0});
    FieldPoints(arena.fields()[1], points).write(0, std::vector{7.0, 8.0});
    HaloNeighbour other{1 - world().rank(), {}, {}};
    (world().is_root() ? other.send : other.receive) = points;
    Exchange exchange(world(), {other}, arena.fields(), {"icon", "", make_icon});
    if (world().is_root()) {
        CHECK(exchange.sent().size() == 2);
        return exchange.run();
    }
    CHECK(exchange.sent().empty());
    std::vector<double> doubles(6);
    std::vector<float> floats(2);
    MPI_Recv(doubles.data(), 48, MPI_BYTE, 0, 1, exchange.communicator(), MPI_STATUS_IGNORE);
    MPI_Recv(floats.data(), 8, MPI_BYTE, 0, 1, exchange.communicator(), MPI_STATUS_IGNORE);
    CHECK(doubles == std::vector<double>{1, 2, 3, 4, 5, 6});
    CHECK(floats == std::vector<float>{7, 8});
}

TEST_CASE("waiting for a late neighbour is kept apart, and rewriting changes no value") {
    const Tile tile({8, 8}, Location::vertex, 1, 3, PointOrder::per_vertex);
    const auto exchange = tile.exchange(set_up_strategy());
    tile.write(1);
    exchange->rewrite_sent_values();
    PhaseSeconds seconds;
    exchange->time_into(&seconds);
    // Rank 0 cannot start until well after its neighbours have.
    const bool meets_root = !exchange->neighbours().empty() && exchange->neighbours().front().rank == 0;
    std::string token;
    if (meets_root) world().send(token, 0);
    if (world().is_root()) {
        for (const Neighbour& neighbour : exchange->neighbours()) world().receive(token, neighbour.rank);
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    exchange->run();
    CHECK(tile.wrong_rows(1) == 0);
    CHECK((seconds.pack > 0 && seconds.unpack > 0 && seconds.compute == 0));
    if (meets_root) CHECK(seconds.late > 0.02);
}

TEST_CASE("a strategy that one rank does not support is not supported on any") {
    const NamedStrategy picky{"picky", "", [](Halo& halo) {
                                  if (world().rank() == world().size() - 1) throw Unsupported("no such hardware");
                                  return make_isend(halo);
                              }};
    const Tile tile({8, 8}, Location::vertex, 1, 3, PointOrder::per_vertex);
    CHECK_THROWS_AS(tile.exchange(picky), CannotRunHere);
    CHECK_THAT(error_of([&] { static_cast<void>(tile.exchange(picky)); }, ExitCode::failed),
               mentions("picky is not supported here: no such hardware"));
}

TEST_CASE("an added strategy needs a new name that fits on a command line") {
    CHECK(halo_strategies({{"My_own-2", "", make_isend}}).back().name == "My_own-2");
    for (const char* name : {"", "ISEND", "none", "a,b", "a b", "a*"})
        CHECK_THAT(error_of([&] { halo_strategies({{name, "", make_isend}}); }), mentions("cannot be called"));
}

TEST_CASE("no message is empty, even where values go one way only") {
    if (world().size() != 2) return;
    const Arena arena(std::vector<FieldShape>{{ValueType::float64, ifirst_layout(1, 3, 8)}});
    HaloNeighbour other{1 - world().rank(), {}, {}};
    (world().is_root() ? other.send : other.receive) = {0};
    for (const NamedStrategy& strategy : all_strategies()) {
        fill(arena.fields()[0], {0, 1}, world().is_root() ? 7 : 0);
        Exchange exchange(world(), {other}, arena.fields(), strategy);
        exchange.run();
        CHECK(std::min(exchange.neighbours()[0].send.bytes, exchange.neighbours()[0].receive.bytes) > 0);
        CHECK(FieldPoints(arena.fields()[0], std::vector<Index>{0}).read(2) == std::vector{7.0});
    }
}

} // namespace torusbench::testing
