name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v5
        with: {go-version: 1.26.x}
      - run: go test ./...
      - uses: goreleaser/goreleaser-action@v6
        with: {version: v2.11.2, args: release --clean}
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
      # The first version is submitted to krew's default index by hand; set this variable once it is there.
      - if: vars.IN_KREW_INDEX == 'true'
        uses: rajatjindal/krew-release-bot@v0.0.47
        with: {krew_template_file: krew/template.yaml}
