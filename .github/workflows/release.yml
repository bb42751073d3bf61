name: Release

on:
  push:
    tags: ["v*"]
  # Builds everything, and drafts no release.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, platform: linux-arm64 }
          - { runner: macos-15, target: aarch64-apple-darwin, platform: darwin-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, platform: darwin-x64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, platform: win32-x64 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # On Linux it builds against an old glibc. The archive and the extension take the wheel's binary.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --out wheel
      - name: Try and pack the binary
        run: |
          mkdir dist
          cp wheel/*.whl dist
          python -m zipfile --extract dist/*.whl unpacked
          mkdir renderlint
          cp unpacked/*.data/scripts/renderlint* LICENSE renderlint
          binary=$(echo renderlint/renderlint*)
          chmod +x "$binary"
          [[ $GITHUB_REF_TYPE != tag || $("$binary" --version) == "renderlint ${GITHUB_REF_NAME#v}" ]]
          "$binary" check --format concise examples >findings || [[ $? == 1 ]]
          grep unescaped-value findings
          tar -czf "dist/renderlint-$TARGET.tar.gz" renderlint
          cd editors/vscode
          npm ci --ignore-scripts
          npm run package -- "../../$binary" "$PLATFORM"
          mv renderlint.vsix "../../dist/renderlint-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  release:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum renderlint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes renderlint-* SHA256SUMS
