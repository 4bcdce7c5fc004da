package kubeapi

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MaxObjects is the most that one list may hold.
const MaxObjects = 600_000

const (
	pageSize = 500
	// maxPages and maxRestarts stop a list that a faulty server would continue forever.
	maxPages    = 2 * MaxObjects / pageSize
	maxRestarts = 3
)

func tooManyObjects() error { return TooLargeError(strconv.Itoa(MaxObjects) + " objects") }

// List reads every page, and trims each item as it arrives. trim must not keep its argument.
func List[Item any, P Decodable[Item], Trimmed any](
	ctx context.Context, c *Client, call Call, trim func(*Item) Trimmed,
) ([]Trimmed, error) {
	items, _, err := ListWithVersion[Item, P](ctx, c, call, trim)
	return items, err
}

// ListWithVersion also returns the list's resource version, from which a watch can go on.
func ListWithVersion[Item any, P Decodable[Item], Trimmed any](
	ctx context.Context, c *Client, call Call, trim func(*Item) Trimmed,
) (items []Trimmed, version string, _ error) {
	pages := &pager{client: c, call: call}
	defer pages.stop()
	keep := func(item *Item) { items = append(items, trim(item)) }
	token := ""
	restarts := 0
	for range maxPages {
		var page metav1.ListMeta
		body, err := pages.read(ctx, token)
		if err == nil {
			page, err = decodeList[Item, P](body, call.Hints, keep)
			err = c.decodeError(err)
		}
		switch {
		case HasCode(err, http.StatusGone) && restarts < maxRestarts:
			// The continue token has expired, so start again. The replacement token that the server offers would mix two resource versions in one
			// list, and a watch from that list would miss the changes to the first pages.
			restarts++
			token = ""
			items = nil
		case err != nil:
			return nil, "", err
		case len(items) > MaxObjects:
			return nil, "", tooManyObjects()
		case page.Continue == "":
			return items, page.ResourceVersion, nil
		case page.Continue == token:
			return nil, "", MalformedError{cause: errors.New("the list repeats a page")}
		default:
			token = page.Continue
		}
	}
	return nil, "", TooLargeError(strconv.Itoa(maxPages) + " pages")
}

func pageOf(call Call, token string) Call {
	call = call.With("limit", strconv.Itoa(pageSize))
	if token == "" {
		return call
	}
	call = call.With("continue", token)
	// The continue token contains the resource version, and the server rejects a request that has both.
	call.Query.Del("resourceVersion")
	return call
}

func readPage[Item any, P Decodable[Item]](
	ctx context.Context, c *Client, call Call, visit func(*Item),
) (metav1.ListMeta, error) {
	var metadata metav1.ListMeta
	err := c.retry(ctx, call, func(body []byte) (err error) {
		metadata, err = decodeList[Item, P](body, call.Hints, visit)
		return err
	})
	return metadata, err
}

// Visit reads a list in one piece, for an API that has no pages. visit must not keep its argument.
func Visit[Item any, P Decodable[Item]](ctx context.Context, c *Client, call Call, visit func(*Item)) error {
	_, err := readPage[Item, P](ctx, c, call, visit)
	return err
}

// Names lists the names of a resource from the API server's cache. It is used for shell completion, so it never retries.
func (c *Client) Names(ctx context.Context, call Call) ([]string, error) {
	call = call.FromCache()
	call.accept = acceptMetadata
	var names []string
	err := c.attempt(ctx, call, func(body []byte) error {
		_, err := decodeList(body, DecodeHints{}, func(item *metav1.PartialObjectMetadata) { names = append(names, item.Name) })
		return err
	})
	return names, err
}

// HasAtMost reports whether a list has at most this many items. It reads only as many items as it needs.
func HasAtMost[Item any, P Decodable[Item]](ctx context.Context, c *Client, call Call, most int) (bool, error) {
	count := 0
	token := ""
	for range most + 1 {
		page, err := readPage[Item, P](ctx, c, pageOf(call, token).With("limit", strconv.Itoa(most+1)), func(*Item) { count++ })
		if err != nil || count > most || page.Continue == "" {
			return err == nil && count <= most, err
		}
		token = page.Continue
	}
	return false, nil
}
