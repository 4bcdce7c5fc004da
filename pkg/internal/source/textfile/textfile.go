// Package textfile helps to read the text files that users provide: it converts their encoding and limits YAML alias expansion.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AsUTF8 removes a byte-order mark and converts UTF-16 to UTF-8. PowerShell writes redirected output in that form.
func AsUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
