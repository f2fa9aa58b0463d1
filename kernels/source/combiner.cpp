#include "kernels/combiner.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/kernel.hpp"
#include "kernels/source/writer.hpp"

namespace keel::kernels::source {

std::string neutral_value(Combiner combiner, DType dtype) {
    switch (combiner) {
        // Adding +0 would turn a sum of -0 into +0.
        case Combiner::Sum: return is_float(dtype) ? "-0.0f" : "0";
        case Combiner::Product: return "1";
        case Combiner::Min:
        case Combiner::ArgMin: return greatest_value(dtype);
        default: return least_value(dtype);
    }
}

void define_combiner(Writer& out) {
    const Combiner combiner = out.kernel().combiner;
    const DType dtype = combined_dtype(out.kernel());
    const std::string_view type = type_name(dtype);
    if (gives_place(combiner)) {
        out.line("typedef struct {{ {} value; ix place; }} Partial;", type);
        out.open("FUNCTION Partial partial({} value, ix place)", type);
        out.line("const Partial made = {{value, place}};");
        out.line("return made;");
        out.close();
        out.open("FUNCTION Partial combine(Partial a, Partial b)");
        out.line("const bool second = {}!(b.value {} a.value);",
                 is_float(dtype) ? "a.value == a.value && " : "",
                 combiner == Combiner::ArgMin ? ">=" : "<=");
        out.line("return partial(second ? b.value : a.value, second ? b.place : a.place);");
        out.close();
    } else {
        out.line("typedef {} Partial;", type);
        out.line("FUNCTION Partial partial({} value, ix place) {{ return value; }}", type);
        out.line("FUNCTION Partial combine(Partial a, Partial b) {{ return {}; }}",
                 out.expressions().apply(opcode_of(combiner), dtype, {"a", "b"}));
    }
    out.line("FUNCTION Partial neutral(void) {{ return partial({}, 0); }}",
             neutral_value(combiner, dtype));
}

}  // namespace keel::kernels::source
