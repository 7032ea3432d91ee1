apt_install libmd4c-html0-dev libmd4c-dev libxml2-dev libzip-dev

# Debian has libxls only inside the sources of readxl.
debian_unpack deb-src trixie r-cran-readxl
if [ ! -f "$cache/libxls/cran.h" ]; then
    mkdir -p "$cache/libxls"
    cp -r "$cache/r-cran-readxl/src/libxls" "$cache/libxls"
    cp "$cache/r-cran-readxl/src/unix/config-unix.h" "$cache/libxls/config.h"
    cp "$cache/r-cran-readxl/LICENSE.note" "$cache/libxls/libxls.LICENSE"
    echo '#include <stddef.h>' >"$cache/libxls/cran.h" # in place of readxl's, which needs R
fi

# No Debian release has PDFium.
python_install pdfium --no-deps pypdfium2==5.16.1
if [ "$cache/python-pdfium/requirements" -nt "$cache/pdfium/libpdfium.so" ]; then
    packages=$(echo "$cache"/python-pdfium/lib/python*/site-packages)
    mkdir -p "$cache/pdfium"
    find "$packages"/pypdfium2-*/licenses -type f -print0 | sort -z | xargs -0 cat >"$cache/pdfium/pdfium.LICENSES"
    install "$packages/pypdfium2_raw/libpdfium.so" "$cache/pdfium"
fi
