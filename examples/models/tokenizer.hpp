#pragma once

#include "json_file.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace models {

/// GPT-2's byte-pair encoding, from the vocab.json and merges.txt in a folder.
class Tokenizer {
public:
    static constexpr std::string_view end_of_text = "<|endoftext|>";

    explicit Tokenizer(const std::string& folder)
        : ids_(read_json(folder + "/vocab.json",
                         [](const auto& json) { return json.template get<Numbers>(); })) {
        for (const auto& [symbol, id] : ids_) symbols_[id] = symbol;
        std::ifstream merges(folder + "/merges.txt");
        for (std::string pair; std::getline(merges, pair);) {
            if (pair.ends_with('\r')) pair.pop_back();
            ranks_.emplace(pair, ranks_.size());
        }
        if (ranks_.empty()) throw std::runtime_error(folder + "/merges.txt is missing or empty");

        // The files write a byte as its own character if that is visible, and else as one from 256.
        for (int byte = 0, spare = 256; byte < 256; ++byte) {
            const bool is_visible = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
            const int code = is_visible ? byte : spare++;
            letters_[byte] = code < 128 ? std::string{static_cast<char>(code)}
                                        : std::string{static_cast<char>(0xC0 | (code >> 6)),
                                                      static_cast<char>(0x80 | (code & 63))};
            bytes_[letters_[byte]] = static_cast<char>(byte);
        }
    }

    std::vector<std::int64_t> encode(std::string_view text) const {
        std::vector<std::int64_t> tokens;
        while (true) {
            const std::size_t end = text.find(end_of_text);
            for (const std::string_view word : words_of(text.substr(0, end))) {
                for (const std::string& symbol : merged(word)) tokens.push_back(id_of(symbol));
            }
            if (end == std::string_view::npos) return tokens;
            tokens.push_back(id_of(std::string(end_of_text)));
            text.remove_prefix(end + end_of_text.size());
        }
    }

    /// The token's bytes, which may be only a part of a character.
    std::string decode(std::int64_t token) const {
        const std::string& symbol = symbols_.at(token);
        std::string text;
        for (std::size_t at = 0, length = 0; at < symbol.size(); at += length) {
            length = static_cast<unsigned char>(symbol[at]) < 128 ? 1 : 2;
            text += bytes_.at(symbol.substr(at, length));
        }
        return text;
    }

private:
    using Numbers = std::map<std::string, std::int64_t>;

    // A word is a suffix after an apostrophe, or a run of letters, digits, other signs or spaces.
    static std::vector<std::string_view> words_of(std::string_view text) {
        constexpr std::string_view word =
            R"('(?:[stmd]|re|ve|ll)| ?(?:\p{L}+|\p{N}+|[^\s\p{L}\p{N}]+)|\s+(?!\S)|\s+)";
        const auto bytes = [](std::string_view s) {
            return reinterpret_cast<PCRE2_SPTR>(s.data());
        };
        int error = 0;
        PCRE2_SIZE place = 0;
        const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> pattern(
            pcre2_compile(bytes(word), word.size(), PCRE2_UTF | PCRE2_UCP, &error, &place, nullptr),
            pcre2_code_free);
        const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
            pcre2_match_data_create(1, nullptr), pcre2_match_data_free);

        std::vector<std::string_view> words;
        for (std::size_t at = 0; at < text.size(); at += words.back().size()) {
            if (pcre2_match(pattern.get(), bytes(text), text.size(), at, 0, match.get(), nullptr) <
                0) {
                throw std::runtime_error("the text is not UTF-8");
            }
            words.push_back(text.substr(at, pcre2_get_ovector_pointer(match.get())[1] - at));
        }
        return words;
    }

    // Joins the neighbours that come first in merges.txt, for as long as any are there.
    std::vector<std::string> merged(std::string_view word) const {
        std::vector<std::string> symbols;
        for (const unsigned char byte : word) symbols.push_back(letters_[byte]);
        while (true) {
            std::int64_t best_rank = INT64_MAX;
            std::size_t best = 0;
            for (std::size_t i = 1; i < symbols.size(); ++i) {
                const auto pair = ranks_.find(symbols[i - 1] + " " + symbols[i]);
                if (pair == ranks_.end() || pair->second >= best_rank) continue;
                best_rank = pair->second;
                best = i;
            }
            if (best == 0) return symbols;
            symbols[best - 1] += symbols[best];
            symbols.erase(symbols.begin() + static_cast<std::ptrdiff_t>(best));
        }
    }

    std::int64_t id_of(const std::string& symbol) const {
        if (!ids_.contains(symbol))
            throw std::runtime_error("vocab.json lacks the token " + symbol);
        return ids_.at(symbol);
    }

    Numbers ids_;
    Numbers ranks_;
    std::map<std::int64_t, std::string> symbols_;
    std::array<std::string, 256> letters_;
    std::map<std::string, char> bytes_;
};

}  // namespace models
