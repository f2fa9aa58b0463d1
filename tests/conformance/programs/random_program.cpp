#include "conformance/programs/random_program.hpp"

#include "conformance/programs/expression_generator.hpp"
#include "conformance/programs/loan.hpp"
#include "conformance/reference/checks.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/writings.hpp"

#include <keel/buffers.hpp>
#include <keel/evaluation.hpp>
#include <keel/session.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

Palette draw_palette(Random& random, ProgramKind kind) {
    if (kind == ProgramKind::Lowered) {
        Palette palette =
            draw_palette(random, random.percent(90) ? ProgramKind::Tiny : ProgramKind::Tiled);
        palette.usual_dtype = random.pick(std::array{float16, bfloat16, complex64, complex128});
        palette.other_dtypes = every_dtype;
        return palette;
    }
    const DType dtype = random.percent(70) ? random.pick(std::array{float32, float64, int32})
                                           : random.pick(all_dtypes);
    if (kind == ProgramKind::Shared) {
        const std::int64_t side = random.between(190, 380);
        return {{side, side, side + 1}, 2, 2, 300'000, dtype};
    }
    if (kind == ProgramKind::Tiled) {
        const std::int64_t side = random.between(15, 70);
        return {{side, side, random.between(2, 9), random.between(100, 1100)}, 1, 3, 6'000, dtype};
    }
    const std::int64_t side = random.between(2, 6);
    const std::int64_t rare = random.percent(5) ? 0 : 1;
    return {{side, side, side, random.between(2, 5), random.between(2, 9), rare}, 1, 4, 300, dtype};
}

class Program {
public:
    Program(ProgramKind kind, std::uint64_t seed)
        : random_(seed),
          // With few variables a buffer often has one owner, and is written in place.
          variables_(1 + random_.below(5)),
          generator_(random_, draw_palette(random_, kind), variables_),
          read_chance_(kind == ProgramKind::Long ? 0 : random_.pick(std::array{0, 5, 15, 40})),
          eval_chance_(kind == ProgramKind::Long ? 0 : random_.pick(std::array{0, 5, 25})),
          length_(kind == ProgramKind::Long ? 1500 : random_.between(3, 30)),
          keeps_old_values_(kind == ProgramKind::Long || random_.percent(40)) {}

    /// Throws at the first difference.
    void run() {
        for (std::size_t v = 0; v < variables_.size(); ++v) define(v, generator_.input());
        for (std::int64_t i = 0; i < length_; ++i) {
            statement();
            if (random_.percent(loan_ ? 20 : 0)) end_loan();
            if (random_.percent(read_chance_ > 0 ? 4 : 0)) share_memory();
            if (random_.percent(eval_chance_)) evaluate_some();
            if (random_.percent(read_chance_)) read_something();
        }
        for (std::size_t v = 0; v < variables_.size(); ++v) {
            if (variables_[v].actual.valid()) read(variables_[v]);
            if (random_.percent(50)) drop(v);
        }
        for (const Term& old : kept_) read(old);
        for (const auto& [guard, held] : guards_) {
            read({asarray(guard.view()), held.expected, held.text});
        }
        end_loan();
    }

    const std::string& listing() const { return listing_; }

private:
    void log(const std::string& line) { listing_ += line + ";\n"; }

    int depth() { return static_cast<int>(random_.between(0, 3)); }

    /// A variable that is in use.
    std::size_t any_variable() {
        const std::size_t v = random_.below(variables_.size());
        if (!variables_[v].actual.valid()) define(v, generator_.input());
        return v;
    }

    void define(std::size_t v, Term value) {
        const std::string name = "v" + std::to_string(v);
        if (keeps_old_values_ && variables_[v].actual.valid() && random_.percent(30)) {
            const std::string kept_name = "k" + std::to_string(kept_.size());
            log(kept_name + " = " + name);
            kept_.push_back({variables_[v].actual, variables_[v].expected, kept_name});
        }
        log(name + " = " + value.text);
        variables_[v] = {std::move(value.actual), std::move(value.expected), name};
    }

    void drop(std::size_t v) { define(v, {{}, {}, "Array()"}); }

    void statement() {
        const std::size_t source = any_variable();
        const std::size_t target = random_.below(variables_.size());
        const std::int64_t choice = random_.between(0, 99);
        generator_.favour(source);
        const Shape& shape = variables_[source].shape();
        if (!shape.empty() && count(shape) > 0 && random_.percent(14)) {
            indexed_statement(variables_[source]);
        } else if (choice < 26) {
            define(target, generator_.expression(1 + depth()));
        } else if (choice < 34) {
            define(target, generator_.view(variables_[source]));
        } else if (choice < 38) {
            define(target, variables_[source]);
        } else if (choice < 42) {
            move_to_session(source, target);
        } else if (choice < 50) {
            drop(target);
        } else if (choice < 64) {
            update_whole(variables_[source]);
        } else if (choice < 86) {
            assign_slice(variables_[source]);
        } else {
            update_slice(variables_[source]);
        }
        generator_.favour({});
    }

    void move_to_session(std::size_t source, std::size_t target) {
        const bool home = random_.percent(40);
        const Term& x = variables_[source];
        define(target, {x.actual.to(home ? Session::current() : other_session()), x.expected,
                        x.text + (home ? ".to(home)" : ".to(other)")});
    }

    const Session& other_session() {
        if (!other_session_) other_session_.emplace();
        return *other_session_;
    }

    void share_memory() {
        const Term& x = variables_[any_variable()];
        if (random_.percent(50)) {
            const bool strided = random_.percent(50);
            const std::string name = "g" + std::to_string(guards_.size());
            log("ReadGuard " + name + "(" + x.text + (strided ? ", {.strided = true})" : ")"));
            guards_.emplace_back(ReadGuard(x.actual, {.strided = strided}),
                                 Term{{}, x.expected, "asarray(" + name + ".view())"});
            return;
        }
        end_loan();
        log("loan.emplace(" + x.text + ")");
        loan_.emplace(x);
        define(random_.below(variables_.size()), {loan_->array(), x.expected, "loan->array()"});
    }

    void end_loan() {
        if (!loan_) return;
        log("loan->end()");
        loan_->end();
        loan_.reset();
    }

    const InPlaceOperator& any_operator() {
        return in_place_operators()[random_.below(
            random_.percent(75) ? 3 : in_place_operators().size())];
    }

    void update_whole(Term& x) {
        const InPlaceOperator& op = any_operator();
        const Term value = generator_.operand(x.shape(), depth());
        Result<Table> result = update(function(op.function), x.expected, value.argument());
        if (!result) return;
        log(x.text + " " + std::string(op.symbol) + " " + value.text);
        op.on_array(x.actual, value.operand());
        x.expected = *std::move(result);
    }

    void assign_slice(Term& x) {
        const Subscript subscript = generator_.subscript(x.shape());
        Term value = generator_.operand(at(x.expected, subscript).shape, depth());
        if (value.scalar && kind(x.dtype()) == Kind::Unsigned)
            value = number(random_.between(0, 9));
        if (is_complex(value.dtype()) && !is_complex(x.dtype())) value = astype(value, x.dtype());
        log(x.text + ".at" + source_text(subscript) + " = " + value.text);
        x.actual.at(subscript) = value.operand();
        assign(x.expected, subscript, value.expected);
    }

    void update_slice(Term& x) {
        const InPlaceOperator& op = any_operator();
        const Subscript subscript = generator_.subscript(x.shape());
        const Table before = at(x.expected, subscript);
        const Term value = generator_.operand(before.shape, depth());
        const Result<Table> result = update(function(op.function), before, value.argument());
        if (!result) return;
        log(x.text + ".at" + source_text(subscript) + " " + std::string(op.symbol) + " " +
            value.text);
        (x.actual.at(subscript).*op.on_slice)(value.operand());
        assign(x.expected, subscript, *result);
    }

    void indexed_statement(Term& x) {
        const std::int64_t choice = random_.between(0, 99);
        if (choice < 45) {
            scatter(x);
        } else if (choice < 65) {
            update_selection(x);
        } else if (choice < 85) {
            stencil(x);
        } else {
            advance_together(x, variables_[any_variable()]);
        }
    }

    void scatter(Term& x) {
        const Selection selection = generator_.index_arrays(x, depth() / 2);
        const Table targets = places(x.shape(), selection.expected);
        const Shape shape = random_.percent(25) ? Shape() : targets.shape;
        Term value = astype(generator_.stretched(generator_.expression(depth()), shape), x.dtype());
        const Writing* writing = random_.pick(std::array{&setting, &adding, &lowering, &raising});
        if (is_complex(x.dtype()) || x.dtype() == bool_) writing = &setting;
        if (writing == &adding && is_float(x.dtype())) {
            // The order of the additions must not show.
            if (bit_width(x.dtype()) == 16) return;
            rebind(x, small_and_whole(x));
            value = small_and_whole(value);
        }
        log(x.text + ".at" + selection.text() + "." + std::string(writing->name) + "(" +
            value.text + ")");
        (x.actual.at(selection.actual).*writing->tested)(value.actual);
        x.expected = written(*writing, x.expected, targets, value.expected);
        if (writing != &setting) rebind(x, without_negative_zero(x));
    }

    void update_selection(Term& x) {
        const InPlaceOperator& op = any_operator();
        const Selection selection = generator_.index_arrays(x, depth() / 2);
        const Table targets = places(x.shape(), selection.expected);
        const Term value = generator_.operand(targets.shape, depth());
        const Result<Table> result =
            update(function(op.function), picked(x.expected, targets), value.argument());
        if (!result) return;
        log(x.text + ".at" + selection.text() + " " + std::string(op.symbol) + " " + value.text);
        (x.actual.at(selection.actual).*op.on_slice)(value.operand());
        x.expected = written(setting, x.expected, targets, *result);
    }

    /// A run of writes that each read their own neighbours, and now and then go elsewhere.
    void stencil(Term& x) {
        const std::size_t axis = random_.below(x.shape().size());
        const auto shifted = [&](std::int64_t start, std::int64_t margin) {
            Subscript part(x.shape().size(), slice());
            part[axis] = slice(start, std::max<std::int64_t>(start + x.shape()[axis] - margin, 0));
            return part;
        };
        const Function& step = function(x.dtype() == bool_ ? "not_equal" : "subtract");
        for (auto steps = random_.between(2, is_small(x) ? 40 : 4); steps > 0; --steps) {
            const std::int64_t margin = random_.percent(90) ? 2 : 3;
            if (x.shape()[axis] < margin) continue;
            const Subscript inner = shifted(random_.percent(90) ? 1 : 0, margin);
            // The write must hold the only handle to its value, as in a user's statement.
            Term value = call(step, {at(x, shifted(0, margin)), at(x, shifted(2, margin))}).value();
            log(x.text + ".at" + source_text(inner) + " = " + value.text);
            x.actual.at(inner) = std::exchange(value.actual, {});
            assign(x.expected, inner, value.expected);
        }
    }

    /// A formula that is too long for one kernel, over two arrays that depend on each other.
    void advance_together(Term& x, Term& y) {
        if (&x == &y || x.dtype() == bool_) return;
        rebind(y, astype(generator_.stretched(y, x.shape()), x.dtype()));
        for (auto steps = random_.between(2, is_small(x) ? 200 : 4); steps > 0; --steps) {
            rebind(x, call(function("add"), {x, y}).value());
            rebind(y, call(function("subtract"), {y, x}).value());
        }
    }

    static bool is_small(const Term& x) { return count(x.shape()) < 10'000; }

    void rebind(Term& x, Term value) {
        if (value.text != x.text) log(x.text + " = " + value.text);
        x.actual = std::move(value.actual);
        x.expected = std::move(value.expected);
    }

    void evaluate_some() {
        const Term& first = variables_[any_variable()];
        if (random_.percent(50)) {
            log("eval(" + first.text + ")");
            eval(first.actual);
            return;
        }
        const Term& second = variables_[any_variable()];
        const Term third = generator_.expression(depth());
        log("eval(" + first.text + ", " + second.text + ", t = " + third.text + ")");
        eval(first.actual, second.actual, third.actual);
        if (random_.percent(50)) read({third.actual, third.expected, "t"});
    }

    void read_something() {
        if (random_.percent(60)) {
            read(variables_[any_variable()]);
        } else {
            read(generator_.expression(1 + depth()));
        }
    }

    void read(const Term& x) {
        log("read(" + x.text + ")");
        const std::string problem = difference(download(x.actual), x.expected);
        if (!problem.empty()) throw std::runtime_error(problem);
    }

    Random random_;
    std::vector<Term> variables_;
    ExpressionGenerator generator_;
    int read_chance_;
    int eval_chance_;
    std::int64_t length_;
    bool keeps_old_values_;
    /// Values that variables once had. They are read last, after all that could have spoilt them.
    std::vector<Term> kept_;
    std::vector<std::pair<ReadGuard, Term>> guards_;  ///< Likewise.
    std::optional<Loan> loan_;
    std::optional<Session> other_session_;
    std::string listing_;
};

}  // namespace

std::string run_random_program(ProgramKind kind, std::uint64_t seed) {
    Program program(kind, seed);
    try {
        program.run();
    } catch (const std::exception& error) {
        return program.listing() + "// " + error.what();
    }
    return {};
}

}  // namespace keel::reference
