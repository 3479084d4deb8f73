# Sourced by the other scripts. It puts the project's virtual environment first on PATH, and has
# the functions that fill it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${FPDIST_VENV:-$root/.venv}
export PATH="$venv/bin:$PATH"

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# pip_install VENV ARGUMENTS...: with uv if there is one, as it is much faster.
pip_install() {
    local python=$1/bin/python
    shift
    if command -v uv >/dev/null; then
        uv pip install --quiet --compile-bytecode --python "$python" "$@"
    else
        python -m pip --python "$python" install --quiet "$@"
    fi
}

make_venv() {
    local python=${PYTHON:-python3}
    [ -x "$venv/bin/pip" ] && return
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        fail "fpdist needs Python 3.10 or later. Name one with PYTHON=/path/to/python."
    "$python" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet 'pip>=22.3'
}

has_java() {
    local version
    version=$("${JAVA_HOME:+$JAVA_HOME/bin/}java" --version 2>/dev/null) || return
    [[ $version =~ [0-9]+ ]] && ((BASH_REMATCH[0] >= 17))
}

has_conda() { command -v micromamba >/dev/null || command -v conda >/dev/null; }

# from_conda FOLDER PACKAGES...: a new environment with programs from conda-forge.
from_conda() {
    local folder=$1
    shift
    has_conda || fail "Install micromamba or conda, to get $* from conda-forge."
    echo "Getting $* from conda-forge into $folder" >&2
    rm -rf "$folder"
    "$(command -v micromamba || command -v conda)" create --yes --quiet --prefix "$folder" \
        --override-channels -c conda-forge "$@" >&2
}

find_java() {
    has_java && return
    unset JAVA_HOME
    has_java && return
    has_conda || fail \
        "Spark needs Java 17 or later. Install it, then run this again:" \
        "  Debian, Ubuntu:  sudo apt-get install default-jre-headless" \
        "  Fedora, RHEL:    sudo dnf install java-21-openjdk-headless" \
        "  macOS:           brew install --cask temurin@21"
    from_conda "$root/.jdk" openjdk=17 # the one version on which Arrow works in both Spark 3.5 and 4
    ln -sf "$root/.jdk/bin/java" "$venv/bin/java" # so that activating the environment is enough
    hash -r
}

# set_up [EXTRAS]: make the environment, with fpdist and Java in it. It is quick once done.
set_up() {
    local extras=${1:+[$1]} stamp=$venv/.installed-${1:-fpdist}
    make_venv
    find_java
    cmp -s "$root/pyproject.toml" "$stamp" && return
    echo "Installing fpdist$extras into $venv. PySpark is large: this can take a few minutes." >&2
    pip_install "$venv" --editable "$root$extras"
    cp "$root/pyproject.toml" "$stamp"
}
