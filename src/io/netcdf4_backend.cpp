#include "core/error.hpp"
#include "io/netcdf_reader.hpp"

#include <netcdf.h>

#include <array>

namespace torusbench {
namespace {

void check_netcdf4(int status) {
    if (status != NC_NOERR) throw bad_input("is truncated or damaged ({}). Copy it again", nc_strerror(status));
}

class Netcdf4Backend final : public NetcdfBackend {
public:
    explicit Netcdf4Backend(const std::string& path) { check_netcdf4(nc_open(path.c_str(), NC_NOWRITE, &file_)); }
    ~Netcdf4Backend() override { nc_close(file_); }

    [[nodiscard]] std::vector<NetcdfVariable> variables() const override {
        int count = 0;
        check_netcdf4(nc_inq_nvars(file_, &count));
        std::vector<NetcdfVariable> all(count);
        for (int id = 0; id < count; ++id) all[id] = describe(id);
        return all;
    }

    [[nodiscard]] std::optional<double> attribute(int variable, const char* name) const override {
        std::size_t length = 0;
        double value = 0;
        const bool found = nc_inq_attlen(file_, variable, name, &length) == NC_NOERR && length == 1 &&
                           nc_get_att_double(file_, variable, name, &value) == NC_NOERR;
        return found ? std::optional(value) : std::nullopt;
    }

    void read(int variable, std::span<const Index> start, std::span<const Index> count, double* values) const override {
        const std::vector<std::size_t> starts(start.begin(), start.end());
        const std::vector<std::size_t> counts(count.begin(), count.end());
        check_netcdf4(nc_get_vara_double(file_, variable, starts.data(), counts.data(), values));
    }

private:
    [[nodiscard]] NetcdfVariable describe(int id) const {
        std::array<char, NC_MAX_NAME + 1> name{};
        std::array<int, NC_MAX_VAR_DIMS> dimensions{};
        int rank = 0;
        nc_type type = NC_NAT;
        check_netcdf4(nc_inq_var(file_, id, name.data(), &type, &rank, dimensions.data(), nullptr));
        NetcdfVariable variable{name.data(), id, {}, {}, type == NC_FLOAT ? ValueType::float32 : ValueType::float64};
        for (int axis = 0; axis < rank; ++axis) {
            std::size_t size = 0;
            check_netcdf4(nc_inq_dim(file_, dimensions[axis], name.data(), &size));
            variable.dimensions.emplace_back(name.data());
            variable.sizes.push_back(static_cast<Index>(size));
        }
        return variable;
    }

    int file_ = -1;
};

} // namespace

std::unique_ptr<NetcdfBackend> open_netcdf4(const std::string& path) { return std::make_unique<Netcdf4Backend>(path); }

} // namespace torusbench
