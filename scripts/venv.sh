# Sourced by the other scripts, which set $root. Everything here writes to stderr only.

venv=$root/.venv
python=$venv/bin/python

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

is_recent_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# Prints the candidates that are recent enough. The versions that constraints.txt is tested on come first.
recent_pythons() {
    if [ -n "${PYTHON:-}" ]; then
        set -- "$PYTHON"
    else
        set -- python3.13 python3.12 python3.11 python3 python python3.14
    fi
    for name; do
        if is_recent_python "$name"; then printf '%s\n' "$name"; fi
    done
}

make_venv() {
    candidates=$(recent_pythons)
    [ -n "$candidates" ] ||
        fail "Memsteward needs Python 3.11 or later. Install it, or set PYTHON to the path of one."
    echo "Making $venv..."
    while read -r base; do
        if "$base" -m venv --clear "$venv" >/dev/null 2>&1; then return; fi
    done <<END
$candidates
END
    # Debian's Python comes without ensurepip, but a pip outside the environment can fill it.
    while read -r base; do
        "$base" -m venv --clear --without-pip "$venv" ||
            fail "$venv cannot be made. Check that you may write to $root."
        if "$base" -m pip --python "$python" install --quiet pip 2>/dev/null; then return; fi
    done <<END
$candidates
END
    fail "This Python comes without pip. On Debian or Ubuntu, run: sudo apt-get install python3-venv"
}

# ensure_installed [EXTRA]: each stamp is written last, so an interrupted install is taken up again.
ensure_installed() {
    stamp=$venv/.installed-${1:-base}
    # The path counts too: a moved environment still points at the old checkout.
    wanted="$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum) $root"
    if [ -x "$python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then return; fi

    if ! is_recent_python "$python" || ! "$python" -m pip --version >/dev/null 2>&1; then make_venv; fi
    echo "Installing Memsteward and its dependencies (a minute or two, the first time)..."
    # A pip that was killed can leave half a package, which the next one would take for installed.
    repair=
    if [ -e "$venv/.installing" ]; then repair=--force-reinstall; fi
    rm -f "$venv"/.installed-*
    : >"$venv/.installing"
    (cd "$root" && "$python" -m pip install --quiet --disable-pip-version-check --no-input $repair \
        --constraint constraints.txt --editable ".${1:+[$1]}") ||
        fail "The install failed; pip's message is above. Run this again to retry, or delete $venv first."
    rm "$venv/.installing"
    printf '%s\n' "$wanted" | tee "$stamp" >"$venv/.installed-base"
} >&2
