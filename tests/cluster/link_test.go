//go:build unix

package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	lowestPort = 12000 + rand.IntN(15000)
	portsTried atomic.Int32
)

// freeAddress is below the ports that the system hands out by itself, so it
// stays free while its daemon restarts.
func freeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", lowestPort+int(portsTried.Add(1))%5000)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

// link is a stretch of network before a server. While it is cut it passes
// nothing and says nothing, as in a real partition.
type link struct {
	address string
	latency atomic.Int64 // a time.Duration
	cuts    atomic.Int32
	refuses atomic.Bool  // it resets connections, as a server that is down does
	budget  atomic.Int64 // if set, the bytes that it passes before it refuses
}

// linkLatency makes even a tiny stage or upload last until a test has acted.
const linkLatency = 10 * time.Millisecond

func newLink(t testing.TB, server string, latency time.Duration) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &link{address: listener.Addr().String()}
	l.latency.Store(int64(latency))
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(t, client, server)
		}
	}()
	return l
}

func (l *link) carry(t testing.TB, client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	pipe := func(to, from net.Conn) {
		defer finish()
		for buffer := make([]byte, 1<<16); ; {
			n, err := from.Read(buffer)
			time.Sleep(time.Duration(l.latency.Load()))
			for l.cuts.Load() > 0 && t.Context().Err() == nil {
				time.Sleep(50 * time.Millisecond)
			}
			if l.budget.Load() > 0 && l.budget.Add(-int64(n)) <= 0 {
				l.refuses.Store(true)
			}
			if err != nil || l.refuses.Load() {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	go pipe(server, client)
	go pipe(client, server)
	<-done
}

// cut cuts links until heal is called.
func cut(links ...*link) (heal func()) {
	for _, l := range links {
		l.cuts.Add(1)
	}
	return sync.OnceFunc(func() {
		for _, l := range links {
			l.cuts.Add(-1)
		}
	})
}
