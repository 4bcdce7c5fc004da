package apiserver

import (
	"context"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// Dial connects to a server from StartInMemory, whatever the address.
func (s *Server) Dial(ctx context.Context, network, _ string) (net.Conn, error) {
	cause := os.NewSyscallError("connect", syscall.ECONNREFUSED)
	refused := &net.OpError{Op: "dial", Net: network, Addr: pipeAddress{}, Err: cause}
	s.mu.Lock()
	away := s.away()
	cutOff := s.isCutOff()
	s.mu.Unlock()
	if away {
		return nil, refused
	}
	client, server := net.Pipe()
	if cutOff {
		return client, server.Close()
	}
	select {
	case s.pipes.incoming <- server:
		return client, nil
	case <-s.pipes.closed:
		return nil, refused
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// CutOff drops every connection, and for a while closes new ones unanswered, as a load balancer with no backend does.
// Unlike Restart, it keeps the history.
func (s *Server) CutOff(duration time.Duration) {
	s.mu.Lock()
	s.cutOffUntil = time.Now().Add(duration)
	s.mu.Unlock()
	s.http.CloseClientConnections()
}

func (s *Server) isCutOff() bool { return time.Now().Before(s.cutOffUntil) }

type pipeListener struct {
	incoming chan net.Conn
	closed   chan struct{}
	closing  sync.Once
}

func newPipeListener() *pipeListener {
	return &pipeListener{incoming: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.incoming:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return pipeAddress{} }

// pipeAddress is a name that never resolves, so a client that does not use Dial reaches nothing.
type pipeAddress struct{}

func (pipeAddress) Network() string { return "pipe" }
func (pipeAddress) String() string  { return "apiserver.invalid:6443" }
