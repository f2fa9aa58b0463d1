#include "io/safetensors/json.hpp"

#include "base/failure.hpp"
#include "io/naming.hpp"

#include <nlohmann/json.hpp>

#include <set>
#include <vector>

namespace keel::io {
namespace {

using Kind = JsonValue::Kind;
using Visit = FunctionRef<void(JsonPath, const JsonValue&)>;

constexpr std::size_t max_depth = 64;

class Walker final : public nlohmann::json::json_sax_t {
public:
    Walker(std::string_view what, const Visit& visit) noexcept : what_(what), visit_(&visit) {}

    bool null() override { return show({Kind::Null, "null"}); }
    bool boolean(bool value) override { return show({Kind::Other, value ? "true" : "false"}); }
    bool number_integer(number_integer_t value) override {
        return show({Kind::Other, std::to_string(value)});
    }
    bool number_unsigned(number_unsigned_t value) override {
        return show({Kind::Count, std::to_string(value), value});
    }
    bool number_float(number_float_t value, const string_t& /*text*/) override {
        // The parser's own text has the locale's decimal point.
        return show({Kind::Other, nlohmann::json(value).dump()});
    }
    bool string(string_t& value) override { return show({Kind::String, value}); }
    bool binary(binary_t& /*value*/) override { return false; }

    bool start_object(std::size_t /*size*/) override { return enter(Kind::Object); }
    bool start_array(std::size_t /*size*/) override { return enter(Kind::List); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(string_t& name) override {
        if (!keys_.back().insert(name).second) {
            fail(StatusCode::InvalidData, "{} has the key \"{}\" twice", what_, abridged(name));
        }
        path_.back() = name;
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // The cause stands between the library's preamble and an echo of the input.
        std::string_view cause = error.what();
        cause = cause.substr(0, cause.find("; last read"));
        const std::size_t dash = cause.find(" - ");
        cause.remove_prefix(dash == std::string_view::npos ? cause.find(' ') + 1 : dash + 3);
        fail(StatusCode::InvalidData, "{} is malformed JSON at byte {}: {}", what_, position,
             abridged(cause));
    }

private:
    bool show(const JsonValue& value) const {
        if (!path_.empty()) {
            (*visit_)(path_, value);
        } else if (value.kind != Kind::Object) {
            fail(StatusCode::InvalidData, "{} is not a JSON object", what_);
        }
        return true;
    }

    bool enter(Kind kind) {
        show({kind});
        if (path_.size() == max_depth) {
            fail(StatusCode::InvalidData, "{} is nested more than {} deep", what_, max_depth);
        }
        path_.emplace_back();
        keys_.emplace_back();
        return true;
    }

    bool leave() noexcept {
        path_.pop_back();
        keys_.pop_back();
        return true;
    }

    std::string_view what_;
    const Visit* visit_;
    std::vector<std::string> path_;
    std::vector<std::set<std::string>> keys_;  // Those met so far in each open container.
};

}  // namespace

void walk_json(std::string_view what, std::string_view text, Visit visit) {
    Walker walker(what, visit);
    nlohmann::json::sax_parse(text, &walker);
}

std::string json_string(std::string_view text) {
    return nlohmann::json(text).dump();
}

}  // namespace keel::io
