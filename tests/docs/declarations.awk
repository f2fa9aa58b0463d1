# Prints each function that these headers declare outside a class, but for operators: its name
# below keel::, and then the members of its struct of options.

FNR == 1 { declaration = "" }
{ is_commented = sub(/ *\/\/.*/, "") }

/^namespace / { scope = $2 "::"; sub(/^keel::/, "", scope); opened = FNR }
# Only a namespace of one line ends without a comment, as a function does.
/^}$/ && (is_commented || FNR == opened + 2) && scope ~ /^(detail|graph|io)::$/ { scope = "" }
scope == "detail::" { next }

/^struct [A-Za-z]*Options [{]/ { options = scope $2 }
/^};/ { options = "" }
options != "" && match($0, /[a-z_0-9]+( =|[{][}];)/) {
    member = substr($0, RSTART, RLENGTH)
    sub(/[ {].*/, "", member)
    members[options] = members[options] " " member
}

/^using keel::/ { name = $2; gsub(/keel::|;/, "", name); print scope name }

declaration == "" && !/^[A-Za-z][^=(]* [a-z_0-9]+\(/ { next }
{ declaration = declaration $0 }
/[;{}]$/ {
    match(declaration, /[a-z_0-9]+\(/)
    name = substr(declaration, RSTART, RLENGTH - 1)
    type = match(declaration, /[A-Za-z]*Options&/) ? substr(declaration, RSTART, RLENGTH - 1) : ""
    if (name != "operator") {
        names[++count] = scope name
        types[count] = scope type
    }
    declaration = ""
}

# A struct may come from a header that is read later.
END {
    for (i = 1; i <= count; ++i) print names[i] members[types[i]]
}
