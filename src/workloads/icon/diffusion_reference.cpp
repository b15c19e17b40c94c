#include "workloads/icon/diffusion_variables.hpp"

namespace torusbench {
namespace {

/// From the edges that are wanted back to the inputs: each stage is computed where the next one reads it.
class DiffusionReference {
public:
    DiffusionReference(const DiffusionVariables& variables, const Inputs& inputs, const Domain& domain,
                       const Ids& edges)
        : variables_(variables), inputs_(inputs), fourth_(inputs, domain, variables.diamond, edges),
          third_(inputs, domain, variables.interpolation, fourth_.vertices.ids()),
          second_(inputs, domain, variables.diamond, wider()),
          first_(inputs, domain, variables.interpolation, second_.vertices.ids()),
          dual_(inputs, variables.dual_normal_vert, wider()),
          tangent_orientation_(inputs, variables.tangent_orientation, wider()),
          area_edge_(inputs, variables.area_edge, edges), in_wider_(positions_in(wider(), edges)),
          wider_in_widest_(positions_in(first_.neighbours.ids(), wider())) {}

    std::vector<Row> operator()(Index level) const {
        const Row vn = read_rows(inputs_, variables_.vn, level, first_.neighbours.ids())[0];
        const auto wind = first_.wind(vn);
        Row z_nabla2_e(wider().size());
        for (std::size_t edge = 0; edge < z_nabla2_e.size(); ++edge)
            if (!second_.on_boundary(edge))
                z_nabla2_e[edge] =
                    second_.laplacian(second_.along(second_.primal, wind, edge), vn[wider_in_widest_[edge]], edge);
        const auto nabla2_wind = third_.wind(z_nabla2_e);

        const double smag = inputs_.at_level(variables_.diff_multfac_smag, level);
        const double offset = inputs_.at_level(variables_.smag_offset, level);
        const double limit = inputs_.at_level(variables_.smag_limit, level);
        const double fourth_order = inputs_.at_level(variables_.diff_multfac_vn, level);
        Row vn_new(in_wider_.size());
        for (std::size_t edge = 0; edge < vn_new.size(); ++edge) {
            const std::size_t same = in_wider_[edge];
            vn_new[edge] = vn[wider_in_widest_[same]];
            if (fourth_.on_boundary(edge)) continue;
            const Exact kh = clamped(smag * deformation(wind, same) - offset, 0, limit);
            const Exact z_nabla4_e2 =
                fourth_.laplacian(fourth_.along(fourth_.primal, nabla2_wind, edge), z_nabla2_e[same], edge);
            const double area = area_edge_(edge);
            vn_new[edge] = vn_new[edge] + area * (kh * z_nabla2_e[same] - fourth_order * area * z_nabla4_e2);
        }
        return {vn_new};
    }

private:
    /// The edges of the second stage.
    [[nodiscard]] const Ids& wider() const { return third_.neighbours.ids(); }

    [[nodiscard]] Exact deformation(const std::vector<Row>& wind, std::size_t edge) const {
        const auto p = second_.along(second_.primal, wind, edge);
        const auto t = second_.along(dual_, wind, edge);
        const double lp = tangent_orientation_(edge) * second_.inv_primal_edge_length(edge);
        const double lv = second_.inv_vert_vert_length(edge);
        return length_of(lv * (p[3] - p[2]) - lp * (t[1] - t[0]), lp * (p[1] - p[0]) + lv * (t[3] - t[2]));
    }

    DiffusionVariables variables_;
    const Inputs& inputs_;
    Diamonds fourth_;
    Interpolation third_;
    Diamonds second_;
    Interpolation first_;
    Diamonds::Normal dual_;
    Coefficient tangent_orientation_;
    Coefficient area_edge_;
    std::vector<std::size_t> in_wider_;
    std::vector<std::size_t> wider_in_widest_;
};

} // namespace

Reference diffusion_reference(const DiffusionVariables& variables) {
    return [variables](const Inputs& inputs, const Domain& domain, const Ids& edges) {
        return DiffusionReference(variables, inputs, domain, edges);
    };
}

} // namespace torusbench
