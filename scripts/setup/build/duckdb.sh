apt_install libseccomp-dev

# No Debian release has DuckDB. The worker loads it from here on first use.
conda_install duckdb 'libduckdb=1.5.1'
