package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// One request to a cloud's store fills only a small part of a fast link, so a
// blob is read in up to mostRanges at once, of at least leastRange bytes.
const mostRanges, leastRange = 16, 4 << 20

var storeClient = &http.Client{Transport: &http.Transport{
	Proxy:                 http.ProxyFromEnvironment,
	DialContext:           (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
	TLSHandshakeTimeout:   5 * time.Second,
	ResponseHeaderTimeout: 5 * time.Second,
	MaxIdleConnsPerHost:   mostRanges,
	IdleConnTimeout:       10 * time.Second,
}}

// download reads a blob from a signed URL.
func download(ctx context.Context, address string, blob *pb.Blob) ([]byte, error) {
	size := blob.GetSize()
	ctx, cancel := inTime(ctx, size)
	defer cancel()
	content, ranges := make([]byte, size), min(size/leastRange+1, mostRanges)
	group, ctx := errgroup.WithContext(ctx)
	for i := range ranges {
		group.Go(func() error { return readRange(ctx, address, content, size*i/ranges, size*(i+1)/ranges) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return content, wire.Verify(content, blob)
}

func inTime(ctx context.Context, size int64) (context.Context, context.CancelFunc) {
	const slowestRate = 1 << 20 // bytes a second
	return context.WithTimeout(ctx, time.Duration(30+size/slowestRate)*time.Second)
}

func readRange(ctx context.Context, address string, content []byte, from, to int64) error {
	header, wanted := http.Header{}, http.StatusOK
	if to-from < int64(len(content)) {
		wanted = http.StatusPartialContent
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, to-1))
	}
	return exchange(ctx, http.MethodGet, address, header, nil, content[from:to], wanted)
}

// upload writes content to a signed URL.
func upload(ctx context.Context, address string, content []byte) error {
	ctx, cancel := inTime(ctx, int64(len(content)))
	defer cancel()
	return exchange(ctx, http.MethodPut, address, http.Header{}, content, nil, http.StatusOK)
}

// exchange sends a request with a body, and fills answer from a response with the wanted code.
func exchange(ctx context.Context, method, address string, header http.Header, body, answer []byte, wanted int) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	var response *http.Response
	if err == nil {
		request.Header = header
		response, err = storeClient.Do(request)
	}
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err // the URL is a key to patient data, and stays out of the log
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != wanted {
		return fmt.Errorf("the store answered %s", response.Status)
	}
	_, err = io.ReadFull(response.Body, answer)
	return err
}
