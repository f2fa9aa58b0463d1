#include "support/catch.hpp"

#include <keel/eigen.hpp>
#include <keel/keel.hpp>

#include <complex>
#include <vector>

namespace keel {
namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<double>;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Their elements are not in the order that these functions would take them in.
template <typename T>
constexpr bool passes_for_a_container = requires(T& values) {
    asarray(values);
} || requires(T& values) { Borrow(values); } || requires(T& values) { eval_into(Array(), values); };
static_assert(passes_for_a_container<std::vector<double>>);
static_assert(!passes_for_a_container<Eigen::MatrixXd>);
static_assert(!passes_for_a_container<Eigen::MatrixXd::RowXpr>);

struct WithMatrix {
    Session::Scope scope{Session({.device = "cpu"})};
    Eigen::MatrixXd matrix{{1, 2, 3}, {4, 5, 6}};
    Array array = asarray(Numbers{1, 2, 3, 4, 5, 6}, {2, 3});
};

TEST_CASE_METHOD(WithMatrix, "from_eigen copies matrices of either order, parts and expressions") {
    const Array copy = from_eigen(matrix);
    CHECK(copy.shape() == Shape{2, 3});
    CHECK(from_eigen(RowMajor(matrix)).to_vector<double>() == Numbers{1, 2, 3, 4, 5, 6});
    CHECK(from_eigen(matrix.transpose()).to_vector<double>() == Numbers{1, 4, 2, 5, 3, 6});
    CHECK(from_eigen(matrix.rightCols(2)).to_vector<double>() == Numbers{2, 3, 5, 6});
    CHECK(from_eigen(matrix.row(1)).to_vector<double>() == Numbers{4, 5, 6});
    CHECK(from_eigen(matrix.row(1)).shape() == Shape{3});
    CHECK(from_eigen(matrix.array() * 2).to_vector<double>() == Numbers{2, 4, 6, 8, 10, 12});
    CHECK(from_eigen(Eigen::Vector2cf(1, 2)).dtype() == complex64);
    CHECK(from_eigen(Eigen::MatrixXi(0, 3)).shape() == Shape{0, 3});
    matrix.setZero();
    CHECK(copy.to_vector<double>() == Numbers{1, 2, 3, 4, 5, 6});
}

TEST_CASE_METHOD(WithMatrix, "to_eigen fills either order, converts, and checks the shape") {
    CHECK(to_eigen<Eigen::MatrixXd>(array) == matrix);
    CHECK(to_eigen<RowMajor>(array) == matrix);
    CHECK(to_eigen<Eigen::Vector3i>(array(1)) == Eigen::Vector3i(4, 5, 6));
    CHECK(to_eigen<Eigen::RowVectorXd>(array(1)) == matrix.row(1));
    CHECK(to_eigen<Eigen::VectorXd>(array(slice(), slice(1))) == matrix.col(0));
    CHECK_THROWS_WITH(to_eigen<Eigen::Matrix3d>(array),
                      "to_eigen: shape (2, 3) does not fit an Eigen type of 3 by 3");
    CHECK_THROWS_WITH(to_eigen<Eigen::VectorXd>(array), ContainsSubstring("n by 1"));
    CHECK_THROWS_WITH(to_eigen<Eigen::MatrixXd>(array(0)), ContainsSubstring("(3,)"));
}

TEST_CASE_METHOD(WithMatrix, "a borrow and a map share memory with Eigen") {
    const std::int64_t before = Session::current().stats().bytes_allocated;
    const ReadGuard guard(array);
    CHECK(eigen_map<Eigen::MatrixXd>(guard) == matrix);
    CHECK(eigen_map<RowMajor>(guard) == matrix);
    const ReadGuard column(array(slice(), 2), {.strided = true});
    CHECK(eigen_map<Eigen::VectorXd>(column) == matrix.col(2));
    CHECK(eigen_map<Eigen::RowVectorXd>(column) == matrix.col(2).transpose());
    const Borrow borrow(host_view(matrix));
    CHECK(to_eigen<Eigen::MatrixXd>(borrow.array() + array) == matrix * 2);
    CHECK(Session::current().stats().bytes_allocated == before);

    CHECK_THROWS_WITH(eigen_map<Eigen::MatrixXf>(guard), ContainsSubstring("float64, not float32"));
    const ReadGuard flipped(flip(array), {.strided = true});
    CHECK_THROWS_WITH(eigen_map<Eigen::MatrixXd>(flipped), ContainsSubstring("(-3, -1)"));
}

}  // namespace
}  // namespace keel
