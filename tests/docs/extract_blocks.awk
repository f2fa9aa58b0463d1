# Usage: awk -v out=FILE.cpp -f extract_blocks.awk PAGE.md...
#
# Writes the pages' C++ as one source file, for run_blocks.cpp.
# - A ```cpp block is a function's body, or a whole program if it has `int main() {`.
# - A ```text block straight after it is what it must print.
# - Code in the second column of a table headed "NumPy | Keel" runs after the block before it, each
#   piece on its own copies of that block's arrays.

function emit(text) {
    print text >out
}

function place(line) {
    return "#line " line " \"" FILENAME "\"\n"
}

function finish_block(    name) {
    if (start == "") return
    name = "block_" (++count)
    if (sub(/int main\(\) [{]/, "static void " name "() {", code)) {
        emit(code cells)
    } else {
        emit("static void " name "() {\nusing namespace keel;\n" code cells "}")
    }
    list = list "{\"" start "\", " name (output == "" ? "" : ", R\"page(" output ")page\"") "},\n"
    start = cells = output = ""
}

function add_cells(row,    columns, pieces, total, i) {
    if (start == "") {
        print FILENAME ":" FNR ": no block before this table makes its arrays" >"/dev/stderr"
        exit 1
    }
    gsub(/\\\|/, "\001", row)
    split(row, columns, /\|/)
    gsub(/\001/, "|", columns[3])
    total = split(columns[3], pieces, "`")
    for (i = 2; i < total; i += 2) {
        cells = cells place(FNR) "keel::docs::run_cell([=]() mutable { " \
            (pieces[i] ~ /^auto / ? "" : "return ") pieces[i] "; });\n"
    }
}

BEGIN { emit("#include \"docs/blocks.hpp\"") }
FNR == 1 { finish_block() }

inside != "" && /^ *```$/ { previous = inside; inside = ""; next }
inside == "code" { code = code $0 "\n"; next }
inside == "output" { output = output $0 "\n"; next }
inside != "" { next }

/^ *```cpp$/ {
    finish_block()
    inside = "code"
    start = FILENAME ":" FNR
    code = place(FNR + 1)
    next
}
/^ *```/ { inside = previous == "code" && /```text$/ ? "output" : "other"; next }
/./ { previous = "" }

/^\| NumPy \| Keel \|/ { translating = 1 }
!/^\|/ { translating = 0 }
translating { add_cells($0) }

END {
    finish_block()
    emit("std::vector<keel::docs::Block> keel::docs::blocks() {\nreturn {\n" list "};\n}")
}
