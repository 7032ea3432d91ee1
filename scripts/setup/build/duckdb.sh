apt_install libseccomp-dev

# No Debian release has DuckDB. The worker loads it from here on first use.
conda_install duckdb 'libduckdb=1.5.1'

# The package holds its licence, but does not install it.
if [ ! -f "$cache/conda-duckdb/LICENSE" ]; then
    unpacked=$(grep -ohP '"extracted_package_dir": "\K[^"]+' "$cache"/conda-duckdb/conda-meta/libduckdb-*.json)
    cp "$unpacked/info/licenses/LICENSE" "$cache/conda-duckdb/"
fi
