name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux there is, so that the program runs with an old C library.
        system: [ubuntu-22.04, ubuntu-22.04-arm, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    env:
      # So that Windows users need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default 1.95
      - name: The tag is the version
        run: cargo pkgid --package lucksmith | grep "[@#]${GITHUB_REF_NAME#v}$"
      - run: cargo test --locked --release
      - run: cargo build --locked --release
      - run: scripts/pack target/release/lucksmith dist
      # The wheel holds the same crates.
      - run: scripts/notices > LICENSE-THIRD-PARTY
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: auto
          args: --release --out dist --target-dir target/wheel
      - run: pip install dist/*.whl && python -I -c "import lucksmith; print(lucksmith.load('tetris-nes').odds())"
        env:
          PYTHONUTF8: 1
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum lucksmith-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" lucksmith-* SHA256SUMS --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
