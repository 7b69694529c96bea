//go:build unix

package cluster

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plearn/plearn/internal/cluster/credentials"
)

// The keys that the S3 server at $PLEARN_TEST_S3 must accept, for its bucket "plearn".
const s3Key, s3Secret = "plearn", "plearn-test"

func bucketAt(address string) string {
	return "s3://plearn?region=us-east-1&use_path_style=true&endpoint=http://" + address
}

// bucket speaks enough of S3 for small objects. It checks no signature.
type bucket struct {
	refusesSigned bool
	mu            sync.Mutex
	objects       map[string][]byte
}

func newBucket(t *testing.T, refusesSigned bool) (address string) {
	server := httptest.NewServer(&bucket{refusesSigned: refusesSigned, objects: map[string][]byte{}})
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	key, query := strings.TrimPrefix(r.URL.Path, "/plearn/"), r.URL.Query()
	// S3 would hold a worker to any header or checksum that was signed, and it sends none.
	binding := query.Get("X-Amz-SignedHeaders") != "host" || strings.Contains(strings.ToLower(r.URL.RawQuery), "checksum-crc")
	switch content, found := b.objects[key]; {
	case err != nil || query.Has("X-Amz-Signature") && (b.refusesSigned || binding):
		w.WriteHeader(http.StatusForbidden)
	case query.Has("list-type"):
		fmt.Fprint(w, "<ListBucketResult>")
		for _, key := range slices.Sorted(maps.Keys(b.objects)) {
			if strings.HasPrefix(key, query.Get("prefix")) {
				fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><LastModified>2020-01-01T00:00:00Z</LastModified></Contents>", key, len(b.objects[key]))
			}
		}
		fmt.Fprint(w, "</ListBucketResult>")
	case r.Method == http.MethodPut:
		b.objects[key] = body
	case !found:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(b.objects, key)
	default:
		http.ServeContent(w, r, "", time.Unix(1, 0), bytes.NewReader(content))
	}
}

// TestSignedURLs uses the S3 server at $PLEARN_TEST_S3, if there is one, as the store that works.
func TestSignedURLs(t *testing.T) {
	for name, refuses := range map[string]bool{"spare the coordinator": false, "that are refused are done without": true} {
		t.Run(name, func(t *testing.T) {
			address, metrics := os.Getenv("PLEARN_TEST_S3"), [2]string{freeAddress(), freeAddress()}
			if address == "" || refuses {
				address = newBucket(t, refuses)
			}
			c, _ := blockCluster(t, "--store "+bucketAt(address)+" --metrics-listen "+metrics[0])
			c.worker("--metrics-listen " + metrics[1])
			c.awaitWorkers(1)
			c.submit("job", cohort)
			c.collect("job", cohort)
			read := c.metric(metrics[1], credentials.Worker, `fetched_bytes_total{source="store"}`)
			relayed := c.metric(metrics[0], credentials.Coordinator, "deposited_bytes_total")
			complaints := c.journal.count(saying("cannot read from the store")) + c.journal.count(saying("cannot write to the store"))
			if refuses && (read > 0 || relayed == 0 || complaints < 2) || !refuses && (read < float64(c.uploaded(metrics[0])) || relayed > 0 || complaints > 0) {
				t.Errorf("the worker read %.0f bytes from the store, wrote %.0f through the coordinator, and complained %d times", read, relayed, complaints)
			}
			if e, found := c.journal.last(func(e entry) bool { return strings.Contains(e.line, "Signature") }); found {
				t.Errorf("a log has a key to patient data: %s", e.line)
			}
			eventually(t, "all but the study and the result to go", func() bool {
				return decoded[struct{ Owners []struct{ Objects int } }](t, c.plearnctl("storage --format json")).Owners[0].Objects == 2
			})
		})
	}
}
