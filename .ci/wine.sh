# Wine's settings and set-up, for .ci/windows and .ci/windows-installed to source once $scratch is set.
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
# No offers to download .NET or a browser, no debugger's window, and nothing added to Linux's menus.
WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe="
# Microsoft's C and C++ libraries, which come with Python, as on Windows. Wine would prefer its own,
# with which numpy does not run, and each error that torch raises writes to freed memory.
WINEDLLOVERRIDES+=";ucrtbase,concrt140,vcomp140,vcruntime140,vcruntime140_1=n,b"
export WINEDLLOVERRIDES+=";msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait=n,b"
# Without this, torch's OpenMP makes a NUMA call that Wine 8 lacks.
export KMP_AFFINITY=disabled OMP_NUM_THREADS=1
# Wine 8 reports that it has made a symbolic link, and makes none.
export HF_HUB_DISABLE_SYMLINKS=1
# A very long timeout that suits Linux overflows Windows' sockets.
unset HF_HUB_ETAG_TIMEOUT
# Or else every process would compile the same files again.
unset PYTHONDONTWRITEBYTECODE

# Runs a Windows program through pipes, since Python under Wine cannot use a Linux terminal.
windows() { wine "$@" </dev/null 2> >(cat >&2) | cat; }

# Makes a system library that only passes calls on. Its exports are read from standard input.
forwarder() {
    { printf 'LIBRARY %s\nEXPORTS\n' "$1"; cat; } >"$scratch/exports.def"
    x86_64-w64-mingw32-as /dev/null -o "$scratch/empty.o"
    x86_64-w64-mingw32-ld --shared -e 0 "$scratch/empty.o" "$scratch/exports.def" \
        -o "$WINEPREFIX/drive_c/windows/system32/$1"
}

# Makes a Windows 10, with stand-ins for two of its libraries that Wine 8 lacks. $1 is Python's folder.
prepare_wine() {
    wine wineboot --init
    wine winecfg -v win10
    wineserver -w
    # Qt would read the screen's colour profile with a call that Wine 8 lacks.
    rm "$WINEPREFIX"/drive_c/windows/system32/spool/drivers/color/*.icm
    echo "ProcessPrng = advapi32.SystemFunction036" | forwarder bcryptprimitives.dll # for Rust wheels

    # For Qt. Windows' ICU has plain names, where conda-forge's end in its version.
    local icu=78
    micromamba create --yes --quiet --no-deps --platform win-64 --override-channels \
        --channel conda-forge --prefix "$scratch/icu" "icu=$icu"
    cp "$scratch"/icu/Library/bin/icu{uc,dt}$icu.dll "$WINEPREFIX/drive_c/windows/system32"
    x86_64-w64-mingw32-objdump -p "$1/Lib/site-packages/PySide6/Qt6Core.dll" |
        grep -oE '\b(ucnv|UCNV)_\w+' | sort -u | sed "s/.*/& = icuuc$icu.&_$icu/" | forwarder icuuc.dll
}
