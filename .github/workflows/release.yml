# Builds and tests each platform. For a version tag, it publishes the repository for INSTALL on GitHub Pages.
name: Build and publish

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, since the library needs at least the glibc that it was built with.
          - {platform: linux_amd64, runner: ubuntu-22.04}
          - {platform: linux_arm64, runner: ubuntu-22.04-arm}
          - {platform: osx_arm64, runner: macos-14}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test
      - if: github.ref_type == 'tag'
        run: echo "VERSION=$GITHUB_REF_NAME" >> "$GITHUB_ENV"
      - run: make repository
      - uses: actions/upload-artifact@v4
        with:
          name: repository-${{ matrix.platform }}
          path: build/release/repository
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: repository-*
          merge-multiple: true
          path: repository
      - uses: actions/upload-pages-artifact@v3
        with:
          path: repository
      - id: deploy
        uses: actions/deploy-pages@v4
