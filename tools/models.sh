# shellcheck shell=bash
# How ./dev gets the published models that the examples run. HF_ENDPOINT names a mirror.

# Usage: download REPOSITORY FILE DESTINATION [SHA256]
download() {
    [[ ! -e $3 ]] || return 0
    echo "dev: downloading $2 of $1" >&2
    mkdir -p "${3%/*}"
    if ! curl --fail --location --progress-bar --retry 3 --output "$3.part" \
        "${HF_ENDPOINT:-https://huggingface.co}/$1/resolve/main/$2"; then
        echo "dev: could not download $2 of $1. Name a folder that has it with --model" >&2
        exit 1
    fi
    if [[ -n ${4:-} && $(sha256sum <"$3.part") != "$4 "* ]]; then
        echo "dev: $3.part is not the $2 that $1 published" >&2
        exit 1
    fi
    mv "$3.part" "$3"
}

download_gpt2() {
    local file
    for file in config.json vocab.json merges.txt; do
        download openai-community/gpt2 "$file" "$1/$file"
    done
    download openai-community/gpt2 model.safetensors "$1/model.safetensors" \
        248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707
}

download_resnet() {
    download timm/resnet18.a1_in1k model.safetensors "$1/model.safetensors" \
        80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
    # That repository does not name ImageNet's classes, and this one's configuration does.
    download microsoft/resnet-50 config.json "$1/labels.json"
}
