package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/kubectl-headroom/kubectl-headroom/pkg/internal/source/textfile"
)

const (
	logsStart = "==== START logs for container "
	logsEnd   = "==== END logs for container "
	// pieceBytes is the most of one line that is held at once.
	pieceBytes = 16 << 10
)

// objectText reads a file as UTF-8, less the logs of cluster-info dump and what a terminal leaves around kubectl's output.
type objectText struct {
	from  *bufio.Reader
	meter *meter
	// piece is what has yet to be returned of the last read.
	piece   []byte
	midLine bool
	// quote is what mail or Markdown has put before each line. It is known from the first, as no document starts so.
	quote []byte
	begun bool
	err   error
}

func newObjectText(r io.Reader, meter *meter) *objectText {
	return &objectText{from: bufio.NewReaderSize(textfile.AsUTF8(r), pieceBytes), meter: meter}
}

func (t *objectText) Read(p []byte) (int, error) {
	for len(t.piece) == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.piece, t.err = t.next()
	}
	n := copy(p, t.piece)
	t.piece = t.piece[n:]
	return n, nil
}

// failure returns the error that ended the text early, if one did.
func (t *objectText) failure() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}

func (t *objectText) next() ([]byte, error) {
	startsLine := !t.midLine
	piece, err := t.readPiece()
	if past := t.meter.addText(len(piece)); past != nil {
		return nil, past
	}
	if !startsLine {
		return piece, err
	}
	// Files that were joined keep their byte-order marks.
	piece = bytes.TrimPrefix(piece, []byte("\ufeff"))
	piece = t.unquote(piece)
	container, startsLogs := bytes.CutPrefix(piece, []byte(logsStart))
	switch {
	case startsLogs:
		return nil, t.skipLogs(slices.Concat([]byte(logsEnd), bytes.TrimSpace(container)))
	case !t.midLine && isChatter(piece):
		return nil, err
	}
	return piece, err
}

func (t *objectText) unquote(line []byte) []byte {
	if !t.begun {
		t.begun = true
		marks := len(line) - len(bytes.TrimLeft(line, "> "))
		t.quote = bytes.Clone(bytes.TrimRight(line[:marks], " "))
	}
	if len(t.quote) == 0 {
		return line
	}
	return bytes.TrimPrefix(bytes.TrimPrefix(line, t.quote), []byte(" "))
}

func (t *objectText) readPiece() ([]byte, error) {
	piece, err := t.from.ReadSlice('\n')
	t.midLine = errors.Is(err, bufio.ErrBufferFull)
	if t.midLine {
		return piece, nil
	}
	return piece, err
}

// skipLogs reads past the end mark. That follows on the same line where a log lacks its last line break.
func (t *objectText) skipLogs(end []byte) error {
	var tail []byte
	for {
		piece, err := t.readPiece()
		if past := t.meter.skip(int64(len(piece))); past != nil {
			return past
		}
		tail = append(tail, piece...)
		switch {
		case t.midLine:
			tail = slices.Delete(tail, 0, max(len(tail)-len(end)-len("\r"), 0))
		case bytes.HasSuffix(bytes.TrimRight(tail, "\r\n"), end):
			return t.meter.endRecord(nil)
		case errors.Is(err, io.EOF):
			return errCut
		case err != nil:
			return err
		default:
			tail = tail[:0]
		}
	}
}

// isChatter recognises a prompt, a Markdown fence, and what kubectl says on standard error when all is well.
func isChatter(line []byte) bool {
	for _, start := range []string{"$ ", "```", "Warning: ", "No resources found"} {
		if bytes.HasPrefix(line, []byte(start)) {
			return true
		}
	}
	return false
}
