package kubeapi

import (
	"bytes"
	"context"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// headBytes is how much of a page is needed to find its continue token. The token's length depends on one object's name.
const headBytes = 1024

// pager downloads the pages of one list. The continue token is in the first bytes of a page, so the pager requests the next page while the current
// page is still being received and decoded.
type pager struct {
	client *Client
	call   Call
	// ahead is the download of the next page, which was started early, or nil.
	ahead *download
	// oneAtATime turns off early downloads. It is set after a page failed while two downloads were running.
	oneAtATime bool
	// Pages have their own buffers. They are much larger than a kubelet's response, and would make every buffer in the client's pool grow.
	buffers [2]bytes.Buffer
	started int
}

// download is one page that is being received.
type download struct {
	token  string
	body   *bytes.Buffer
	cancel context.CancelFunc
	// following delivers the continue token from the start of the page, or "" if there is none.
	following chan string
	ended     chan error
}

// read returns the page for a continue token. The bytes are valid until the next call.
func (p *pager) read(ctx context.Context, token string) ([]byte, error) {
	page, wasAhead := p.take(ctx, token)
	defer page.cancel()

	following := <-page.following
	if following != "" && following != token && !p.oneAtATime && p.client.pause.left() <= 0 {
		p.ahead = p.start(ctx, following, p.client.attempt)
	}
	err := <-page.ended
	overlapped := wasAhead || p.ahead != nil
	if err == nil || !overlapped || HasCode(err, http.StatusGone) {
		return page.body.Bytes(), err
	}
	// A slow link or a strict proxy may fail two concurrent calls but serve a single call.
	p.oneAtATime = true
	p.stop()
	return p.read(ctx, token)
}

// take returns the download of a page, which it starts if none is under way.
func (p *pager) take(ctx context.Context, token string) (page *download, wasAhead bool) {
	if p.ahead != nil && p.ahead.token == token {
		page = p.ahead
		p.ahead = nil
		return page, true
	}
	// The early download is of the wrong page if the list was restarted, or if its first page was requested twice.
	p.stop()
	return p.start(ctx, token, p.client.retry), false
}

// sender is Client.attempt or Client.retry.
type sender func(context.Context, Call, func([]byte) error) error

func (p *pager) start(ctx context.Context, token string, send sender) *download {
	ctx, cancel := context.WithCancel(ctx)
	page := &download{
		token:     token,
		body:      &p.buffers[p.started%len(p.buffers)],
		cancel:    cancel,
		following: make(chan string, 1),
		ended:     make(chan error, 1),
	}
	p.started++

	call := pageOf(p.call, token)
	call.buffer = page.body
	call.onHead = func(head []byte) {
		select {
		case page.following <- continueIn(head):
		default: // An earlier attempt has already delivered a token.
		}
	}
	go func() {
		err := send(ctx, call, func([]byte) error { return nil })
		close(page.following)
		page.ended <- err
	}()
	return page
}

// stop cancels the early download, and waits until its buffer is free.
func (p *pager) stop() {
	if p.ahead == nil {
		return
	}
	p.ahead.cancel()
	<-p.ahead.ended
	p.ahead = nil
}

// continueIn returns the continue token at the start of a protobuf list, or "". It is only a guess until the page is decoded.
func continueIn(head []byte) string {
	envelope, isProtobuf := bytes.CutPrefix(head, []byte(protobufMagic))
	if !isProtobuf {
		return ""
	}
	_, afterType := cutField(envelope, envelopeType)
	list, _ := cutField(afterType, envelopeRaw)
	message, _ := cutField(list, listMetadata)
	var metadata metav1.ListMeta
	if metadata.Unmarshal(message) != nil {
		return ""
	}
	return metadata.Continue
}

// cutField splits a message after its first field, which may be truncated. It returns nil if that field is not the wanted field.
func cutField(message []byte, wanted protowire.Number) (value, rest []byte) {
	number, wireType, tagLength := protowire.ConsumeTag(message)
	if tagLength < 0 || number != wanted || wireType != protowire.BytesType {
		return nil, nil
	}
	size, sizeLength := protowire.ConsumeVarint(message[tagLength:])
	if sizeLength < 0 {
		return nil, nil
	}
	content := message[tagLength+sizeLength:]
	end := min(size, uint64(len(content)))
	return content[:end], content[end:]
}
