"""What the public headers declare, as lines that a compatible change leaves as they are."""

import functools
import json
import re
import subprocess
from pathlib import Path

COMPILER = "clang++-22"
# They are in the headers because templates need them, and programs may not name them.
INNER_NAMESPACES = {"keel::detail", "keel::graph", "keel::io"}
FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
WRAPPERS = {"FunctionTemplateDecl", "ClassTemplateDecl", "VarTemplateDecl", "FriendDecl"}
WRAPPERS |= {"TypeAliasTemplateDecl"}


def syntax_trees(headers, flags):
    source = "".join(f'#include "{header}"\n' for header in headers)
    dump = ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=keel"]
    command = [COMPILER, "-std=c++20", "-fsyntax-only", *dump, *flags, "-xc++", "-"]
    text = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True)
    current_file = None

    # Clang names a place's file only where it differs from that of the place before.
    def complete_place(node):
        nonlocal current_file
        if "offset" in node:
            current_file = node.setdefault("file", current_file)
        return node

    trees = json.loads("[" + text.stdout.replace("\n}\n{", "},{") + "]", object_hook=complete_place)
    return [tree for tree in trees if tree["kind"] == "NamespaceDecl"]


@functools.cache
def bytes_of(path):
    return Path(path).read_bytes()


def default_of(node):
    """The initialiser of a parameter or a member, as it is written."""
    values = [child for child in node.get("inner", []) if not child["kind"].endswith("Comment")]
    if not values or not (node.get("init") or node.get("hasInClassInitializer")):
        return ""
    start, end = node["loc"], node["range"]["end"]
    start, end = start.get("expansionLoc", start), end.get("expansionLoc", end)
    text = bytes_of(start["file"])[
        start["offset"] + start["tokLen"] : end["offset"] + end["tokLen"]
    ]
    return " = " + " ".join(text.decode().split()).removeprefix("= ")


def type_of(node):
    return re.sub(r" ([&*])", r"\1", node["type"]["qualType"]).replace("keel::", "")


def children(node, kind):
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def function_lines(node, name):
    """A line for each number of arguments, so that a further optional one only adds a line."""
    parameters = children(node, "ParmVarDecl")
    required = sum("init" not in parameter for parameter in parameters)
    whole = type_of(node)
    result = "" if node["kind"] == "CXXConstructorDecl" else f" -> {whole.split('(')[0].strip()}"
    qualifiers = whole.rsplit(")", 1)[1]
    if node.get("storageClass") == "static":
        qualifiers += " static"
    for count in range(required, len(parameters) + 1):
        given = ", ".join(type_of(parameter) for parameter in parameters[:count])
        following = f", then{default_of(parameters[count])[2:]}" if parameters[count:] else ""
        call = f"{name}({given}){qualifiers}{result}"
        yield call
        if following and following != ", then {}":
            yield call + following


def class_lines(node, name):
    yield f"{name}: class"
    for base in node.get("bases", []):
        if base["access"] == "public":
            yield f"{name}: derives from {type_of(base)}"
    # One more of these would break every class that derives from it.
    if pure := sorted(child["name"] for child in node.get("inner", []) if child.get("pure")):
        yield f"{name}: must override {', '.join(pure)}"
    is_open = node["tagUsed"] == "struct"
    place = 0
    for child in node.get("inner", []):
        if child["kind"] == "AccessSpecDecl":
            is_open = child["access"] != "private"
        elif child["kind"] == "FieldDecl" and is_open:
            # Designated initialisers and structured bindings depend on the order.
            yield f"{name}::{child['name']}: member {place}, {type_of(child)}{default_of(child)}"
            place += 1
        elif child["kind"] == "FriendDecl":
            yield from lines_of(child, "keel")
        elif is_open:
            yield from lines_of(child, name)


def lines_of(node, scope):
    kind = node["kind"]
    name = f"{scope}::{node.get('name')}".removeprefix("::")
    if node.get("isImplicit") or node.get("explicitlyDeleted") or name in INNER_NAMESPACES:
        return
    if kind == "NamespaceDecl":
        for child in node.get("inner", []):
            yield from lines_of(child, name)
    elif kind in WRAPPERS:
        # A template's parameters come first, and its instances last.
        declared = [child for child in node.get("inner", []) if "Parm" not in child["kind"]]
        if declared:
            yield from lines_of(declared[0], scope)
    elif (kind in FUNCTIONS and "parentDeclContextId" not in node) or kind == "FunctionDecl":
        yield from function_lines(node, name)
    elif kind == "CXXRecordDecl" and node.get("completeDefinition"):
        yield from class_lines(node, name)
    elif kind == "EnumDecl":
        yield from (f"{name}::{value['name']}" for value in children(node, "EnumConstantDecl"))
    elif kind in {"VarDecl", "TypeAliasDecl"}:
        yield f"{name}: {type_of(node)}"
    elif kind == "ConceptDecl":
        yield f"{name}: concept"


def header_lines(headers, flags=()):
    lines = {line for tree in syntax_trees(headers, flags) for line in lines_of(tree, "")}
    for header in headers:
        lines.add(f"header <keel/{header.name}>")
        lines.update(f"macro {name}" for name in re.findall(r"#define (\w+)", header.read_text()))
    return lines
