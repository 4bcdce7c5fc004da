// Command relay puts the lab's API server at a distance: a round trip of 50 ms, and 100 Mbit/s each way.
// It needs no traffic control in the kernel. Run it through "lab exec"; it prints "ready".
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd"
)

const (
	entrance = "127.0.0.1:6444"
	server   = "10.77.0.1:6443"

	oneWay      = 25 * time.Millisecond
	timePerByte = 8 * time.Second / 100_000_000
	// backlog is how much may wait to be sent. With none, each late wake-up would leave the link idle.
	backlog = 20 * time.Millisecond
)

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil || config.Host != "https://"+server {
		log.Fatal("usage: lab exec relay")
	}
	listener, err := net.Listen("tcp", entrance)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	var up, down link
	for {
		near, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		far, err := net.Dial("tcp", server)
		if err != nil {
			log.Fatal(err)
		}
		go up.carry(near, far)
		go down.carry(far, near)
	}
}

// link is one direction of the line, which all connections share.
type link struct {
	mu     sync.Mutex
	freeAt time.Time
}

// book returns when the last of that many bytes will have been sent.
func (l *link) book(size int) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.freeAt.Before(now) {
		l.freeAt = now
	}
	l.freeAt = l.freeAt.Add(time.Duration(size) * timePerByte)
	return l.freeAt
}

type packet struct {
	content []byte
	arrives time.Time
}

func (l *link) carry(from, to net.Conn) {
	underWay := make(chan packet, 4096)
	defer close(underWay)
	go deliver(underWay, to)
	buffer := make([]byte, 64<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		sent := l.book(size)
		underWay <- packet{content: append([]byte(nil), buffer[:size]...), arrives: sent.Add(oneWay)}
		time.Sleep(time.Until(sent) - backlog)
	}
}

func deliver(underWay <-chan packet, to net.Conn) {
	defer to.Close()
	for p := range underWay {
		time.Sleep(time.Until(p.arrives))
		_, _ = to.Write(p.content) // The other direction sees a lost connection too, and ends this one.
	}
}
