# The descriptor for DuckDB's community extensions: extensions/quiver/description.yml.
extension:
  name: quiver
  description: Worst-case optimal joins and fast recursive CTEs for the SQL that you already wrote
  version: 0.1.0
  language: Go
  build: cmake
  requires_toolchains: go
  # Only Linux with glibc has been tested.
  excluded_platforms: "linux_amd64_musl;linux_arm64_musl;osx_amd64;osx_arm64;windows_amd64;windows_amd64_mingw;windows_amd64_rtools;windows_arm64;wasm_mvp;wasm_eh;wasm_threads"
  # Fill in license, maintainers and repo.ref when submitting.

repo:
  github: quiver-duckdb/quiver

docs:
  hello_world: |
    CREATE TABLE edge AS FROM (VALUES (1, 2), (2, 3), (1, 3)) t(src, dst);
    FROM wcoj_join($$
      SELECT count(*) FROM edge ab, edge bc, edge ac
      WHERE ab.dst = bc.src AND bc.dst = ac.dst AND ab.src = ac.src $$);
  extended_description: |
    wcoj_join runs cyclic and many-to-many joins without their intermediate results, and
    recursive_keyed runs recursive CTEs, with or without USING KEY. Both take a query as text and
    return what DuckDB would, and both leave to DuckDB what they cannot speed up.
