#!/bin/sh
# Builds the plugin from this checkout and installs it with krew, in place of any earlier install.
# It needs Go and krew, and honours KREW_ROOT.
set -eu
repo=$(cd "$(dirname "$0")/.." && pwd)
root=${KREW_ROOT:-$HOME/.krew}

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

[ $# -eq 0 ] || fail "it takes no arguments; it builds this checkout and installs it into $root (set KREW_ROOT for another place)"
command -v go >/dev/null || fail "Go is not on PATH; install it from https://go.dev/dl/"
krew=$(command -v kubectl-krew || command -v "$root/bin/kubectl-krew" || command -v krew || command -v "$(go env GOPATH)/bin/krew") ||
  fail "krew is not installed; see https://krew.sigs.k8s.io/docs/user-guide/setup/install/ or run 'go install sigs.k8s.io/krew/cmd/krew@v0.4.3' and then 'krew install krew'"

work=$(mktemp -d)
link=$root/bin/kubectl_complete-headroom
trap '[ ! -L "$work/link" ] || mv "$work/link" "$link"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

os=$(go env GOHOSTOS) arch=$(go env GOHOSTARCH) binary=kubectl-headroom
[ "$os" != windows ] || binary=$binary.exe
echo "Building for $os/$arch; the first build takes a minute or two." >&2
CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -C "$repo" -trimpath -buildvcs=auto -ldflags '-s -w' -o "$work/$binary" ./cmd/kubectl-headroom
cp "$repo/LICENSE" "$work"
(cd "$work" && tar -czf archive.tar.gz "$binary" LICENSE)

# krew wants a semantic version, which Go records only when it builds from a git checkout.
version=$("$work/$binary" version | cut -d' ' -f3)
case $version in v[0-9]*) ;; *) version=v0.0.0-local ;; esac
checksum=$({ sha256sum || shasum -a 256; } <"$work/archive.tar.gz" 2>/dev/null | cut -d' ' -f1)
{
  sed -e "s/{{ .TagName }}/$version/" -e '/^  platforms:/q' "$repo/krew/template.yaml"
  echo "  - {selector: {matchLabels: {os: $os, arch: $arch}}, uri: archive.tar.gz, sha256: '$checksum', bin: $binary}"
} >"$work/headroom.yaml"

# krew takes files in bin with no receipt at all for an outdated layout, so the completion link steps aside.
[ ! -L "$link" ] || mv "$link" "$work/link"

# krew skips a plugin that it has a receipt for, and 'krew uninstall' refuses to run before an index is set up.
export KREW_NO_UPGRADE_CHECK=1
if [ -f "$root/receipts/headroom.yaml" ] && ! "$krew" uninstall headroom 2>/dev/null; then
  rm -rf "$root/receipts/headroom.yaml" "$root/store/headroom" "$root/bin/${binary:?}"
fi
"$krew" install --manifest "$work/headroom.yaml" --archive "$work/archive.tar.gz"

echo "Installed $version. Try it:" >&2
case ":$PATH:" in *":$root/bin:"*) ;; *) echo "  export PATH=\"$root/bin:\$PATH\"" >&2 ;; esac
echo "  kubectl headroom --demo" >&2
