#include "kernels/stencils/nabla4.hpp"

#ifdef TORUSBENCH_HAS_GRIDTOOLS

#include <gridtools/fn/backend/naive.hpp>
#include <gridtools/fn/sid_neighbor_table.hpp>
#include <gridtools/fn/unstructured.hpp>
#include <gridtools/sid/synthetic.hpp>

namespace torusbench {
namespace {

namespace fn = gridtools::fn;
namespace sid = gridtools::sid;

using Formula = Nabla4<double, double>;
using Horizontal = fn::unstructured::dim::horizontal;
using Vertical = fn::unstructured::dim::vertical;

template <int n>
using Constant = gridtools::integral_constant<int, n>;

struct E2C2V {};
struct Row {}; ///< of the coefficients or the table

/// An ifirst array whose "levels" go along `Second`. Those at one `location` have the same strides.
template <class T, class Second, Location location>
auto array_from(const FieldView& field) {
    using Strides = typename gridtools::hymap::keys<Horizontal, Second>::template values<Constant<1>, Index>;
    return sid::synthetic()
        .set<sid::property::origin>(sid::host_device::simple_ptr_holder<T*>{field.as<T>()})
        .template set<sid::property::strides>(Strides{Constant<1>{}, field.layout.level_stride})
        .template set<sid::property::strides_kind,
                      gridtools::meta::list<Second, Constant<static_cast<int>(location)>>>();
}

struct Nabla4Stage {
    constexpr auto operator()() const {
        return [](const auto& u_vert, const auto& v_vert, const auto& z_nabla2_e, const auto& coefficients) {
            const auto on_diamond = [](const auto& field) {
                const auto at = [&](auto slot) { return fn::deref(fn::shift(field, E2C2V{}, slot)); };
                return std::array{at(Constant<0>{}), at(Constant<1>{}), at(Constant<2>{}), at(Constant<3>{})};
            };
            const std::array wind{on_diamond(u_vert), on_diamond(v_vert)};
            const auto weights =
                array_of<Formula::coefficients>([&](int n) { return fn::deref(fn::shift(coefficients, Row{}, n)); });
            return Formula::apply(StencilInputs{[&](int field, int slot) { return wind[field][slot]; },
                                                [&](int) { return fn::deref(z_nabla2_e); }, nullptr},
                                  weights)[0];
        };
    }
};

/// The harness has its own threads, so the back end gets none.
[[gnu::flatten]] void run_gtfn(const StencilArguments& arguments, const Region& region) {
    using enum Location;
    auto u_vert = array_from<const double, Vertical, vertex>(arguments.gathered[0]);
    auto v_vert = array_from<const double, Vertical, vertex>(arguments.gathered[1]);
    auto z_nabla2_e = array_from<const double, Vertical, edge>(arguments.local[0]);
    auto z_nabla4_e2 = array_from<double, Vertical, edge>(arguments.outputs[0]);
    auto coefficients = array_from<const double, Row, edge>(arguments.coefficients);
    const auto e2c2v = fn::connectivity<E2C2V>(fn::sid_neighbor_table::as_neighbor_table<Horizontal, Row, 4>(
        array_from<const std::int32_t, Row, edge>(arguments.table)));
    const auto levels = static_cast<int>(arguments.target_layout().levels);

    for (const Range rows : region.table_rows) {
        const auto domain = fn::unstructured_domain(std::tuple{static_cast<int>(rows.size()), levels},
                                                    std::tuple{static_cast<int>(rows.begin), 0}, e2c2v);
        const auto backend = make_backend(fn::backend::naive_with_threadpool<gridtools::thread_pool::dummy>{}, domain);
        backend.stencil_executor()()
            .arg(z_nabla4_e2)
            .arg(u_vert)
            .arg(v_vert)
            .arg(z_nabla2_e)
            .arg(coefficients)
            .assign(Constant<0>{}, Nabla4Stage{}, Constant<1>{}, Constant<2>{}, Constant<3>{}, Constant<4>{})
            .execute();
    }
}

} // namespace

StencilKernel nabla4_gtfn_kernel() { return run_gtfn; }

} // namespace torusbench

#else

torusbench::StencilKernel torusbench::nabla4_gtfn_kernel() { return nullptr; }

#endif
