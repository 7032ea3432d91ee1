# DuckDB's own shell, which writes the tests' files and is the benchmark's peer.
conda_install duckdb-cli 'duckdb-cli=1.5.1'
